//! `openapi/required-name`.

use crdvet_schema::{Keyword, OpenApi};

use super::generated::published;
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "openapi/required-name",
    level: Level::Warning,
    page: include_str!("required_name.md"),
    check: Check::OpenApi(check),
};

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    for definition in published(document) {
        let closed = definition.schema.descendants().filter(|schema| {
            schema.property_count() > 0
                && !schema.in_junctor()
                && !schema.keeps_unknown_fields()
                && !schema.has(Keyword::AdditionalProperties)
                && !schema.has(Keyword::AllOf)
        });
        for schema in closed {
            for node in schema.list(Keyword::Required) {
                let Some(name) = node.as_str().filter(|name| schema.property(name).is_none())
                else {
                    continue;
                };
                let field = [schema.field_path(), name.to_owned()].join(".");
                findings
                    .add(node, format!("`{name}` is required, but is no property"))
                    .subject(Subject::model(definition.name))
                    .field(field.trim_start_matches('.'))
                    .because("server-side apply refuses an object that has it, and a client that validates by the document refuses one that lacks it")
                    .help("declare it under `properties`, or take it out of `required`");
            }
        }
    }
}
