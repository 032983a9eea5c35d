//! `status/condition-fields`.

use super::shape::{conditions, is_crd};
use crate::facts::ResourceSchema;
use crate::hooks::Check;
use crate::words::listed;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "status/condition-fields",
    level: Level::Note,
    page: include_str!("condition_fields.md"),
    check: Check::Resource(check),
};

const USUAL: [&str; 5] = ["type", "status", "reason", "message", "lastTransitionTime"];

fn check(findings: &mut Findings<'_>, resource: ResourceSchema<'_>) {
    let Some((_, condition)) = conditions(resource).filter(|_| is_crd(resource)) else { return };
    let missing: Vec<_> =
        USUAL.into_iter().filter(|name| condition.property(name).is_none()).collect();
    if missing.is_empty() || condition.preserves_unknown_fields() {
        return;
    }
    findings
        .add(condition.node(), format!("a condition has no {}", listed(&missing)))
        .field("status.conditions[*]")
        .because("tools that show or wait for conditions expect those fields, and the server prunes them")
        .help("use `metav1.Condition` for the items");
}
