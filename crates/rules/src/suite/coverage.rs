//! `test/coverage`.

use super::SuiteOutcome;
use crate::hooks::Check;
use crate::words::count;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "test/coverage",
    level: Level::Error,
    page: include_str!("coverage.md"),
    check: Check::Suite(check),
};

fn check(findings: &mut Findings<'_>, outcome: SuiteOutcome<'_>) {
    let SuiteOutcome::LowCoverage { percent, least, uncovered, first } = outcome else { return };
    let uncovered = count(uncovered, "constraint");
    findings
        .add_at(first, format!("coverage is {percent}%, and --min-coverage asks for {least}%"))
        .because(format!("{uncovered} could be wrong or removed, and no case would fail; this is the first"))
        .help("add a case with `expectedError` for each; `crdvet test --init CRD` writes many of them");
}
