//! `go/dropped-zero`.

use crdvet_generate::{Hazard, Suspect};
use serde_json::Value;

use super::trial::FieldTrial;
use super::{GoFlaw, about_field};
use crate::hooks::Check;
use crate::words::shortened;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "go/dropped-zero",
    level: Level::Warning,
    page: include_str!("dropped_zero.md"),
    check: Check::GoFlaw(check),
};

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Suspects([suspect, ..]) = flaw else { return };
    let Hazard::DropsZero(zero) = &suspect.hazard else { return };
    let Some(trial) = FieldTrial::new(suspect, findings.settings().releases.newest()) else {
        return;
    };
    let Ok(stored) = trial.send(Some(zero)) else { return };
    let consequence = match trial.send(None) {
        Ok(default) if default == stored => return,
        Ok(default) => format!(
            "the server puts the default, {}, in its place",
            shortened(&default.to_string(), 60)
        ),
        Err(_) => "the server refuses the update, since the field is required".to_owned(),
    };
    let headline = format!("`omitempty` drops {zero} from `{}`", suspect.schema.field_path());
    about_field(findings, suspect, headline)
        .level(if is_meant(suspect, zero) { Level::Warning } else { Level::Note })
        .because(format!(
            "when a Go client writes back an object that has {zero} there, {consequence}"
        ))
        .help(format!(
            "make it a pointer, `*{}`, or forbid {zero} with a validation marker",
            suspect.go_type
        ));
}

/// Whether people do choose the zero value. Few set a port or a name to nothing.
fn is_meant(suspect: &Suspect<'_>, zero: &Value) -> bool {
    let is_count =
        suspect.schema.edge().name().is_some_and(|name| name.to_lowercase().ends_with("replicas"));
    zero.is_boolean() || zero.is_number() && is_count
}
