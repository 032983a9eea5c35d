//! `status/conditions-shape`.

use crdvet_schema::Type;

use super::shape::{ShapeMismatch, conditions, go_kind, not_a_string};
use crate::facts::ResourceSchema;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "status/conditions-shape",
    level: Level::Error,
    page: include_str!("conditions_shape.md"),
    check: Check::Resource(check),
};

fn check(findings: &mut Findings<'_>, resource: ResourceSchema<'_>) {
    if check_containers(findings, resource).is_none() {
        return;
    }
    let Some((_, condition)) = conditions(resource) else { return };
    for name in ["type", "reason", "message"] {
        let Some(schema) = condition.field(&[name]) else { continue };
        let Some(mismatch) = ShapeMismatch::of(schema, Type::String) else { continue };
        let failure = not_a_string(mismatch.offending(Type::String), "string");
        mismatch
            .report(findings, resource, (&format!("status.conditions[*].{name}"), schema), &failure)
            .help("declare `type: string`, and keep structured data under another key");
    }
}

/// Goes down from `status` to one condition, and stops at the first level that is wrong.
fn check_containers(findings: &mut Findings<'_>, resource: ResourceSchema<'_>) -> Option<()> {
    let status = resource.schema.field(&["status"])?;
    let list = status.field(&["conditions"]);
    let item = list.and_then(|list| list.items()?.resolved());
    let levels = [
        (
            "status",
            Some(status),
            Type::Object,
            "struct from:",
            "make `status` an object, with this value as one of its fields",
        ),
        (
            "status.conditions",
            list,
            Type::Array,
            "slice from",
            "make it a list of conditions, or give it another name",
        ),
        (
            "status.conditions[*]",
            item,
            Type::Object,
            "struct from:",
            "make each item an object with `type` and `status`",
        ),
    ];
    for (field, schema, wanted, restored, help) in levels {
        let schema = schema?;
        match ShapeMismatch::of(schema, wanted) {
            // A free-form status says nothing of conditions, and nearly always holds an object.
            Some(ShapeMismatch::Permits(_)) if field == "status" => {}
            Some(mismatch) => {
                let failure =
                    format!("cannot restore {restored} {}", go_kind(mismatch.offending(wanted)));
                mismatch.report(findings, resource, (field, schema), &failure).help(help);
                return None;
            }
            None => {}
        }
    }
    Some(())
}
