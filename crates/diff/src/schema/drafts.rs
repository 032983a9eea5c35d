//! The keywords of JSON Schema that OpenAPI lacks, or spells otherwise.

use std::collections::BTreeSet;

use crdvet_document::Node;
use crdvet_schema::{Keyword, Schema};

use super::values::all_enum_values;
use super::{ALREADY_MET, SchemaPair, Walk};
use crate::change::{Hurts, Topic};
use crate::unclaimed;

/// Keys that the comparison of JSON Schemas has an answer for, beside those of OpenAPI.
pub(super) const CLAIMED: [&str; 12] = [
    "$comment",
    "$defs",
    "$id",
    "$schema",
    "const",
    "definitions",
    "deprecated",
    "examples",
    "id",
    "markdownDescription",
    "readOnly",
    "uniqueItems",
];

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];

impl<'a> Walk<'_, 'a> {
    /// Returns whether the types have nothing in common.
    pub(super) fn changes_type_list(&mut self, schemas: SchemaPair<'a>) -> bool {
        let types = schemas.map(types_of);
        if !types.differs() {
            return false;
        }
        let names = types.clone().map(|types| match types.len() {
            0 => "none".to_owned(),
            count if count == TYPES.len() => "any".to_owned(),
            _ => types
                .iter()
                .copied()
                .filter(|name| *name != "integer" || !types.contains("number"))
                .collect::<Vec<_>>()
                .join(" or "),
        });
        let summary =
            format!("the type of {} changes from {} to {}", self.log.here(), names.old, names.new);
        let places = schemas.places(Keyword::Type);
        if types.old.is_subset(&types.new) {
            self.log.compatible(Topic::Loosened, places, summary);
        } else if all_enum_values(schemas.old, |value| types.new.contains(type_of(value))) {
            self.log.compatible(Topic::Loosened, places, summary + ALREADY_MET);
        } else {
            self.log.breaking(Topic::TypeChanged, places, summary).hurts = Hurts::WRITERS;
        }
        types.old.is_disjoint(&types.new)
    }

    pub(super) fn draft_keywords(&mut self, schemas: SchemaPair<'a>) {
        let (nodes, here) = (schemas.nodes(), self.log.here());
        for name in [
            "$comment",
            "$id",
            "$schema",
            "deprecated",
            "examples",
            "id",
            "markdownDescription",
            "readOnly",
        ] {
            let values = nodes.get(name);
            if !unclaimed::same_text(values) {
                self.log.reworded(
                    values,
                    nodes,
                    format!("`{name}` of {here} {}", super::verb(values)),
                );
            }
        }
        let constants = nodes.map(|node| node.get("const"));
        if !constants.same_value() {
            let summary = format!("`const` of {here} {}", constants.describe());
            match constants.new {
                Some(only) if !all_enum_values(schemas.old, |value| value.same_value(only)) => {
                    self.log.breaking(Topic::EnumNarrowed, constants.or(nodes), summary);
                }
                _ => self.log.compatible(Topic::Loosened, constants.or(nodes), summary),
            }
        }
        let unique = schemas.flags(Keyword::UniqueItems);
        let places = schemas.places(Keyword::UniqueItems);
        match (unique.old, unique.new) {
            (false, true) => {
                _ = self.log.breaking(
                    Topic::BoundTightened,
                    places,
                    format!("{here} may no longer hold duplicates"),
                )
            }
            (true, false) => self.log.compatible(
                Topic::Loosened,
                places,
                format!("{here} may now hold duplicates"),
            ),
            _ => {}
        }
    }
}

fn types_of(schema: Schema<'_>) -> BTreeSet<&str> {
    let mut types: BTreeSet<_> = match schema.keyword(Keyword::Type) {
        _ if schema.node().as_bool() == Some(false) => BTreeSet::new(),
        Some(written) => written.items().chain([written]).filter_map(Node::as_str).collect(),
        None if schema.is_int_or_string() => ["integer", "string"].into(),
        None => TYPES.into(),
    };
    if types.contains("number") {
        types.insert("integer");
    }
    types
}

fn type_of(value: Node<'_>) -> &'static str {
    use crdvet_document::Kind;
    match value.kind() {
        Kind::Null => "null",
        Kind::Bool => "boolean",
        Kind::Int => "integer",
        Kind::Float => "number",
        Kind::String => "string",
        Kind::List => "array",
        Kind::Map => "object",
    }
}
