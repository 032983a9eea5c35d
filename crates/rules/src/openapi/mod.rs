//! Whether Kubernetes' clients can read an aggregated server's OpenAPI, served or generated.

mod apply_schema;
mod dangling_ref;
mod duplicate_gvk;
mod generated;
mod invalid_document;
mod missing_group;
mod missing_gvk;
mod missing_model;
mod missing_v3_config;
mod model_name;
mod no_definitions;
mod rejected_schema;
mod required_name;
mod stale_keywords;
mod stale_model;
mod stale_names;
mod unmergeable_list;

use crdvet_document::Node;
use crdvet_schema::OpenApi;

pub(crate) use stale_model::level_in_audit;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &apply_schema::RULE,
    &dangling_ref::RULE,
    &duplicate_gvk::RULE,
    &invalid_document::RULE,
    &missing_group::RULE,
    &missing_gvk::RULE,
    &missing_model::RULE,
    &missing_v3_config::RULE,
    &model_name::RULE,
    &no_definitions::RULE,
    &rejected_schema::RULE,
    &required_name::RULE,
    &stale_model::RULE,
    &unmergeable_list::RULE,
];

pub(crate) use generated::{is_library, suggests_group};

const KIND_EXTENSION: &str = "x-kubernetes-group-version-kind";
const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// What follows when the v2 document cannot be parsed.
const REJECTED: &str = "clients reject the cluster's whole `/openapi/v2`, which stops Argo CD's \
    syncs, and kubectl and Helm on a `List` or a kind that is not installed yet";

/// The repair for a Go type that is published under its import path.
const NAME_THE_MODELS: &str = "add `// +k8s:openapi-model-package` to doc.go, and run openapi-gen with `--output-model-name-file`";

fn operations<'t>(document: &OpenApi<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
    let paths = document.node().get("paths").into_iter().flat_map(Node::entries);
    let members = paths.flat_map(|path| path.value.entries());
    members.filter(|member| METHODS.contains(&member.name)).map(|member| member.value)
}

/// Every `$ref` at or below a node that is not itself a schema's data.
pub(crate) fn references<'t>(node: Node<'t>, found: &mut Vec<Node<'t>>) {
    node.items().for_each(|item| references(item, found));
    let holds_names = node
        .key()
        .and_then(Node::name)
        .is_some_and(|key| matches!(key, "properties" | "responses"));
    for member in node.entries() {
        match member.name {
            _ if holds_names => references(member.value, found),
            "$ref" if member.value.as_str().is_some() => found.push(member.value),
            "default" | "enum" | "example" | "examples" => {}
            name if name.starts_with("x-") => {}
            _ => references(member.value, found),
        }
    }
}
