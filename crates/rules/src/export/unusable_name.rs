//! `export/unusable-name`.

use super::ExportFault;
use crate::hooks::Check;
use crate::words::shortened;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "export/unusable-name",
    level: Level::Error,
    page: include_str!("unusable_name.md"),
    check: Check::Export(check),
};

fn check(findings: &mut Findings<'_>, fault: ExportFault<'_>) {
    let ExportFault::UnusableName(node, name) = fault;
    findings
        .add(node, format!("`{}` cannot be part of a file's name", shortened(name, 80)))
        .because("no schema was written for this kind")
        .help("correct the group, the kind or the version; the server refuses such a name too");
}
