//! Decides what a document is, from its content alone.

use crdvet_document::{Kind, Node};

use crate::lookup::text;
use crate::{Crd, JsonSchema, Manifest, OpenApi, Type};

/// What a document is. Deciding this reads only its top level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentKind {
    Crd,
    OpenApi,
    JsonSchema,
    Manifest,
    /// A Helm chart's `Chart.yaml`.
    Chart,
    /// Test cases in the format of openshift/api.
    Suite,
    /// A blob of one of OLM's file-based catalogs, or a template of one.
    Catalog,
    Other,
}

impl DocumentKind {
    pub fn of(node: Node<'_>) -> Self {
        let is = |key, kind| node.get(key).is_some_and(|value| value.kind() == kind);
        let has = |key| node.get(key).is_some();
        let (api_version, kind) = (text(node, &["apiVersion"]), text(node, &["kind"]));
        let in_crd_group =
            api_version.is_empty() || api_version.starts_with("apiextensions.k8s.io/");
        let is_version = |key| node.get(key).is_some_and(|value| is_version_number(value));
        if kind == "CustomResourceDefinition" && in_crd_group {
            Self::Crd
        } else if is_version("swagger") || is_version("openapi") {
            Self::OpenApi
        } else if kind.is_empty() && is_suite(node) {
            Self::Suite
        } else if !kind.is_empty() && (!api_version.is_empty() || is("metadata", Kind::Map)) {
            Self::Manifest
        } else if matches!(api_version, "v1" | "v2") && has("name") && has("version") {
            Self::Chart
        } else if !api_version.is_empty() && (is("metadata", Kind::Map) || is("items", Kind::List))
        {
            // A manifest that lacks `kind`, such as a truncated list.
            Self::Manifest
        } else if ["schema", "Schema"].iter().any(|key| text(node, &[key]).starts_with("olm.")) {
            Self::Catalog
        } else if is_json_schema(node) {
            Self::JsonSchema
        } else {
            Self::Other
        }
    }
}

/// Tells `openapi: 3.0.0` from a setting such as `swagger: true` in a file of values.
fn is_version_number(value: Node<'_>) -> bool {
    let spelling = value.str_or_spelling();
    spelling.starts_with("2.") || spelling.starts_with("3.")
}

/// Two of the three signs (a CRD's name, `tests`, a table) are enough, so a typo in the third gets
/// reported.
fn is_suite(node: Node<'_>) -> bool {
    let has = |node: Node<'_>, keys: [&str; 2]| keys.iter().any(|key| node.get(key).is_some());
    let has_table = |node: Node<'_>| has(node, ["onCreate", "onUpdate"]);
    let names_crd = has(node, ["crd", "crdName"]);
    match node.get("tests") {
        Some(tests) => names_crd || has_table(tests),
        None => names_crd && (has_table(node) || node.entries().any(|key| has_table(key.value))),
    }
}

fn is_json_schema(node: Node<'_>) -> bool {
    if text(node, &["$schema"]).contains("json-schema.org/") {
        return true;
    }
    let is_object = Type::parse(text(node, &["type"])) == Some(Type::Object);
    let preserves = node.get("x-kubernetes-preserve-unknown-fields").is_some();
    let declares = |name| node.at(&["properties", name]).is_some_and(|p| p.kind() == Kind::Map);
    let has_properties = node.get("properties").is_some_and(|p| p.kind() == Kind::Map);
    (is_object && (preserves || has_properties)) || declares("spec") || declares("apiVersion")
}

/// A document with its model built.
pub enum Document<'t> {
    Crd(Crd<'t>),
    OpenApi(OpenApi<'t>),
    JsonSchema(JsonSchema<'t>),
    Manifest(Manifest<'t>),
    Chart(Node<'t>),
    Suite(Node<'t>),
    Catalog(Node<'t>),
    Other(Node<'t>),
}

impl<'t> Document<'t> {
    pub fn new(node: Node<'t>) -> Self {
        match DocumentKind::of(node) {
            DocumentKind::Crd => Self::Crd(Crd::new(node)),
            DocumentKind::OpenApi => Self::OpenApi(OpenApi::new(node)),
            DocumentKind::JsonSchema => Self::JsonSchema(JsonSchema::new(node)),
            DocumentKind::Manifest => Self::Manifest(Manifest::new(node)),
            DocumentKind::Chart => Self::Chart(node),
            DocumentKind::Suite => Self::Suite(node),
            DocumentKind::Catalog => Self::Catalog(node),
            DocumentKind::Other => Self::Other(node),
        }
    }
}
