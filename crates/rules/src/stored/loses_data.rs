//! `stored/loses-data`.

use crdvet_diff::upgrade::ImpactKind;

use super::StoredFact;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "stored/loses-data",
    level: Level::Error,
    page: include_str!("loses_data.md"),
    check: Check::Stored(check),
};

fn check(findings: &mut Findings<'_>, fact: StoredFact<'_>) {
    if let Some(group) = fact.group_of(ImpactKind::Pruned) {
        group
            .report(findings, ["loses", "lose"], &group.field())
            .because("the server prunes it, and after the next write it is gone from storage too")
            .help("move the data elsewhere before the upgrade, or keep the field");
    }
    if let Some(group) = fact.group_of(ImpactKind::Deleted) {
        group
            .report(findings, ["is", "are"], "deleted")
            .because("deleting a CRD deletes all its objects")
            .help("keep the CRD in the cluster, or move the objects to another kind first");
    }
}
