//! `health/unnoticed-failure`.

use crdvet_health::{Basis, Health, Status, sign_of_trouble};

use super::ObjectHealth;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "health/unnoticed-failure",
    level: Level::Note,
    page: include_str!("unnoticed_failure.md"),
    check: Check::Health(check),
};

fn check(findings: &mut Findings<'_>, judged: ObjectHealth<'_>) {
    let Ok(Health { status: Status::Current, basis: Basis::Nothing, .. }) = judged.verdict else {
        return;
    };
    let Some(path) = sign_of_trouble(judged.value) else { return };
    let value = judged.object.nearest(&path).to_value();
    let headline = format!("kstatus says Current, though `{path}` is {value}");
    judged
        .add(findings, &Basis::Field(path), headline)
        .because("it reads only the conditions Ready, Reconciling and Stalled, so Flux and Helm 4's `--wait` report success")
        .help("give Flux `healthCheckExprs` for this kind; `crdvet health --suggest` writes them from the CRD");
}
