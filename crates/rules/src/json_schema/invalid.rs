//! `json-schema/invalid`.

use crdvet_document::{Kind, Node};
use crdvet_golang::regexp::Pattern;
use crdvet_schema::JsonSchema;

use super::meta::{MetaFault, SchemaDraft};
use super::{SKIPPED, each_schema};
use crate::hooks::Check;
use crate::words::shortened;
use crate::yaml::{locate, schema_field};
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "json-schema/invalid",
    level: Level::Error,
    page: include_str!("invalid.md"),
    check: Check::JsonSchema(check),
};

fn check(findings: &mut Findings<'_>, document: &JsonSchema<'_>) {
    let root = document.schema().node();
    let draft = SchemaDraft::of(root);
    for fault in draft.faults(root) {
        report(findings, fault, draft);
    }
    each_schema(root, &mut |schema| check_pattern(findings, schema, document.is_resource()));
}

fn report(
    findings: &mut Findings<'_>,
    MetaFault { node, demand }: MetaFault<'_>,
    draft: SchemaDraft,
) {
    let key = node.key().and_then(|key| key.name());
    let is_property =
        node.parent().and_then(|map| map.key()).and_then(|key| key.name()) == Some("properties");
    let help = match (key.unwrap_or_default(), node.kind()) {
        ("additionalProperties", Kind::Bool) if is_property => {
            "a converter took a field called `properties` for the keyword: remove this entry, or make the schema with `crdvet export`".to_owned()
        }
        ("exclusiveMinimum" | "exclusiveMaximum", _) => {
            "in draft 4 this is a boolean beside the bound, and from draft 6 the bound itself: match it to `$schema`".to_owned()
        }
        _ => format!("correct it by the rules of draft {draft}, or name another draft in `$schema`"),
    };
    let name = match key {
        Some(key) => format!("`{}`", shortened(key, 200)),
        None if node.parent().is_some() => "this item".to_owned(),
        None => "the schema".to_owned(),
    };
    let field = schema_field(node.path().steps());
    locate(findings, node, format!("not valid JSON Schema draft {draft}: {name} {demand}"))
        .field(field)
        .because(SKIPPED)
        .help(help);
}

/// Editors read patterns as JavaScript does, so this matters only for a schema that kubeconform would load.
fn check_pattern(findings: &mut Findings<'_>, schema: Node<'_>, is_resource: bool) {
    let Some(node) = schema.get("pattern").filter(|_| is_resource) else { return };
    if let Some(Err(error)) = node.as_str().map(Pattern::new) {
        locate(
            findings,
            node,
            format!("Go refuses this pattern: {}", shortened(&error.to_string(), 200)),
        )
        .field(schema_field(node.path().steps()))
        .because(SKIPPED)
        .help("write it in RE2's syntax, which has no look-around and no back-references");
    }
}
