//! `drift/commit`.

use super::DriftFact;
use crate::hooks::Check;
use crate::words::count;
use crate::{Findings, Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "drift/commit",
    level: Level::Warning,
    page: include_str!("commit.md"),
    check: Check::Drift(check),
};

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    let DriftFact::Commit { id, title, differences } = drift else { return };
    let differences = count(differences, "difference");
    findings
        .add_at(Place::File, format!("commit {id:.12} ({title}) leaves {differences} behind"))
        .subject(Subject::Commit(id.to_owned()))
        .because(
            "whoever bisects or cherry-picks gets generated files that do not match their sources",
        )
        .help(format!("regenerate in that commit: `git rebase --interactive {id:.12}~`"));
}
