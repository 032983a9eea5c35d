//! `health/in-progress`.

use crdvet_health::Status;
use crdvet_schema::DocumentKind;

use super::ObjectHealth;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "health/in-progress",
    level: Level::Warning,
    page: include_str!("in_progress.md"),
    check: Check::Health(check),
};

fn check(findings: &mut Findings<'_>, judged: ObjectHealth<'_>) {
    let Ok(health) = judged.verdict else { return };
    let (effect, help) = match health.status {
        Status::Current | Status::Failed => return,
        Status::InProgress if is_unapplied_crd(judged) => return,
        Status::InProgress => (
            "keeps waiting for it",
            "if it stays so, see the object's events and its controller's log",
        ),
        Status::Terminating => {
            ("does not count it as ready", "if it stays so, look at its finalizers")
        }
    };
    judged.add_unready(findings, health, effect).help(help);
}

/// Such a CRD is among the inputs for its schema.
fn is_unapplied_crd(judged: ObjectHealth<'_>) -> bool {
    DocumentKind::of(judged.object) == DocumentKind::Crd
        && judged.value["metadata"]["uid"].is_null()
}
