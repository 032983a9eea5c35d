//! `input/unreadable`.

use super::{ReadResult, UNCHECKED};
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "input/unreadable",
    level: Level::Error,
    page: include_str!("unreadable.md"),
    check: Check::Read(check),
};

fn check(findings: &mut Findings<'_>, result: ReadResult<'_>) {
    let (cause, help) = match result {
        ReadResult::Unreadable(cause) => {
            (cause.to_string(), "check its permissions and that it is whole")
        }
        ReadResult::LfsPointer => (
            "it is a Git LFS pointer, and not the content".to_owned(),
            "run `git lfs pull` and name the file in the work tree",
        ),
        _ => return,
    };
    findings
        .add_at(Place::File, format!("cannot read this file: {cause}"))
        .because(UNCHECKED)
        .help(format!("{help}, or list it under `exclude`"));
}
