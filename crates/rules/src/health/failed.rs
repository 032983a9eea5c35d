//! `health/failed`.

use crdvet_health::Status;

use super::ObjectHealth;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "health/failed",
    level: Level::Error,
    page: include_str!("failed.md"),
    check: Check::Health(check),
};

fn check(findings: &mut Findings<'_>, judged: ObjectHealth<'_>) {
    if let Ok(health) = judged.verdict
        && health.status == Status::Failed
    {
        judged
            .add_unready(findings, health, "fails the release")
            .help("see the object's events and its controller's log");
    }
}
