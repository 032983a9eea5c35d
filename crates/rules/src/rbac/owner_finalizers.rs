//! `rbac/owner-finalizers`.

use crdvet_permissions::Cause;

use super::AccessReview;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "rbac/owner-finalizers",
    level: Level::Warning,
    page: include_str!("owner_finalizers.md"),
    check: Check::Access(check),
};

fn check(findings: &mut ScopeFindings, review: &AccessReview<'_, '_>) {
    for lack in review.lacks.iter().filter(|lack| lack.need.cause == Cause::BlockingOwner) {
        lack.report(findings, review).because(
            "the reference blocks its owner's deletion, so a cluster that checks this, as OpenShift does, refuses the owned object",
        );
    }
}
