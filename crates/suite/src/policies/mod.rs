//! Admission policies in a suite: who sends a case's requests, and what the cases cover and notice of a policy.

mod mutants;
mod probes;
mod requester;
mod witness;

use std::cell::Cell;
use std::sync::Arc;

use crdvet_apiserver::Resource;
use crdvet_apiserver::policy::{AdmissionChain, Cluster, ExpressionRole, Reached, Requester};
use crdvet_schema::Release;
use foldhash::HashSet;

pub use mutants::{PolicyMutant, PolicyMutation};
pub(crate) use requester::{AUTHORIZER_ANSWERS, CHECK_KEYS, USER_KEYS, read_requester};
pub use witness::PolicyWitness;

use crate::MutationProgress;
use crate::case::Script;
use crate::client::{Servers, play};
use crate::expectation::CaseAnswer;

/// The policies that a case's write under test goes through, and who sends it.
#[derive(Clone)]
pub(crate) struct Admission {
    pub cluster: Arc<Cluster>,
    pub requester: Requester,
    /// The case's `authorizer`, as it is written. Null if it has none.
    pub authorizer: serde_json::Value,
}

impl Admission {
    pub fn chain(&self) -> AdmissionChain<'_> {
        AdmissionChain { cluster: &self.cluster, requester: &self.requester }
    }
}

/// What the cases of one suite make of one policy.
pub struct PolicyMeasure {
    /// Its position in the suite's cluster.
    pub policy: usize,
    /// The position of each validation and match condition, and whether a passing case makes it false.
    pub made_false: Vec<(usize, bool)>,
    /// Empty unless they were asked for.
    pub mutants: Vec<PolicyMutant>,
}

/// A case that passes, with the resources that its requests go to.
pub(crate) struct PassingCase<'a, 't> {
    pub script: &'a Script<'t>,
    pub patched: Option<Resource>,
    pub first: &'a Resource,
    pub last: &'a Resource,
}

impl<'t> PassingCase<'_, 't> {
    /// Plays this case's script, or a variation of it.
    fn play<'s>(&self, script: &'s Script<'t>) -> Option<CaseAnswer<'s, 't>> {
        let servers =
            Servers { patched: self.patched.as_ref(), first: self.first, last: self.last };
        play(script, servers, &Cell::new(Release::OLDEST)).ok()
    }

    fn passes(&self, script: &Script<'t>) -> bool {
        self.play(script).is_some_and(|answer| answer.check(script).is_ok())
    }
}

/// Measures the policies that are enforced on a resource. With `progress`, it also mutates them.
pub(crate) fn measure(
    cluster: &Cluster,
    (group, plural): (&str, &str),
    cases: &[PassingCase<'_, '_>],
    progress: Option<&dyn MutationProgress>,
) -> Vec<PolicyMeasure> {
    let answers = cases.iter().filter_map(|case| case.play(case.script));
    let reached: HashSet<_> = answers.flat_map(|answer| answer.reached).collect();
    let policies = cluster.policies().iter().enumerate();
    let measure = |(position, policy): (usize, &crdvet_apiserver::policy::Policy)| {
        let tests = policy.expressions.iter().enumerate().filter(|(_, expression)| {
            matches!(expression.role, ExpressionRole::Validation | ExpressionRole::MatchCondition)
        });
        let is_made_false = |expression| {
            reached.contains(&Reached { policy: position, expression, result: Some(false) })
        };
        PolicyMeasure {
            policy: position,
            made_false: tests
                .map(|(expression, _)| (expression, is_made_false(expression)))
                .collect(),
            mutants: progress
                .map(|progress| mutants::fates(cluster, position, cases, progress))
                .unwrap_or_default(),
        }
    };
    policies.filter(|(_, policy)| policy.is_enforced_on(group, plural)).map(measure).collect()
}

impl Script<'_> {
    /// A copy whose write goes through other policies.
    fn through(&self, cluster: &Arc<Cluster>) -> Self {
        let mut copy = self.clone();
        if let Some(admission) = &mut copy.admission {
            admission.cluster = cluster.clone();
        }
        copy
    }
}
