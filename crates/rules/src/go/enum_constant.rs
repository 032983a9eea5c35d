//! `go/enum-constant`.

use super::{GoFlaw, place_of};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "go/enum-constant",
    level: Level::Warning,
    page: include_str!("enum_constant.md"),
    check: Check::GoFlaw(check),
};

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::MissingConstant(missing) = flaw else { return };
    let (name, of_type, value) = (missing.site.text(), missing.of_type.name(), &missing.value);
    let is_written_by_controller = missing.field.starts_with("status.");
    findings
        .add_at(
            place_of(&missing.site),
            format!("`{name}` is {value}, which the enum of `{of_type}` lacks"),
        )
        .level(if missing.is_enum_type || is_written_by_controller {
            Level::Warning
        } else {
            Level::Note
        })
        .subject(Subject::GoType(format!("{of_type}.{name}")))
        .api_version(Some(&missing.site.file.package))
        .because(format!("the server refuses each write that sets `{}` to it", missing.field))
        .help("add it to `+kubebuilder:validation:Enum`, or remove the constant");
}
