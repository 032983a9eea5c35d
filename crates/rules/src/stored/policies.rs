//! Counts the stored objects that the admission policies of the new side deny or change.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_apiserver::policy::{
    AdmissionChain, Cluster, DeniedBy, ExpressionRole, Operation, Policy,
};
use crdvet_apiserver::{Cause, Request, Resource, ValidationDirective, Verdict, Violation};
use crdvet_document::Node;
use crdvet_schema::Manifest;
use serde_json::Value;

use super::tally::NAMES_SHOWN;
use super::{StoredCause, StoredFact, StoredOutcome};
use crate::hooks::call_hook;
use crate::policy::why_undecided;
use crate::sink::collect_plain;
use crate::words::count;
use crate::{Draft, FileId, Finding, Findings, ObjectRef, Place, Subject, locate};

/// What the policies do to one object that they did not do before.
#[derive(Default)]
pub struct PolicyImpact {
    /// Each with the operation that it denies. One that denies an update is not listed for a create.
    denials: Vec<(Operation, Violation)>,
    mutation: Option<DeniedBy>,
    was_denied: bool,
    unknown: Option<String>,
}

type Side<'a> = (&'a Resource, AdmissionChain<'a>);

impl PolicyImpact {
    /// Writes the object back unchanged, and creates it afresh, on both sides.
    pub fn of(object: &Value, old: Side<'_>, new: Side<'_>) -> Self {
        let mut impact = Self::default();
        for (operation, request) in
            [(Operation::Update, Request::Update(object)), (Operation::Create, Request::Create)]
        {
            let send = |resource: &Resource, chain| {
                resource.judge_through(chain, object.clone(), request, ValidationDirective::Ignore)
            };
            // Most objects pass the new side unchanged, and then the old one does not matter.
            let before = LazyCell::new(|| send(old.0, Some(old.1)));
            let after = send(new.0, Some(new.1));
            impact.unknown = impact.unknown.or_else(|| why_undecided(&after));
            for denial in denials(&after) {
                let denier = reference(new.1.cluster, denial);
                if denials(&before).any(|earlier| reference(old.1.cluster, earlier) == denier) {
                    impact.was_denied = true;
                } else if impact
                    .denials
                    .iter()
                    .all(|(_, known)| known.denied_by != denial.denied_by)
                {
                    impact.denials.push((operation, denial.clone()));
                }
            }
            if operation == Operation::Update
                && let Some(mutation) = last_mutation(new.1.cluster, &after)
                && let Ok(mutated) = &after.outcome
            {
                let is_result = |verdict: &Verdict| {
                    verdict.outcome.as_ref().is_ok_and(|stored| stored == mutated)
                };
                impact.mutation =
                    (!is_result(&before) && !is_result(&send(new.0, None))).then_some(mutation);
            }
        }
        impact
    }
}

fn denials(verdict: &Verdict) -> impl Iterator<Item = &Violation> {
    let violations =
        verdict.outcome.as_ref().err().into_iter().flat_map(|refusal| &refusal.violations);
    violations.filter(|violation| violation.denied_by.is_some())
}

/// What makes two denials the same on both sides: the text of the expression, or else the message. The names
/// of the policy and of the binding may have changed.
fn reference<'a>(cluster: &'a Cluster, denial: &'a Violation) -> &'a str {
    match denial.denied_by {
        Some(DeniedBy { policy, expression: Some(expression) }) => {
            &cluster.policies()[policy].expressions[expression].text
        }
        _ => &denial.cause.message,
    }
}

fn last_mutation(cluster: &Cluster, verdict: &Verdict) -> Option<DeniedBy> {
    let reached = verdict.policies.reached.iter().rfind(|reached| {
        let role = cluster.policies()[reached.policy].expressions[reached.expression].role;
        matches!(role, ExpressionRole::ApplyConfiguration | ExpressionRole::JsonPatch)
    })?;
    Some(DeniedBy { policy: reached.policy, expression: Some(reached.expression) })
}

/// The objects of one kind on which one expression has the same effect.
pub(crate) struct PolicyGroup {
    pub(super) effect: PolicyEffect,
    kind: String,
    policy: String,
    place: Place,
    field: String,
    objects: usize,
    first_names: Vec<String>,
}

pub(super) enum PolicyEffect {
    /// With the cause for the first object.
    Denied(Operation, Cause),
    Mutated,
}

