//! `stored/denied`.

use crdvet_apiserver::policy::Operation;

use super::StoredFact;
use super::policies::PolicyEffect;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "stored/denied",
    level: Level::Error,
    page: include_str!("denied.md"),
    check: Check::Stored(check),
};

fn check(findings: &mut Findings<'_>, fact: StoredFact<'_>) {
    let StoredFact::Policy(group) = fact else { return };
    let PolicyEffect::Denied(operation, cause) = &group.effect else { return };
    let effect = match operation {
        Operation::Update => {
            "policies do not ratchet, so even an update that changes nothing fails"
        }
        _ => "it can no longer be created or restored",
    };
    group
        .report(findings, "denied")
        .cause(cause.into())
        .because(format!("{effect}: {cause}"))
        .help("fix these objects first, or let the policy pass a value that is the same in `oldObject`");
}
