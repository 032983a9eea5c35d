//! `go/syntax`.

use super::GoFault;
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "go/syntax",
    level: Level::Error,
    page: include_str!("syntax.md"),
    check: Check::GoFault(check),
};

fn check(findings: &mut Findings<'_>, fault: GoFault<'_>) {
    let GoFault::Syntax(file) = fault else { return };
    let Some(fault) = &file.fault else { return };
    let place = Place::byte(fault.offset);
    findings
        .add_at(place, format!("this Go does not parse: {}", fault.message))
        .because("the types in this file are unknown, and what comes from them is not checked")
        .help("fix it; `gofmt -e` lists the errors");
}
