//! `status/observed-generation`.

use crdvet_schema::{Keyword, Type};

use super::shape::is_crd;
use crate::facts::ResourceSchema;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "status/observed-generation",
    level: Level::Note,
    page: include_str!("observed_generation.md"),
    check: Check::Resource(check),
};

fn check(findings: &mut Findings<'_>, resource: ResourceSchema<'_>) {
    let Some(status) = resource.schema.property("status").filter(|_| is_crd(resource)) else {
        return;
    };
    let finding = match status.property("observedGeneration") {
        None if status.property_count() > 0 && !status.preserves_unknown_fields() => findings
            .add(status.node(), "`status` has no `observedGeneration`")
            .because("after an update, kstatus cannot tell the old status from the new, and reports success too early"),
        Some(field) if field.declared_type() == Some(Type::Integer) && field.text(Keyword::Format) != Some("int64") => findings
            .add(field.keyword_or_self(Keyword::Format), "`status.observedGeneration` is not an int64")
            .because("`metadata.generation` is an int64, and generated clients may give this copy a narrower type"),
        _ => return,
    };
    finding
        .field("status.observedGeneration")
        .help("declare it as `type: integer` with `format: int64`, and have the controller set it");
}
