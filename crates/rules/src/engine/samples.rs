//! `audit` of the objects whose CRD is among its inputs.

use crdvet_schema::Manifest;

use super::{Engine, Submission};
use crate::hooks::{Check, call_hook};
use crate::{Finding, Level, Outcome, Role, UnlocatedFinding, locate};

impl Engine {
    pub fn checks_samples(&self) -> bool {
        self.any_rule_has(|check| matches!(check, Check::Sample(_)))
    }

    /// Takes a submission for each variant of the CRD. It is enough that one of them does not refuse it.
    pub fn check_sample(&self, object: Manifest<'_>, variants: &[Submission<'_>]) -> Vec<Finding> {
        let mut refusals = Vec::new();
        for submission in variants {
            let Some(causes) = self.refusal(object, *submission) else { return Vec::new() };
            refusals.push(causes);
        }
        let nearest = refusals.into_iter().min_by_key(Vec::len).unwrap_or_default();
        let findings = self.collect(Role::Plain, |collector| {
            for cause in &faults_among(nearest) {
                let mut collector =
                    collector.about(cause.subject.clone(), cause.api_version.as_deref());
                call_hook!(self.rules(), Sample, collector, cause);
            }
        });
        locate::in_tree(findings, object.node().tree())
    }

    /// What `validate` finds of an object, if that is refused.
    pub(super) fn refusal(
        &self,
        object: Manifest<'_>,
        submission: Submission<'_>,
    ) -> Option<Vec<UnlocatedFinding>> {
        let validated = self.submit(object, submission);
        matches!(validated.object.outcome, Outcome::Refused).then_some(validated.findings)
    }
}

/// Keeps the errors of a refusal. Drops warnings, and the closing cause that only says that the CEL
/// rules were skipped.
pub(super) fn faults_among(mut causes: Vec<UnlocatedFinding>) -> Vec<UnlocatedFinding> {
    let is_alone = causes.len() == 1;
    causes.retain(|cause| cause.level == Level::Error && (cause.field.is_some() || is_alone));
    causes
}
