//! Changes a policy's expressions in one small way at a time, and asks whether a case then fails.

use std::sync::{Arc, OnceLock};

use crdvet_apiserver::policy::{Cluster, Expression, ExpressionRole};
use crdvet_cel::{Environment, RuleAge};
use crdvet_schema::Release;
use rayon::prelude::*;

use super::probes::Probes;
use super::{PassingCase, PolicyWitness};
use crate::mutation::expression_edits;
use crate::{ExpressionEdit, MutationProgress};

#[derive(Clone)]
pub enum PolicyMutation {
    /// A validation, a match condition or a mutation is taken out.
    Removed,
    Edited(ExpressionEdit),
}

/// A changed policy that compiles, with what one suite makes of it.
pub struct PolicyMutant {
    /// A position in the policy's expressions.
    pub expression: usize,
    pub mutation: PolicyMutation,
    pub is_noticed: bool,
    /// For one that is not noticed, a case that would.
    pub witness: Option<PolicyWitness>,
    /// Whether the search for a witness ever got to the expression. If not, its failure says nothing.
    pub is_reached: bool,
}

/// The same policy gives the same mutants, in the same order, for every suite.
pub(super) fn fates(
    cluster: &Cluster,
    position: usize,
    cases: &[PassingCase<'_, '_>],
    progress: &dyn MutationProgress,
) -> Vec<PolicyMutant> {
    let expressions = &cluster.policies()[position].expressions;
    let changes = expressions.iter().enumerate().flat_map(|(index, expression)| {
        changes_of(expression).into_iter().map(move |(mutation, text)| (index, mutation, text))
    });
    let changes: Vec<_> = changes.collect();
    progress.expect(changes.len());
    // A case that passes only in another release's words would seem to notice everything.
    let passing: Vec<_> = cases.iter().filter(|case| case.passes(case.script)).collect();
    let probes = OnceLock::new();
    let fate = |(expression, mutation, text): (usize, PolicyMutation, String)| {
        progress.advance();
        let mutated = Arc::new(cluster.with_expression(position, expression, &text)?);
        let is_noticed = passing.iter().any(|case| !case.passes(&case.script.through(&mutated)));
        let probes =
            (!is_noticed).then(|| probes.get_or_init(|| Probes::around(cases, cluster, position)));
        // Variables leave no trace of their own, and run if any other expression does.
        let traced =
            Some(expression).filter(|_| expressions[expression].role != ExpressionRole::Variable);
        Some(PolicyMutant {
            witness: probes.and_then(|probes| probes.witness(&mutated)),
            is_reached: probes.is_none_or(|probes| probes.reach(traced)),
            expression,
            mutation,
            is_noticed,
        })
    };
    changes.into_par_iter().filter_map(fate).collect()
}

/// Each with the expression's new text. Messages and audit annotations decide nothing, and are left alone.
fn changes_of(expression: &Expression) -> Vec<(PolicyMutation, String)> {
    let idle = match expression.role {
        ExpressionRole::Message | ExpressionRole::AuditAnnotation => return Vec::new(),
        ExpressionRole::Variable => None,
        ExpressionRole::MatchCondition | ExpressionRole::Validation => Some("true"),
        ExpressionRole::ApplyConfiguration => Some("Object{}"),
        ExpressionRole::JsonPatch => Some("false ? [JSONPatch{}] : []"),
    };
    let environment = Environment::kubernetes(Release::NEWEST.minor().into(), RuleAge::Stored);
    let edits = expression_edits(environment, &expression.text).into_iter().map(|edit| {
        let text = edit.applied_to(&expression.text);
        (PolicyMutation::Edited(edit), text)
    });
    idle.map(|text| (PolicyMutation::Removed, text.to_owned())).into_iter().chain(edits).collect()
}
