//! `health/unknown`.

use super::verdict::{LONGEST_MESSAGE, ObjectHealth};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "health/unknown",
    level: Level::Error,
    page: include_str!("unknown.md"),
    check: Check::Health(check),
};

fn check(findings: &mut Findings<'_>, judged: ObjectHealth<'_>) {
    let Err(failure) = judged.verdict else { return };
    let error = words::shortened(&failure.error, LONGEST_MESSAGE);
    let Some(owner) = judged.owner() else {
        judged
            .add(findings, &failure.basis, format!("kstatus cannot read this object ({error})"))
            .because("Flux or Helm 4's `--wait` sees the status Unknown and waits until its timeout")
            .help("have the controller write what kstatus expects here, or give Flux `healthCheckExprs` for this kind");
        return;
    };
    let headline = format!("an expression in {owner} breaks on this object ({error})");
    let finding = judged
        .add(findings, &failure.basis, headline)
        .because("Flux sees the status Unknown and keeps waiting");
    if judged.object.get("status").is_none() {
        finding
            .level(Level::Warning)
            .help("wait until the controller writes a status; no expression can test whether there is one");
    } else {
        finding.help("guard each field that may be absent with `has()`");
    }
}
