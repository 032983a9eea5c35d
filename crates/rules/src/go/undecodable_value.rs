//! `go/undecodable-value`.

use crdvet_generate::{Hazard, Suspect};
use crdvet_schema::Keyword;
use serde_json::{Value, json};

use super::trial::FieldTrial;
use super::{GoFlaw, about_field, is_in_status};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "go/undecodable-value",
    level: Level::Warning,
    page: include_str!("undecodable_value.md"),
    check: Check::GoFlaw(check),
};

/// What people write for a duration, and `time.ParseDuration` refuses.
const NO_DURATIONS: [&str; 6] = ["1d", "1w", "30", "5min", "1 h", "P1D"];

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Suspects(places) = flaw else { return };
    let Some(suspect) =
        places.iter().find(|suspect| !is_in_status(suspect) && !is_in_outer_rule(suspect))
    else {
        return;
    };
    let (values, help): (Vec<Value>, _) = match suspect.hazard {
        Hazard::Duration => (
            NO_DURATIONS.map(Value::from).into(),
            r#"add `+kubebuilder:validation:Type=string` and `+kubebuilder:validation:Pattern="^([0-9]+(\\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$"`"#,
        ),
        Hazard::Unsigned => {
            (vec![json!(-1)], "add `+kubebuilder:validation:Minimum=0`, or use a signed type")
        }
        _ => return,
    };
    let Some(trial) = FieldTrial::new(suspect, findings.settings().releases.newest()) else {
        return;
    };
    let Some(value) = values.iter().find(|value| trial.send(Some(value)).is_ok()) else { return };
    let (field, go_type) = (suspect.schema.field_path(), &suspect.go_type);
    about_field(findings, suspect, format!("the CRD takes {value} for `{field}`, which `{go_type}` cannot decode"))
        .because("one such object makes each list of the kind fail, which stops the controller for all of them")
        .help(help);
}

/// A rule further up may check the field, and a trial of the field alone would not show that.
fn is_in_outer_rule(suspect: &Suspect<'_>) -> bool {
    let Some(name) = suspect.schema.ancestors().find_map(|schema| schema.edge().name()) else {
        return false;
    };
    let rules =
        suspect.schema.ancestors().skip(1).flat_map(|outer| outer.list(Keyword::Validations));
    rules
        .filter_map(|rule| rule.get("rule")?.as_str())
        .any(|rule| rule.contains(&format!(".{name}")))
}
