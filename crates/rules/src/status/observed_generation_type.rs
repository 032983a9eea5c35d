//! `status/observed-generation-type`.

use crdvet_schema::{Keyword, Type};

use super::shape::{Laxity, ShapeMismatch, go_kind};
use crate::facts::ResourceSchema;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "status/observed-generation-type",
    level: Level::Error,
    page: include_str!("observed_generation_type.md"),
    check: Check::Resource(check),
};

fn check(findings: &mut Findings<'_>, resource: ResourceSchema<'_>) {
    let Some(schema) = resource.schema.field(&["status", "observedGeneration"]) else { return };
    let nullable =
        || schema.flag(Keyword::Nullable).then_some(ShapeMismatch::Permits(Laxity::Nullable));
    let Some(mismatch) = ShapeMismatch::of(schema, Type::Integer).or_else(nullable) else { return };
    let (found, help) = match (&mismatch, mismatch.offending(Type::Integer)) {
        (ShapeMismatch::Permits(Laxity::Nullable), _) => {
            ("<nil>", "drop `nullable`, so that the server removes a null")
        }
        (_, Type::Object) => ("map[string]interface {}", HELP),
        (_, Type::Array) => ("[]interface {}", HELP),
        (_, scalar) => (go_kind(scalar), HELP),
    };
    let failure = format!("accessor error: … is of the type {found}, expected int64");
    mismatch.report(findings, resource, ("status.observedGeneration", schema), &failure).help(help);
}

const HELP: &str = "declare `type: integer` with `format: int64`, and have the controller copy `metadata.generation` into it";
