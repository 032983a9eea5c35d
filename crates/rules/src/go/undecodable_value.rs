//! `go/undecodable-value`.

use crdvet_document::Node;
use crdvet_generate::{Hazard, Suspect};
use crdvet_golang::regexp::Pattern;
use crdvet_golang::time::parse_duration;
use crdvet_schema::{Keyword, Schema};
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
const COMMON_MISTAKES: [&str; 7] = ["1d", "1w", "30", "5min", "1 h", "P1D", ""];
/// How many strings are drawn from a pattern.
const SAMPLES: u64 = 48;

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Suspects(places) = flaw else { return };
    let Some(suspect) =
        places.iter().find(|suspect| !is_in_status(suspect) && !is_in_outer_rule(suspect))
    else {
        return;
    };
    let (values, help): (Vec<Value>, _) = match suspect.hazard {
        Hazard::Duration => (
            malformed_durations(suspect.schema),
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

/// Strings that are no durations, and that the schema may take: common mistakes, the values that it names, and
/// samples of its pattern.
pub(super) fn malformed_durations(schema: Schema<'_>) -> Vec<Value> {
    let named = schema.list(Keyword::Enum).chain(schema.keyword(Keyword::Default));
    let written = COMMON_MISTAKES.into_iter().chain(named.filter_map(Node::as_str));
    let pattern =
        schema.keyword(Keyword::Pattern).and_then(|text| Pattern::new(text.as_str()?).ok());
    let samples = pattern.iter().flat_map(|pattern| {
        (0..SAMPLES).filter_map(|seed| pattern.sample(seed, 1..=2 + seed as usize / 4))
    });
    let texts = written.map(str::to_owned).chain(samples);
    texts.filter(|text| is_malformed_duration(text)).map(Value::from).collect()
}

/// A duration of more than 292 years is refused too, but nobody writes one, and few patterns rule it out.
fn is_malformed_duration(text: &str) -> bool {
    let is_same_number = |left: &u8, right: &u8| left.is_ascii_digit() && right.is_ascii_digit();
    let parts = text.as_bytes().chunk_by(is_same_number);
    let with_ones: Vec<_> =
        parts.map(|part| if part[0].is_ascii_digit() { b'1' } else { part[0] }).collect();
    parse_duration(text).is_err() && parse_duration(&String::from_utf8_lossy(&with_ones)).is_err()
}

/// A rule further up may check the field, and a trial of the field alone would not show that.
pub(super) fn is_in_outer_rule(suspect: &Suspect<'_>) -> bool {
    let Some(name) = suspect.schema.ancestors().find_map(|schema| schema.edge().name()) else {
        return false;
    };
    let rules =
        suspect.schema.ancestors().skip(1).flat_map(|outer| outer.list(Keyword::Validations));
    rules
        .filter_map(|rule| rule.get("rule")?.as_str())
        .any(|rule| rule.contains(&format!(".{name}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_that_is_only_too_long_is_not_malformed() {
        for text in ["0", "1.5h30m", "9999999999h", "5µs"] {
            assert!(!is_malformed_duration(text), "{text}");
        }
        for text in ["", "30", "h", "1y", "1..5s"] {
            assert!(is_malformed_duration(text), "{text}");
        }
    }
}
