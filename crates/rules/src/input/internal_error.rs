//! `input/internal-error`.

use super::{ReadResult, UNCHECKED};
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "input/internal-error",
    level: Level::Error,
    page: include_str!("internal_error.md"),
    check: Check::Read(check),
};

fn check(findings: &mut Findings<'_>, result: ReadResult<'_>) {
    let ReadResult::Panicked(cause) = result else { return };
    findings
        .add_at(Place::File, format!("crdvet failed: {cause}"))
        .because(UNCHECKED)
        .help("this is a fault in crdvet: please report it, with the input");
}
