//! `olm/example-refused`.

use crate::hooks::Check;
use crate::{Findings, Level, Rule, UnlocatedFinding};

pub(super) static RULE: Rule = Rule {
    id: "olm/example-refused",
    level: Level::Warning,
    page: include_str!("example_refused.md"),
    check: Check::BundleExample(check),
};

/// `refusal` is what `validate` says of one cause, placed in the ClusterServiceVersion.
fn check(findings: &mut Findings<'_>, refusal: &UnlocatedFinding) {
    let finding = findings
        .add_at(refusal.place, &refusal.headline)
        .because("the bundle's own CRD refuses this example, which is what users are offered to start from")
        .help(refusal.help.clone());
    finding.0.field.clone_from(&refusal.field);
    finding.0.cause.clone_from(&refusal.cause);
    finding.releases(refusal.releases.clone()).digests(refusal.digests.clone());
}
