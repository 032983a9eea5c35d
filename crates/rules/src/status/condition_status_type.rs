//! `status/condition-status-type`.

use crdvet_schema::Type;

use super::shape::{ShapeMismatch, conditions, not_a_string};
use crate::facts::ResourceSchema;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "status/condition-status-type",
    level: Level::Error,
    page: include_str!("condition_status_type.md"),
    check: Check::Resource(check),
};

fn check(findings: &mut Findings<'_>, resource: ResourceSchema<'_>) {
    let Some(schema) = conditions(resource).and_then(|(_, condition)| condition.field(&["status"]))
    else {
        return;
    };
    let Some(mismatch) = ShapeMismatch::of(schema, Type::String) else { return };
    let failure = not_a_string(mismatch.offending(Type::String), "v1.ConditionStatus");
    mismatch.report(findings, resource, ("status.conditions[*].status", schema), &failure).help(
        "declare `type: string`, and have the controller write \"True\", \"False\" or \"Unknown\"",
    );
}
