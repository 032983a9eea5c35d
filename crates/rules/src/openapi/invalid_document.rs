//! `openapi/invalid-document`.

use crdvet_document::{Kind, Node};
use crdvet_schema::{Edge, Flavor, OpenApi, Schema, UNREADABLE, items};
use serde::de::DeserializeOwned;

use super::{METHODS, REJECTED};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "openapi/invalid-document",
    level: Level::Error,
    page: include_str!("invalid_document.md"),
    check: Check::OpenApi(check),
};

/// The keys of a schema in Swagger 2, beside those that start with `x-`.
const SWAGGER_KEYWORDS: &[&str] = &[
    "$ref",
    "additionalProperties",
    "allOf",
    "default",
    "description",
    "discriminator",
    "enum",
    "example",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "externalDocs",
    "format",
    "items",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "pattern",
    "properties",
    "readOnly",
    "required",
    "title",
    "type",
    "uniqueItems",
    "xml",
];

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    let root = document.node();
    for name in ["info", "paths"] {
        let is_needed = document.flavor() == Flavor::V2 || is_v3_0(root);
        if is_needed && root.get(name).is_none_or(Node::is_null) {
            let effect = if document.flavor() == Flavor::V2 { REJECTED } else { UNTYPED };
            findings
                .add(root, format!("the document has no `{name}`"))
                .field(name)
                .because(effect)
                .help(format!("add `{name}`"));
        }
    }
    if document.flavor() != Flavor::V3 {
        for definition in document.definitions() {
            foreign_keywords(
                &mut findings.about(Subject::model(definition.name)),
                definition.schema,
            );
        }
    } else if is_v3_0(root) {
        typed(findings, document);
    }
}

/// Kubernetes publishes 3.0, and the typed model knows no other.
fn is_v3_0(root: Node<'_>) -> bool {
    root.get("openapi").is_some_and(|version| version.str_or_spelling().starts_with("3.0"))
}

fn foreign_keywords(findings: &mut Findings<'_>, schema: Schema<'_>) {
    let is_foreign = |name: &str| !name.starts_with("x-") && !SWAGGER_KEYWORDS.contains(&name);
    let foreign: Vec<_> =
        schema.node().entries().filter(|member| is_foreign(member.name)).collect();
    if let Some(first) = foreign.first() {
        let names: Vec<_> = foreign.iter().map(|member| member.name).collect();
        findings
            .add(first.key, format!("a schema in Swagger 2 cannot have {}", words::listed(&names)))
            .field_of(schema)
            .because(format!("the conversion to protobuf, the form that kubectl asks for, fails with `has invalid property: {}`; {REJECTED}", first.name))
            .help("publish it in v3 only; in Go, `EmbedOpenAPIDefinitionIntoV2Extension` gives v2 a schema of its own");
    }
    for member in schema.node().entries() {
        if let Some(wanted) = wanted_instead(member.name, member.value) {
            findings
                .add(member.value, format!("`{}` must be {wanted}", member.name))
                .field_of(schema)
                .because(format!(
                    "the conversion to protobuf, the form that kubectl asks for, fails; {REJECTED}"
                ))
                .help(match member.name {
                    "required" => {
                        "list the names of the required fields in the object that holds them"
                    }
                    _ => "give the keyword the type that Swagger 2 asks for",
                });
        }
    }
    let in_swagger =
        |child: &Schema<'_>| !matches!(child.edge(), Edge::Not | Edge::AnyOf(_) | Edge::OneOf(_));
    schema.children().filter(in_swagger).for_each(|child| foreign_keywords(findings, child));
}

