//! `go/unparsable-duration`.

use crdvet_generate::Hazard;

use super::trial::FieldTrial;
use super::undecodable_value::{is_in_outer_rule, malformed_durations};
use super::{GoFlaw, about_field, is_in_status};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "go/unparsable-duration",
    level: Level::Warning,
    page: include_str!("unparsable_duration.md"),
    check: Check::GoFlaw(check),
};

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Suspects(places) = flaw else { return };
    let Some(suspect) = places.iter().find(|it| !is_in_status(it) && !is_in_outer_rule(it)) else {
        return;
    };
    let Hazard::ParsedDuration(call) = &suspect.hazard else { return };
    let Some(trial) = FieldTrial::new(suspect, findings.settings().releases.newest()) else {
        return;
    };
    // Code nearly always takes the empty string for "not set".
    let mut values = malformed_durations(suspect.schema).into_iter().filter(|value| value != "");
    let Some(value) = values.find(|value| trial.send(Some(value)).is_ok()) else { return };
    let field = suspect.schema.field_path();
    about_field(
        findings,
        suspect,
        format!(
            "the CRD takes {value} for `{field}`, which `time.ParseDuration` at {call} refuses"
        ),
    )
    .because(
        "the server accepts the object, and the controller then fails on it or ignores the value",
    )
    .help(r#"add `+kubebuilder:validation:Pattern="^([0-9]+(\\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$"`"#);
}
