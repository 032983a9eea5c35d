//! What the rules on how a file is written have in common: naming a place, and what a place is for.

use crdvet_document::{FieldPath, Node, Step};
use crdvet_schema::{DocumentKind, Manifest};

use crate::{Draft, Findings, Role, Subject};

/// Adds a finding, and names it by what the node's document is, in terms that outlive line numbers.
pub(crate) fn locate<'f>(
    findings: &'f mut Findings<'_>,
    node: Node<'_>,
    headline: String,
) -> Draft<'f> {
    let (document, path) = (node.document(), node.path());
    let manifest = Manifest::new(document);
    let tail =
        |from: usize| path.steps()[from..].iter().cloned().collect::<FieldPath>().to_string();
    let names: Vec<_> = path.steps().iter().map(step_name).collect();
    let finding = findings.add(node, headline);
    match (DocumentKind::of(document), &names[..]) {
        (DocumentKind::Crd, ["spec", "versions", _, _, ..]) => {
            let version = document.nearest(&path.steps()[..3].iter().cloned().collect());
            let field = match names[3..] {
                ["schema", "openAPIV3Schema", ..] => schema_field(&path.steps()[5..]),
                _ => tail(3),
            };
            finding
                .subject(Subject::crd(manifest.name()))
                .api_version(version.get("name").and_then(|name| name.as_str()))
                .field(field)
        }
        (DocumentKind::Crd, _) => finding.subject(Subject::crd(manifest.name())).field(tail(0)),
        (DocumentKind::Manifest, _) => {
            finding.subject(Subject::of_manifest(manifest)).field(tail(0))
        }
        (DocumentKind::OpenApi, ["definitions", definition, ..]) => {
            finding.subject(Subject::model(*definition)).field(schema_field(&path.steps()[2..]))
        }
        (DocumentKind::OpenApi, ["components", "schemas", definition, ..]) => {
            finding.subject(Subject::model(*definition)).field(schema_field(&path.steps()[3..]))
        }
        _ => finding.field(tail(0)),
    }
}

/// Empty for an index.
pub(crate) fn step_name(step: &Step) -> &str {
    match step {
        Step::Field(name) => name,
        Step::Index(_) => "",
    }
}

/// The field that a path inside a schema leads to, as `Schema::field_path` spells it.
pub(crate) fn schema_field(mut steps: &[Step]) -> String {
    let mut field = String::new();
    loop {
        let dot = if field.is_empty() { "" } else { "." };
        let (part, rest) = match steps {
            [keyword, Step::Field(property), rest @ ..] if step_name(keyword) == "properties" => {
                (format!("{dot}{property}"), rest)
            }
            [keyword, rest @ ..] if step_name(keyword) == "items" => ("[*]".to_owned(), rest),
            [keyword, rest @ ..] if step_name(keyword) == "additionalProperties" => {
                (format!("{dot}*"), rest)
            }
            _ => return field,
        };
        field += &part;
        steps = rest;
    }
}

/// The key that a scalar stands under, by itself or as an item of a list.
pub(super) fn key_above(node: Node<'_>) -> Option<Node<'_>> {
    node.key().or_else(|| node.parent()?.key())
}

/// Whether a node is part of the values that Helm hands to a chart's templates.
pub(crate) fn is_helm_value(node: Node<'_>, role: Role) -> bool {
    if role == Role::ChartValues {
        return true;
    }
    let document = node.document();
    let path = node.path();
    let names: Vec<_> = path.steps().iter().map(step_name).collect();
    DocumentKind::of(document) == DocumentKind::Manifest
        && match names[..] {
            // A list here is a selector's or an enum's `values`, not Helm's.
            ["spec", "values" | "helmValues", first, ..] => !first.is_empty(),
            ["spec", "forProvider", "values", ..] => true,
            _ => names.windows(2).any(|pair| pair == ["helm", "valuesObject"]),
        }
}
