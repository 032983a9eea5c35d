//! The server's answer about a CRD.

use crdvet_apiserver::{Apply, ApplyFault, CrdFault, admit, admit_update, apply_objections};
use crdvet_schema::{Crd, CrdApi};

use super::Engine;
use crate::hooks::{Check, call_hook};
use crate::sink::Collector;
use crate::{Excerpt, Finding, Place, Role, Rule, Subject, locate};

pub struct CrdVerdict<P = Excerpt> {
    /// Every release of the run accepts it.
    pub is_accepted: bool,
    /// The causes of a refusal, or the server's warnings.
    pub findings: Vec<Finding<P>>,
}

/// How a CRD reaches the server.
#[derive(Clone, Copy, Default)]
pub(super) struct CrdRequest<'a> {
    /// The CRD that it replaces.
    pub installed: Option<&'a Crd<'a>>,
    pub apply: Option<Apply<'a>>,
}

impl Engine {
    /// Says whether the server takes a CRD, and why not, whichever rules are on.
    pub fn admit(&self, crd: &Crd<'_>) -> CrdVerdict {
        let CrdVerdict { is_accepted, findings } = self.admit_by(crd, CrdRequest::default());
        CrdVerdict { is_accepted, findings: locate::in_tree(findings, crd.node().tree()) }
    }

    pub(super) fn admit_by(&self, crd: &Crd<'_>, request: CrdRequest<'_>) -> CrdVerdict<Place> {
        let mut is_accepted = false;
        let findings = self.collect(Role::Plain, |collector| {
            let collector = &mut collector.about(Subject::crd(crd.name()), None);
            is_accepted = submit(crate::rules(), collector, crd, request);
        });
        CrdVerdict { is_accepted, findings }
    }

    pub(super) fn check_admission(&self, collector: &mut Collector<'_>, crd: &Crd<'_>) {
        let is_wanted = |check: &Check| {
            matches!(
                check,
                Check::UnservedCrd(_)
                    | Check::Objection(..)
                    | Check::CrdWarning(_)
                    | Check::ApplyObjection(_)
            )
        };
        if !self.any_rule_has(is_wanted)
            || !submit(self.rules(), collector, crd, CrdRequest::default())
        {
            return;
        }
        // Crossplane creates and updates the CRDs of an XRD, and never applies them.
        if crd.node().is_derived() {
            return;
        }
        // Only repeated keys are reported: a file that was read from a server has that server's
        // metadata, which is no fault.
        let how = Apply::Server { manager: "" };
        for objection in apply_objections(crd, None, how, self.settings.releases.newest()) {
            if objection.fault == CrdFault::Apply(ApplyFault::RepeatedKey) {
                call_hook!(self.rules(), ApplyObjection, collector, crd, &objection);
            }
        }
    }
}

/// Hands the server's answer to the rules, and says whether each release takes the CRD.
fn submit(
    rules: impl Iterator<Item = &'static Rule> + Clone,
    collector: &mut Collector<'_>,
    crd: &Crd<'_>,
    request: CrdRequest<'_>,
) -> bool {
    if crd.api() == CrdApi::V1beta1 {
        call_hook!(rules, UnservedCrd, collector, crd);
        return false;
    }
    let mut is_accepted = true;
    collector.per_release(|collector, release| {
        let admission = match request.installed {
            Some(installed) => admit_update(installed, crd, release),
            None => admit(crd, release),
        };
        if let Some(how) = request.apply.filter(|_| admission.objections.is_empty()) {
            for objection in apply_objections(crd, request.installed, how, release) {
                is_accepted = false;
                call_hook!(rules.clone(), ApplyObjection, collector, crd, &objection);
            }
        }
        is_accepted &= admission.objections.is_empty();
        for objection in &admission.objections {
            for rule in rules.clone() {
                if let Check::Objection(topics, check) = rule.check
                    && topics.contains(&objection.fault.topic())
                {
                    check(&mut collector.for_rule(rule), crd, objection);
                }
            }
        }
        for warning in &admission.warnings {
            call_hook!(rules.clone(), CrdWarning, collector, crd, warning);
        }
        // An apply has checks of its own, which `admission` knows nothing of.
        if request.apply.is_some() { release } else { admission.holds_from }
    });
    is_accepted
}
