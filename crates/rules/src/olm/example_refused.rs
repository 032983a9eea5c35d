//! `olm/example-refused`.

use crate::hooks::Check;
use crate::{Finding, Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "olm/example-refused",
    level: Level::Warning,
    page: include_str!("example_refused.md"),
    check: Check::BundleExample(check),
};

/// `refusal` is what `validate` says of one cause, placed in the ClusterServiceVersion.
fn check(findings: &mut Findings<'_>, refusal: &Finding) {
    let finding = findings
        .add_at(refusal.place.clone(), &refusal.headline)
        .because("the bundle's own CRD refuses this example, which is what users are offered to start from")
        .help(refusal.help.clone());
    finding.0.field.clone_from(&refusal.field);
    finding.0.cause.clone_from(&refusal.cause);
    finding.releases(refusal.releases.clone()).particulars(refusal.particulars.clone());
}
