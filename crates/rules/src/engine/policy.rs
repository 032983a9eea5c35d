//! Admission policies: the server's verdict on one, `audit` of one, and objects that only policies judge.

use crdvet_apiserver::ValidationDirective;
use crdvet_apiserver::policy::{PolicyKind, policy_objections};
use crdvet_schema::Manifest;

use super::{Engine, Submission};
use crate::hooks::call_hook;
use crate::object::ServerAnswer;
use crate::policy::{AuditedPolicy, Surroundings, built_in_scope, why_undecided};
use crate::sink::Collector;
use crate::{Finding, ObjectRef, Outcome, Role, Subject, locate};

impl Engine {
    /// Why the server refuses a policy or a binding. Empty if it does not.
    pub fn policy_refusal(&self, object: Manifest<'_>) -> Vec<Finding> {
        self.check_accepted_policy(object, |_, _| {})
    }

    /// All that `audit` finds of a policy or a binding, as it is written or as a build has changed it.
    pub fn check_policy(
        &self,
        object: Manifest<'_>,
        surroundings: &Surroundings<'_>,
        is_built: bool,
    ) -> Vec<Finding> {
        self.check_accepted_policy(object, |collector, kind| {
            let mut audited = AuditedPolicy::new(
                kind,
                object.node(),
                surroundings,
                self.settings.releases.newest(),
            );
            audited.is_built = is_built;
            call_hook!(self.rules(), Policy, collector, &audited);
        })
    }

    fn check_accepted_policy(
        &self,
        object: Manifest<'_>,
        check: impl FnOnce(&mut Collector<'_>, PolicyKind),
    ) -> Vec<Finding> {
        let Some(kind) = PolicyKind::of(object.api_version(), object.kind()) else {
            return Vec::new();
        };
        let findings = self.collect(Role::Plain, |collector| {
            let collector = &mut collector
                .about(Subject::Object(ObjectRef::of(object)), Some(object.version()));
            if self.accepts_policy(collector, kind, object, ValidationDirective::Strict) {
                check(collector, kind);
            }
        });
        locate::in_tree(findings, object.node().tree())
    }

    /// For `validate`. No policy applies to a policy.
    pub(super) fn create_policy(
        &self,
        collector: &mut Collector<'_>,
        kind: PolicyKind,
        object: Manifest<'_>,
        submission: Submission<'_>,
    ) -> Outcome {
        match self.accepts_policy(collector, kind, object, submission.field_validation) {
            true => Outcome::Accepted { stored: None },
            false => Outcome::Refused,
        }
    }

    fn accepts_policy(
        &self,
        collector: &mut Collector<'_>,
        kind: PolicyKind,
        object: Manifest<'_>,
        fields: ValidationDirective,
    ) -> bool {
        let (value, mut is_accepted) = (object.node().to_value(), true);
        collector.per_release(|collector, release| {
            for objection in &policy_objections(kind, &value, release, fields) {
                call_hook!(self.rules(), PolicyObjection, collector, object.node(), objection);
                is_accepted = false;
            }
            release
        });
        is_accepted
    }

    /// Runs the policies on an object of a built-in kind, apart from any schema. They can only make its
    /// `outcome` worse. Says whether any of them got to it.
    pub(super) fn send_to_policies(
        &self,
        collector: &mut Collector<'_>,
        object: Manifest<'_>,
        submission: Submission<'_>,
        outcome: &mut Outcome,
    ) -> bool {
        let Some(chain) = submission.policies else { return false };
        let Some(is_namespaced) = built_in_scope(&object.gvk()) else { return false };
        let release = self.settings.releases.newest();
        let mut verdict = chain.admit_built_in(
            object.gvk(),
            is_namespaced,
            object.node().to_value(),
            submission.old,
            release,
        );
        if let Some(reason) = submission.edits.drop_curable_causes(object, &mut verdict) {
            *outcome = Outcome::Undecided { reason };
            return true;
        }
        let answer = ServerAnswer { object: object.node(), resource: None, verdict: &verdict };
        call_hook!(self.rules(), Verdict, collector, answer);
        if verdict.outcome.is_err() {
            *outcome = Outcome::Refused;
        } else if let Some(reason) = why_undecided(&verdict) {
            *outcome = Outcome::Undecided { reason };
        }
        !verdict.policies.reached.is_empty()
    }
}
