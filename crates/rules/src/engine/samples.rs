//! `audit` of the objects whose CRD is among its inputs.

use crdvet_schema::Manifest;

use super::{Engine, Submission};
use crate::hooks::{Check, call_hook};
use crate::{Finding, Level, Outcome, Role};

impl Engine {
    pub fn checks_samples(&self) -> bool {
        self.any_rule_has(|check| matches!(check, Check::Sample(_)))
    }

    /// Takes a submission for each variant of the CRD. It is enough that one of them does not refuse it.
    pub fn check_sample(&self, object: Manifest<'_>, variants: &[Submission<'_>]) -> Vec<Finding> {
        let mut refusals = Vec::new();
        for submission in variants {
            let validated = self.validate(object, *submission);
            if !matches!(validated.object.outcome, Outcome::Refused) {
                return Vec::new();
            }
            refusals.push(validated.findings);
        }
        let nearest = refusals.into_iter().min_by_key(Vec::len).unwrap_or_default();
        self.collect(Role::Plain, |collector| {
            // The server's last cause may only say that the others kept it from running the CEL rules.
            let is_own_fault = |refusal: &&Finding| {
                refusal.level == Level::Error && (refusal.field.is_some() || nearest.len() == 1)
            };
            for refusal in nearest.iter().filter(is_own_fault) {
                let mut collector =
                    collector.about(&refusal.subject, refusal.api_version.as_deref());
                call_hook!(self.rules(), Sample, collector, refusal);
            }
        })
    }
}
