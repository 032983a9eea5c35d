//! `stored/invalid`.

use crdvet_diff::upgrade::ImpactKind;

use super::StoredFact;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "stored/invalid",
    level: Level::Error,
    page: include_str!("invalid.md"),
    check: Check::Stored(check),
};

fn check(findings: &mut Findings<'_>, fact: StoredFact<'_>) {
    let Some(group) = fact.group_of(ImpactKind::Refused) else { return };
    let share = |count: usize| match count == group.objects {
        true => String::new(),
        false => format!(" for {} of them", crate::words::grouped(count as u64)),
    };
    let writes = ["a label", "a finalizer's removal", "a status write"]
        .into_iter()
        .zip(group.failing_writes);
    let verdict = |(write, failing): (&str, usize)| match failing {
        0 => format!("{write} still works"),
        count => format!("{write} fails{}", share(count)),
    };
    let mut effect = format!(
        "it can no longer be created or restored; {}",
        writes.map(verdict).collect::<Vec<_>>().join(", ")
    );
    if group.blocking_olm > 0 {
        effect += &format!("; OLM would block the upgrade{}", share(group.blocking_olm));
    }
    group
        .report(findings, ["becomes", "become"], &format!("invalid at {}", group.field()))
        .because(effect)
        .help("fix these objects before the upgrade, or keep the old constraint in this version");
}