/// What a keyword must be, if it is not. Upstream: gnostic-models' `openapiv2/OpenAPIv2.go` (`NewSchema`).
fn wanted_instead(keyword: &str, value: Node<'_>) -> Option<&'static str> {
    let kind = value.kind();
    let (fits, wanted) = match keyword {
        // What Go computes has no value here.
        _ if value.get(UNREADABLE).is_some() => return None,
        "$ref" | "format" | "title" | "description" | "pattern" | "discriminator" => {
            (matches!(kind, Kind::String | Kind::Int | Kind::Null), "a string")
        }
        "multipleOf" | "maximum" | "minimum" => {
            (matches!(kind, Kind::Int | Kind::Float), "a number")
        }
        "maxLength" | "minLength" | "maxItems" | "minItems" | "maxProperties" | "minProperties" => {
            (kind == Kind::Int, "an integer")
        }
        "exclusiveMaximum" | "exclusiveMinimum" | "uniqueItems" | "readOnly" => {
            (kind == Kind::Bool, "`true` or `false`")
        }
        "required" => (kind == Kind::List, "a list of names"),
        "type" => (kind != Kind::Map, "a name"),
        _ => return None,
    };
    (!fits).then_some(wanted)
}

const UNTYPED: &str = "clients and generators that read the document into types refuse it";

/// Reads the document into the types of `openapiv3` part by part, since their errors have no place.
fn typed(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    for definition in document.definitions() {
        if let Some((schema, cause)) = deepest_mismatch(definition.schema) {
            report(
                &mut findings.about(Subject::model(definition.name)),
                schema.node(),
                "schema",
                &cause,
            );
        }
    }
    let root = document.node();
    if let Some((info, cause)) =
        root.get("info").and_then(|info| Some((info, mismatch::<openapiv3::Info>(info)?)))
    {
        report(findings, info, "info object", &cause);
    }
    let maps = [root.get("paths"), root.get("components"), document.definitions_node()];
    for map in
        maps.into_iter().flatten().filter(|map| !matches!(map.kind(), Kind::Map | Kind::Null))
    {
        report(findings, map, "map", "expected keys and values");
    }
    let Some(paths) = root.get("paths") else { return };
    for path in paths.entries().filter(|path| !path.name.starts_with("x-")) {
        if let Some(cause) = mismatch::<openapiv3::PathItem>(path.value) {
            let (place, what, cause) =
                part_at_fault(path.value).unwrap_or((path.value, "path item", cause));
            report(
                &mut findings.about(Subject::ApiPath(path.name.to_owned())),
                place,
                what,
                &cause,
            );
        }
    }
}

fn deepest_mismatch(schema: Schema<'_>) -> Option<(Schema<'_>, String)> {
    let cause = mismatch::<openapiv3::Schema>(schema.node())?;
    schema.children().find_map(deepest_mismatch).or(Some((schema, cause)))
}

/// The smallest part of a path item that does not fit its type, what that part is, and why.
fn part_at_fault(path: Node<'_>) -> Option<(Node<'_>, &'static str, String)> {
    let operations: Vec<_> = METHODS.iter().filter_map(|method| path.get(method)).collect();
    for holder in operations.iter().chain([&path]) {
        for parameter in items(*holder, &["parameters"]) {
            if let Some(cause) = mismatch::<openapiv3::Parameter>(parameter) {
                return Some((parameter, "parameter", cause));
            }
        }
    }
    for responses in operations.iter().filter_map(|operation| operation.get("responses")) {
        for response in responses.entries() {
            if let Some(cause) = mismatch::<openapiv3::Response>(response.value) {
                return Some((response.value, "response", cause));
            }
        }
    }
    operations.into_iter().find_map(|operation| {
        Some((operation, "operation", mismatch::<openapiv3::Operation>(operation)?))
    })
}

fn mismatch<T: DeserializeOwned>(node: Node<'_>) -> Option<String> {
    if node.get("$ref").is_some_and(|target| target.kind() == Kind::String) {
        return None;
    }
    serde_json::from_value::<T>(node.to_value()).err().map(|error| error.to_string())
}

fn report(findings: &mut Findings<'_>, place: Node<'_>, what: &str, cause: &str) {
    // Kubernetes' own reader takes an absent member for an empty one.
    let is_absence = cause.starts_with("missing field") || cause.starts_with("no variant of enum");
    findings
        .add(place, format!("not an OpenAPI 3.0 {what}: {}", words::shortened(cause, 200)))
        .field(place.path().to_string())
        .level(if is_absence { Level::Warning } else { Level::Error })
        .because(UNTYPED)
        .help("give each member the type that OpenAPI 3.0 asks for");
}
