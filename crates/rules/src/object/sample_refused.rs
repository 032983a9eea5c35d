//! `object/sample-refused`.

use crate::hooks::Check;
use crate::{Findings, Level, Rule, UnlocatedFinding};

pub(super) static RULE: Rule = Rule {
    id: "object/sample-refused",
    level: Level::Warning,
    page: include_str!("sample_refused.md"),
    check: Check::Sample(check),
};

/// `refusal` is what `validate` says of one cause.
fn check(findings: &mut Findings<'_>, refusal: &UnlocatedFinding) {
    let mut finding = findings
        .add_at(refusal.place, &refusal.headline)
        .field(refusal.field.clone().unwrap_or_default())
        .releases(refusal.releases.clone())
        .because("the repository's own CRD refuses this object, so whoever copies it gets an error")
        .help(refusal.help.clone());
    if let Some(cause) = &refusal.cause {
        finding = finding.cause((**cause).clone());
    }
    finding.digests(refusal.digests.clone());
}
