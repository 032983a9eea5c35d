//! `openapi/rejected-schema`.

use crdvet_document::{Kind, Node};
use crdvet_schema::{Flavor, Keyword, OpenApi, Schema, Type};

use super::REJECTED;
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "openapi/rejected-schema",
    level: Level::Error,
    page: include_str!("rejected_schema.md"),
    check: Check::OpenApi(check),
};

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    if document.flavor() != Flavor::V3 {
        for definition in document.definitions() {
            visit(
                &mut findings.about(Subject::model(definition.name)),
                definition.name,
                definition.schema,
            );
        }
    }
}

fn visit(findings: &mut Findings<'_>, definition: &str, schema: Schema<'_>) {
    let types = types(schema);
    if let Some((keyword, text, help)) = refusal(schema, &types) {
        let mut names: Vec<_> = schema
            .ancestors()
            .filter_map(|above| above.edge().name())
            .chain([definition])
            .collect();
        names.reverse();
        let headline = format!("SchemaError({}): {text}", names.join("."));
        findings
            .add(schema.keyword_or_self(keyword), headline)
            .field_of(schema)
            .because(REJECTED)
            .help(help);
        return;
    }
    parsed_children(schema).into_iter().for_each(|child| visit(findings, definition, child));
}

/// Where the v2 model parser goes from a schema.
pub(super) fn parsed_children(schema: Schema<'_>) -> Vec<Schema<'_>> {
    match types(schema)[..] {
        _ if schema.has(Keyword::Ref) => Vec::new(),
        [] | ["object"] if schema.has(Keyword::Properties) => {
            schema.properties().map(|(_, property)| property).collect()
        }
        ["object"] => schema.additional_properties().into_iter().collect(),
        ["array"] => schema.items().into_iter().collect(),
        _ => Vec::new(),
    }
}

pub(super) fn types(schema: Schema<'_>) -> Vec<&str> {
    match schema.keyword(Keyword::Type) {
        Some(list) if list.kind() == Kind::List => list.items().filter_map(Node::as_str).collect(),
        name => name.and_then(Node::as_str).into_iter().collect(),
    }
}

/// The place, the parser's words and the repair.
pub(super) fn refusal(
    schema: Schema<'_>,
    types: &[&str],
) -> Option<(Keyword, String, &'static str)> {
    let refers = schema.text(Keyword::Ref).is_some_and(|target| !target.is_empty());
    let (keyword, text, help) = match types {
        _ if refers && schema.property_count() > 0 => (
            Keyword::Properties,
            "unallowed embedded type definition",
            "move the properties into the model that is referred to, or drop the `$ref`",
        ),
        [_, ..] if refers => (
            Keyword::Type,
            "definition reference can't have a type",
            "drop the `type` beside the `$ref`",
        ),
        [_, _, ..] => (
            Keyword::Type,
            "definitions with multiple types aren't supported",
            "name one type, or none",
        ),
        ["array"] if !schema.has(Keyword::Items) => (
            Keyword::Type,
            "array should have exactly one sub-item",
            "add `items`; `{}` takes anything",
        ),
        [name] if Type::parse(name).is_none() => {
            let text = format!("Unknown primitive type: \"{name}\"");
            return Some((
                Keyword::Type,
                text,
                "use object, array, string, number, integer or boolean",
            ));
        }
        _ => return None,
    };
    Some((keyword, text.to_owned(), help))
}
