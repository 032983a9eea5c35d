//! `test/mutation-score`.

use super::SuiteOutcome;
use crate::hooks::Check;
use crate::words::count;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "test/mutation-score",
    level: Level::Error,
    page: include_str!("mutation_score.md"),
    check: Check::Suite(check),
};

fn check(findings: &mut Findings<'_>, outcome: SuiteOutcome<'_>) {
    let SuiteOutcome::LowScore { percent, least, survived, first } = outcome else { return };
    findings
        .add_at(first, format!("the mutation score is {percent}%, and --min-score asks for {least}%"))
        .because(format!("{} could be made to the CRD, and no case would fail", count(survived, "small change")))
        .help("add the case that each `test/unnoticed-change` gives; `crdvet test --init CRD` writes a whole suite");
}