impl PolicyGroup {
    /// For example "2 stored Pump objects are denied by the policy `limits`".
    pub(super) fn report<'f>(&self, findings: &'f mut Findings<'_>, participle: &str) -> Draft<'f> {
        let objects = count(self.objects, &format!("stored {} object", self.kind));
        let verb = if self.objects == 1 { "is" } else { "are" };
        findings
            .add_at(
                self.place,
                format!("{objects} {verb} {participle} by the policy `{}`", self.policy),
            )
            .field(&self.field)
            .told_apart_by(&self.kind)
            .detail(super::listing(&self.first_names, self.objects))
    }
}

pub struct PolicyTally<'a> {
    /// That of the new side.
    cluster: &'a Cluster,
    groups: BTreeMap<(DeniedBy, StoredOutcome, String), PolicyGroup>,
    denied_before: usize,
    unknown: BTreeMap<String, usize>,
}

impl<'a> PolicyTally<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, groups: BTreeMap::new(), denied_before: 0, unknown: BTreeMap::new() }
    }

    /// Adds to the outcome and the causes that the CRDs give an object.
    pub fn add(
        &mut self,
        impact: &PolicyImpact,
        kind: &str,
        name: impl Fn() -> String,
        (outcome, causes): &mut (StoredOutcome, Vec<Arc<StoredCause>>),
    ) {
        self.denied_before += usize::from(impact.was_denied);
        let denials = impact.denials.iter().filter_map(|(operation, denial)| {
            let effect = PolicyEffect::Denied(*operation, denial.cause.clone());
            Some((denial.denied_by?, effect, StoredOutcome::Invalid, denial.path.to_string()))
        });
        let mutation = impact
            .mutation
            .map(|part| (part, PolicyEffect::Mutated, StoredOutcome::Changed, String::new()));
        for (part, effect, of_policy, field) in denials.chain(mutation) {
            let policy = &self.cluster.policies()[part.policy].name;
            let group =
                self.groups.entry((part, of_policy, kind.to_owned())).or_insert_with(|| {
                    PolicyGroup {
                        effect,
                        kind: kind.to_owned(),
                        policy: policy.clone(),
                        place: Place::byte(0),
                        field: String::new(),
                        objects: 0,
                        first_names: Vec::new(),
                    }
                });
            group.objects += 1;
            group.first_names.extend((group.objects <= NAMES_SHOWN).then(&name));
            *outcome = of_policy.max(*outcome);
            causes.push(Arc::new(StoredCause {
                outcome: of_policy,
                field,
                change: format!("the policy `{policy}` applies"),
            }));
        }
        if let Some(reason) =
            impact.unknown.as_ref().filter(|_| *outcome == StoredOutcome::Unaffected)
        {
            *self.unknown.entry(reason.clone()).or_default() += 1;
            *outcome = StoredOutcome::Unknown;
        }
    }

    /// Each is at the expression, in the file that `source_of` gives for its policy.
    pub fn findings<'t>(
        &mut self,
        source_of: impl Fn(&Policy) -> Option<(FileId, Node<'t>)>,
    ) -> Vec<(FileId, Finding)> {
        let mut all = Vec::new();
        for ((part, ..), group) in &mut self.groups {
            let policy = &self.cluster.policies()[part.policy];
            let Some((file, node)) = source_of(policy) else { continue };
            let path = part
                .expression
                .map(|expression| policy.expressions[expression].path.clone())
                .unwrap_or_default();
            (group.place, group.field) = (Place::of(node.nearest(&path)), path.to_string());
            let findings = collect_plain(|collector| {
                let collector =
                    &mut collector.about(Subject::Object(ObjectRef::of(Manifest::new(node))), None);
                call_hook!(crate::rules(), Stored, collector, StoredFact::Policy(group));
            });
            all.extend(
                locate::in_tree(findings, node.tree()).into_iter().map(|finding| (file, finding)),
            );
        }
        all
    }

    pub fn notices(&self) -> Vec<String> {
        let unknown = self
            .unknown
            .iter()
            .map(|(reason, objects)| format!("{} unknown: {reason}", count(*objects, "object")));
        let denied = (self.denied_before > 0).then(|| {
            format!("a policy denies {} on both sides, which is no change; `crdvet validate` lists them", count(self.denied_before, "object"))
        });
        unknown.chain(denied).collect()
    }
}
