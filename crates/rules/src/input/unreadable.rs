//! `input/unreadable`.

use super::{ReadResult, UNCHECKED};
use crate::hooks::Check;
use crate::{Excerpt, Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "input/unreadable",
    level: Level::Error,
    page: include_str!("unreadable.md"),
    check: Check::Read(check),
};

fn check(findings: &mut Findings<'_>, result: ReadResult<'_>) {
    let ReadResult::Unreadable(cause) = result else { return };
    findings
        .add_at(Excerpt::unread(), format!("cannot read this file: {cause}"))
        .because(UNCHECKED)
        .help("check its permissions and that it is whole, or list it under `exclude`");
}
