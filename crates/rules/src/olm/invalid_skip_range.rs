//! `olm/invalid-skip-range`.

use crdvet_schema::SkipRange;

use super::Bundle;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "olm/invalid-skip-range",
    level: Level::Warning,
    page: include_str!("invalid_skip_range.md"),
    check: Check::Bundle(check),
};

fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    let Some(node) = bundle.csv.skip_range() else { return };
    if let Some(Err(cause)) = node.as_str().map(str::parse::<SkipRange>) {
        findings
            .add(node, format!("`olm.skipRange` is no range: {cause}"))
            .field("metadata.annotations[olm.skipRange]")
            .because("OLM passes over it in silence, so clusters on those releases are not offered this one")
            .help("write it as `>=1.0.0 <1.2.0`: three numbers in each version, no `v`, and blanks between the conditions");
    }
}
