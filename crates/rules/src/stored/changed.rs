//! `stored/changed`.

use crdvet_diff::upgrade::ImpactKind;

use super::StoredFact;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "stored/changed",
    level: Level::Note,
    page: include_str!("changed.md"),
    check: Check::Stored(check),
};

fn check(findings: &mut Findings<'_>, fact: StoredFact<'_>) {
    let Some(group) = fact.group_of(ImpactKind::Defaulted) else { return };
    group
        .report(findings, ["gains", "gain"], &format!("a default for {}", group.field()))
        .because("controllers act on the new value, though nobody has written it")
        .help("set the field on these objects first, if the default does not suit them");
}
