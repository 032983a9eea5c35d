//! `path/required-name`.

use crdvet_schema::{ColumnStep, Crd, Edge, Keyword, Keywords, Schema, Type};

use super::lookup::{PathEnd, follow};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "path/required-name",
    level: Level::Error,
    page: include_str!("required_name.md"),
    check: Check::Field(Keywords::of(&[Keyword::Required]), check),
};

fn check(findings: &mut Findings<'_>, schema: Schema<'_>) {
    for node in schema.list(Keyword::Required) {
        let Some(name) = node.as_str() else { continue };
        if !schema.in_junctor() && schema.property(name).is_some() {
            continue;
        }
        let Some(object) = constrained(schema).filter(|_| Crd::prunes_at(node.document())) else {
            return;
        };
        let PathEnd::Nowhere(cause) = follow(object, &[ColumnStep::Field(name.to_owned())]) else {
            continue;
        };
        // Only an object has required fields.
        if object.declared_type() != Some(Type::Object) {
            continue;
        }
        let is_one_way =
            schema.ancestors().any(|above| matches!(above.edge(), Edge::AnyOf(_) | Edge::OneOf(_)));
        let (level, because) = match is_one_way {
            true => (
                Level::Warning,
                "the server prunes the field before it validates, so this alternative never holds",
            ),
            false => (
                Level::Error,
                "the server prunes the field before it validates, so it refuses every object that sets the parent",
            ),
        };
        let field = [object.field_path(), name.to_owned()].join(".");
        findings
            .add(node, format!("`{name}` is required, but {cause}"))
            .field(field.trim_start_matches('.'))
            .level(level)
            .because(because)
            .help("declare it under `properties`, or take it out of `required`");
    }
}

/// The declared schema that a branch of a junctor speaks of. `None` below `not`, where a miss does no harm.
fn constrained(schema: Schema<'_>) -> Option<Schema<'_>> {
    if !schema.in_junctor() {
        return Some(schema);
    }
    let parent = constrained(schema.parent()?)?;
    match schema.edge() {
        Edge::Property(name) => parent.property(name),
        Edge::Items => parent.items(),
        Edge::AllOf(_) | Edge::AnyOf(_) | Edge::OneOf(_) => Some(parent),
        _ => None,
    }
}
