//! `rbac/missing-permission`.

use crdvet_deploy::rbac::Verb;
use crdvet_permissions::Cause;

use super::AccessReview;
use super::lack::Lack;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "rbac/missing-permission",
    level: Level::Warning,
    page: include_str!("missing_permission.md"),
    check: Check::Access(check),
};

fn check(findings: &mut ScopeFindings, review: &AccessReview<'_, '_>) {
    for lack in &review.lacks {
        if let Some(consequence) = consequence(lack) {
            lack.report(findings, review).because(consequence);
        }
    }
}

/// `None` for what another rule reports.
fn consequence(lack: &Lack<'_>) -> Option<&'static str> {
    let lacks = |verb| lack.verbs_of_need.has(verb);
    Some(match lack.need.cause {
        Cause::LeaderElection => {
            "the manager never becomes the leader, so no controller starts, while the pod looks healthy"
        }
        Cause::Watch | Cause::Informer | Cause::CachedRead if !lacks(Verb::List) => {
            "the informer behind it fails to watch over and over, so the controller sees changes late"
        }
        Cause::Watch => "the cache never fills, so the manager exits after two minutes",
        Cause::Informer => "the informer never syncs, and what waits for it hangs",
        Cause::CachedRead => {
            "a read through the manager's client starts an informer, which never syncs, so the reconcile hangs"
        }
        Cause::Call => "the server refuses this call as forbidden",
        Cause::ApplyCreates => "the server refuses to apply an object that does not exist yet",
        Cause::Event if lacks(Verb::Create) => {
            "the events are lost, and only the controller's log says so"
        }
        Cause::Event => "each repeat of an event is lost, and only the controller's log says so",
        Cause::MetricsFilter => "the metrics endpoint cannot check who asks, so each scrape fails",
        Cause::BlockingOwner | Cause::Incidental => return None,
    })
}
