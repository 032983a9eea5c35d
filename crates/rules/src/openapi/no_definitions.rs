//! `openapi/no-definitions`.

use crdvet_schema::{Flavor, OpenApi};

use super::{KIND_EXTENSION, operations};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "openapi/no-definitions",
    level: Level::Error,
    page: include_str!("no_definitions.md"),
    check: Check::OpenApi(check),
};

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    // A server publishes v3 documents without models for `/logs` and `/.well-known`.
    let needs_none = document.flavor() == Flavor::V3
        && operations(document).next().is_some()
        && operations(document).all(|operation| operation.get(KIND_EXTENSION).is_none());
    if document.definitions().len() > 0 || needs_none {
        return;
    }
    let (effect, help) = match document.flavor() {
        Flavor::Go => (
            "the server stops at start-up, on the first model that it asks for",
            "mark the API packages with `// +k8s:openapi-gen=true`, check openapi-gen's inputs, and regenerate",
        ),
        _ => (
            "clients find no schema for any kind, and no other rule has anything to check",
            "see that the server sets `OpenAPIConfig` and `OpenAPIV3Config`, and that this is the right document",
        ),
    };
    let place = document.definitions_node().unwrap_or(document.node());
    findings.add(place, "the document defines no model").because(effect).help(help);
}
