//! `stored/blocks-olm`.

use crdvet_diff::upgrade::ImpactKind;

use super::StoredFact;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "stored/blocks-olm",
    level: Level::Note,
    page: include_str!("blocks_olm.md"),
    check: Check::Stored(check),
};

fn check(findings: &mut Findings<'_>, fact: StoredFact<'_>) {
    let Some(group) = fact.group_of(ImpactKind::RefusedByOlm) else { return };
    group
        .report(findings, ["fails", "fail"], &format!("OLM's check at {}", group.field()))
        .because("OLM would block the upgrade: it checks whole objects before new defaults or pruning apply")
        .help("if the CRD is installed by OLM, fix these objects first; otherwise there is nothing to do");
}
