//! The server's answer about a CRD.

use crdvet_apiserver::admit;
use crdvet_schema::{Crd, CrdApi};

use super::Engine;
use crate::hooks::{Check, call_hook};
use crate::sink::Collector;
use crate::{Finding, Role, Rule};

pub struct CrdVerdict {
    /// By each release of the run.
    pub is_accepted: bool,
    /// The causes of a refusal, or the server's warnings.
    pub findings: Vec<Finding>,
}

impl Engine {
    /// Says whether the server takes a CRD, and why not, whichever rules are on.
    pub fn admit(&self, crd: &Crd<'_>) -> CrdVerdict {
        let mut is_accepted = false;
        let findings = self.collect(Role::Plain, |collector| {
            is_accepted = submit(crate::rules(), &mut collector.about(crd.name(), None), crd);
        });
        CrdVerdict { is_accepted, findings }
    }

    pub(super) fn check_admission(&self, collector: &mut Collector<'_>, crd: &Crd<'_>) {
        use Check::{FormatWarning, Objection, UnservedCrd};
        if self.any_rule_has(|check| {
            matches!(check, UnservedCrd(_) | Objection(..) | FormatWarning(_))
        }) {
            submit(self.rules(), collector, crd);
        }
    }
}

/// Hands the server's answer to the rules, and says whether each release takes the CRD.
fn submit(
    rules: impl Iterator<Item = &'static Rule> + Clone,
    collector: &mut Collector<'_>,
    crd: &Crd<'_>,
) -> bool {
    if crd.api() == CrdApi::V1beta1 {
        call_hook!(rules, UnservedCrd, collector, crd);
        return false;
    }
    let mut is_accepted = true;
    collector.per_release(|collector, release| {
        let admission = admit(crd, release);
        is_accepted &= admission.objections.is_empty();
        for objection in &admission.objections {
            for rule in rules.clone() {
                if let Check::Objection(topics, check) = rule.check
                    && topics.contains(&objection.topic)
                {
                    check(&mut collector.for_rule(rule), crd, objection);
                }
            }
        }
        for warning in &admission.warnings {
            call_hook!(rules.clone(), FormatWarning, collector, crd, warning);
        }
    });
    is_accepted
}
