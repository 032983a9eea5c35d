//! Follows a path through a schema, as the server would through an object.

use crdvet_schema::{ColumnStep, Edge, Keyword, Schema, Type};

use crate::words::closest;

/// Where a path leads.
pub(crate) enum PathEnd {
    Declared(Type),
    /// The schema does not say: a free-form part, int-or-string, or a wildcard.
    Unknown,
    /// The text says which step fails.
    Nowhere(String),
}

const OBJECT_META: &[(&str, Type)] = &[
    ("name", Type::String),
    ("generateName", Type::String),
    ("namespace", Type::String),
    ("uid", Type::String),
    ("resourceVersion", Type::String),
    ("generation", Type::Integer),
    ("creationTimestamp", Type::String),
    ("deletionTimestamp", Type::String),
    ("deletionGracePeriodSeconds", Type::Integer),
    ("labels", Type::Object),
    ("annotations", Type::Object),
    ("ownerReferences", Type::Array),
    ("finalizers", Type::Array),
    ("managedFields", Type::Array),
];

pub(crate) fn follow(mut schema: Schema<'_>, steps: &[ColumnStep]) -> PathEnd {
    for (index, step) in steps.iter().enumerate() {
        let is_resource = schema.edge() == Edge::Root || schema.flag(Keyword::EmbeddedResource);
        let next = match step {
            ColumnStep::Anything => return PathEnd::Unknown,
            ColumnStep::Field(name) if is_resource && name == "metadata" => {
                return in_metadata(&steps[index + 1..]);
            }
            ColumnStep::Field(name) if is_resource && (name == "apiVersion" || name == "kind") => {
                return PathEnd::Declared(Type::String);
            }
            ColumnStep::Field(name) => {
                schema.property(name).or_else(|| schema.additional_properties())
            }
            ColumnStep::Items => schema.items(),
            ColumnStep::Filter(tested) => {
                match schema.items().map(|item| (item, follow(item, tested))) {
                    Some((_, PathEnd::Nowhere(cause))) => return PathEnd::Nowhere(cause),
                    item => item.map(|(item, _)| item),
                }
            }
        };
        schema = match next {
            Some(next) => next,
            None if is_open(schema, step) => return PathEnd::Unknown,
            None => return PathEnd::Nowhere(dead_end(schema, step)),
        };
    }
    schema.declared_type().map_or(PathEnd::Unknown, PathEnd::Declared)
}

/// Whether an object may hold something at this step that the schema does not declare.
fn is_open(schema: Schema<'_>, step: &ColumnStep) -> bool {
    let fits = match (schema.declared_type(), step) {
        (None, _) => return !schema.is_int_or_string(),
        (Some(declared), ColumnStep::Field(_)) => declared == Type::Object,
        (Some(declared), _) => declared == Type::Array,
    };
    fits && (schema.keeps_unknown_fields() || schema.flag(Keyword::AdditionalProperties))
}

fn dead_end(schema: Schema<'_>, step: &ColumnStep) -> String {
    let place = match schema.field_path() {
        path if path.is_empty() => "the object".to_owned(),
        path => format!("`{path}`"),
    };
    match (step, schema.declared_type()) {
        (ColumnStep::Field(_), Some(Type::Array)) => {
            format!("{place} is a list, and needs an index or a filter")
        }
        (ColumnStep::Field(name), _) => {
            no_field(&place, name, schema.properties().map(|(name, _)| name))
        }
        _ => format!("{place} is no list"),
    }
}

fn in_metadata(steps: &[ColumnStep]) -> PathEnd {
    let Some((ColumnStep::Field(name), rest)) = steps.split_first() else {
        return PathEnd::Unknown;
    };
    match (OBJECT_META.iter().find(|(known, _)| known == name), rest) {
        (None, _) => PathEnd::Nowhere(no_field(
            "`metadata`",
            name,
            OBJECT_META.iter().map(|(name, _)| *name),
        )),
        (Some((_, declared)), []) => PathEnd::Declared(*declared),
        (Some((_, Type::Object)), [ColumnStep::Field(_)]) => PathEnd::Declared(Type::String),
        (Some((_, Type::Object)), [ColumnStep::Field(_), ColumnStep::Field(_), ..]) => {
            PathEnd::Nowhere(
                "a dot inside the name of a label or an annotation needs a backslash".to_owned(),
            )
        }
        _ => PathEnd::Unknown,
    }
}

pub(super) fn no_field<'a>(
    place: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> String {
    match closest(name, known) {
        Some(near) => format!("{place} has no field `{name}` (did you mean `{near}`?)"),
        None => format!("{place} has no field `{name}`"),
    }
}
