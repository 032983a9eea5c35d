//! `status/missing-subresource`.

use crdvet_schema::Version;

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "status/missing-subresource",
    level: Level::Warning,
    page: include_str!("missing_subresource.md"),
    check: Check::Version(check),
};

fn check(findings: &mut Findings<'_>, version: Version<'_>) {
    let Some(status) = version.schema().and_then(|schema| schema.property("status")) else {
        return;
    };
    // Scaffolding leaves an empty status on kinds that never get one, and nothing can be stored there.
    let holds_nothing = status.children().next().is_none()
        && !status.preserves_unknown_fields()
        && version.crd().prunes();
    if version.has_status_subresource() || !version.is_served() || holds_nothing {
        return;
    }
    findings
        .add(version.subresources().unwrap_or(status.node()), "the schema has a `status`, but the status subresource is off")
        .field("status")
        .because("a controller that writes to `/status` gets NotFound, and any other write of the status raises `metadata.generation`")
        .help("add `subresources: {status: {}}`, and check that no tool strips the empty `{}`");
}
