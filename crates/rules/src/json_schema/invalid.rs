//! `json-schema/invalid`.

use crdvet_document::{Kind, Node};
use crdvet_golang::regexp::Pattern;
use crdvet_schema::JsonSchema;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;

use super::{SKIPPED, each_schema, follow};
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
    let declared = root.get("$schema").and_then(|url| url.as_str()).unwrap_or_default();
    // With no `$schema`, kubeconform takes a schema for draft 4.
    let (draft, validator) = match declared {
        url if url.contains("draft-06") => ("6", jsonschema::draft6::meta::validator()),
        url if url.contains("draft-07") => ("7", jsonschema::draft7::meta::validator()),
        url if url.contains("2019-09") => ("2019-09", jsonschema::draft201909::meta::validator()),
        url if url.contains("2020-12") || url.contains("json-schema.org/schema") => {
            ("2020-12", jsonschema::draft202012::meta::validator())
        }
        _ => ("4", jsonschema::draft4::meta::validator()),
    };
    let value = root.to_value();
    if !validator.is_valid(&value) {
        for error in validator.iter_errors(&value) {
            each_cause(&error, &mut |cause| report(findings, root, cause, draft));
        }
    }
    each_schema(root, &mut |schema| check_pattern(findings, schema, document.is_resource()));
}

/// A meta-schema offers alternatives, such as "a boolean or a schema". The one that got furthest is the one meant.
fn each_cause(error: &ValidationError<'_>, visit: &mut impl FnMut(&ValidationError<'_>)) {
    let depth = |error: &ValidationError<'_>| error.instance_path().as_str().len();
    let deepest = |branch: &&Vec<ValidationError<'_>>| branch.iter().map(depth).max();
    let meant = match error.kind() {
        ValidationErrorKind::AnyOf { context } => context.iter().max_by_key(deepest),
        _ => None,
    };
    match meant.filter(|branch| deepest(branch) > Some(depth(error))) {
        Some(branch) => branch.iter().for_each(|inner| each_cause(inner, visit)),
        // Patterns are judged as Go reads them, since that is what loads the schema.
        None if matches!(error.kind(), ValidationErrorKind::Format { format } if format == "regex") =>
            {}
        None => visit(error),
    }
}

fn report(findings: &mut Findings<'_>, root: Node<'_>, error: &ValidationError<'_>, draft: &str) {
    let node = follow(root, error.instance_path().as_str()).unwrap_or_else(|nearest| nearest);
    let key = node.key().and_then(|key| key.name()).unwrap_or("this item");
    let is_property =
        node.parent().and_then(|map| map.key()).and_then(|key| key.name()) == Some("properties");
    let help = match (key, node.kind()) {
        ("additionalProperties", Kind::Bool) if is_property => {
            "a converter took a field called `properties` for the keyword: remove this entry, or make the schema with `crdvet export`".to_owned()
        }
        ("exclusiveMinimum" | "exclusiveMaximum", _) => {
            "in draft 4 this is a boolean beside the bound, and from draft 6 the bound itself: match it to `$schema`".to_owned()
        }
        _ => format!("correct it by the rules of draft {draft}, or name another draft in `$schema`"),
    };
    let cause = shortened(&error.masked_with(format!("`{key}`")).to_string(), 200);
    let field = schema_field(node.path().steps());
    locate(findings, node, format!("not valid JSON Schema draft {draft}: {cause}"))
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
