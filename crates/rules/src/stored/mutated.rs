//! `stored/mutated`.

use super::StoredFact;
use super::policies::PolicyEffect;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "stored/mutated",
    level: Level::Warning,
    page: include_str!("mutated.md"),
    check: Check::Stored(check),
};

fn check(findings: &mut Findings<'_>, fact: StoredFact<'_>) {
    let StoredFact::Policy(group) = fact else { return };
    if matches!(group.effect, PolicyEffect::Mutated) {
        group
            .report(findings, "changed")
            .because("the next update of any field, even of a label, brings the mutation with it")
            .help("match only CREATE, if the objects that exist are to stay as they are");
    }
}
