//! `status/condition-status-enum`.

use crdvet_schema::{Keyword, Type};

use super::shape::{conditions, is_crd};
use crate::facts::ResourceSchema;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "status/condition-status-enum",
    level: Level::Note,
    page: include_str!("condition_status_enum.md"),
    check: Check::Resource(check),
};

fn check(findings: &mut Findings<'_>, resource: ResourceSchema<'_>) {
    let Some((_, condition)) = conditions(resource).filter(|_| is_crd(resource)) else { return };
    let Some(status) =
        condition.property("status").filter(|status| status.declared_type() == Some(Type::String))
    else {
        return;
    };
    let is_usual = |value: &crdvet_document::Node<'_>| {
        matches!(value.as_str(), Some("True" | "False" | "Unknown"))
    };
    let (place, headline) = match status.list(Keyword::Enum).find(|value| !is_usual(value)) {
        Some(value) => (value, format!("a condition's `status` may be `{}`", value.spelling())),
        None if status.has(Keyword::Enum) => return,
        None => (status.node(), "a condition's `status` may be any string".to_owned()),
    };
    findings
        .add(place, headline)
        .field("status.conditions[*].status")
        .because("kstatus ignores a `Ready` condition with any status but True, False or Unknown, and calls the object Current")
        .help("set `enum: [\"True\", \"False\", \"Unknown\"]`");
}
