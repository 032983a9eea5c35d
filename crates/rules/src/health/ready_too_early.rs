//! `health/ready-too-early`.

use std::time::UNIX_EPOCH;

use crdvet_health::{Status, kstatus, new_object};
use crdvet_schema::{Type, Version};

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "health/ready-too-early",
    level: Level::Note,
    page: include_str!("ready_too_early.md"),
    check: Check::Version(check),
};

fn check(findings: &mut Findings<'_>, version: Version<'_>) {
    let status = version.schema().and_then(|root| root.property("status"));
    let Some(status) = status.filter(|status| version.is_served() && status.property_count() > 0)
    else {
        return;
    };
    if !kstatus(&new_object(version), UNIX_EPOCH)
        .is_ok_and(|health| health.status == Status::Current)
    {
        return;
    }
    let observed = status.property("observedGeneration").and_then(|field| field.declared_type());
    findings
        .add(status.node(), "kstatus calls a new object Current before any controller has seen it")
        .field("status")
        .because("Flux and Helm 4's `--wait` may report success at once")
        .help(match observed {
            Some(Type::Integer) => "give `status` the default `{observedGeneration: -1}`",
            _ => "have the controller set `status.observedGeneration` and default it to -1, or see `crdvet health --suggest`",
        });
}
