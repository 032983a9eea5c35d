//! `input/limit`.

use crdvet_document::FaultKind;

use super::{ReadResult, UNCHECKED, place_of};
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "input/limit",
    level: Level::Error,
    page: include_str!("limit.md"),
    check: Check::Read(check),
};

fn check(findings: &mut Findings<'_>, result: ReadResult<'_>) {
    match result {
        ReadResult::PastLimit(cause) => report(findings, Place::File, cause.to_string()),
        ReadResult::Parsed(tree, _) => {
            for fault in tree.faults().iter().filter(|fault| fault.kind == FaultKind::Limit) {
                report(findings, place_of(tree, fault), fault.message.to_string());
            }
        }
        _ => {}
    }
}

fn report(findings: &mut Findings<'_>, place: Place, cause: String) {
    findings
        .add_at(place, cause)
        .because(UNCHECKED)
        .help("split or simplify it; docs/limits.md lists the limits");
}
