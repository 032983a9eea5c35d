//! `go/refused-zero`.

use crdvet_generate::{Hazard, Suspect};
use crdvet_schema::{Keyword, Keywords};

use super::trial::FieldTrial;
use super::{GoFlaw, about_field, is_in_status};
use crate::hooks::Check;
use crate::words::shortened;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "go/refused-zero",
    level: Level::Warning,
    page: include_str!("refused_zero.md"),
    check: Check::GoFlaw(check),
};

/// A schema with none of these takes any zero value.
const REFUSING: Keywords = Keywords::of(&[
    Keyword::Required,
    Keyword::MinProperties,
    Keyword::Validations,
    Keyword::Enum,
    Keyword::MinLength,
    Keyword::Pattern,
    Keyword::Format,
    Keyword::Minimum,
    Keyword::Maximum,
    Keyword::AllOf,
    Keyword::AnyOf,
    Keyword::OneOf,
]);

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Suspects([suspect, ..]) = flaw else { return };
    let Hazard::WritesZero(zero) = &suspect.hazard else { return };
    // An object with no `spec` is seldom meant, and a controller fills the status that it writes.
    let is_top_level = suspect.schema.ancestors().count() == 2;
    if is_top_level && matches!(suspect.schema.edge().name(), Some("spec" | "status"))
        || !may_refuse(suspect.schema, zero)
    {
        return;
    }
    let trial = FieldTrial::new(suspect, findings.settings().releases.newest());
    let Some(Err(violations)) = trial.map(|trial| trial.send(Some(zero))) else { return };
    let Some(violation) = violations.first() else { return };
    let (field, written) = (suspect.schema.field_path(), shortened(&zero.to_string(), 60));
    about_field(findings, suspect, format!("`{field}` is optional, but Go writes {written} where it is missing"))
        .level(if zero.is_object() && !is_in_status(suspect) { Level::Warning } else { Level::Note })
        .because(format!(
            "a Go client cannot update an object without it, not even to add a finalizer; the server refuses `{}`: {}",
            violation.path,
            shortened(&violation.cause.message, 120),
        ))
        .help(help(suspect, zero.is_object()));
}

/// A quick test that avoids compiling a large schema for nothing.
fn may_refuse(schema: crdvet_schema::Schema<'_>, zero: &serde_json::Value) -> bool {
    let mut members = zero.as_object().into_iter().flatten();
    schema.keywords().intersects(REFUSING)
        || members.any(|(name, value)| {
            schema.property(name).is_some_and(|member| may_refuse(member, value))
        })
}

fn help(suspect: &Suspect<'_>, is_struct: bool) -> String {
    match is_struct {
        true => format!(
            "make it a pointer, `*{}`, or add `omitzero` to its tag (Go 1.24)",
            suspect.go_type
        ),
        false => format!("make it a pointer, `*{}`, with `omitempty`", suspect.go_type),
    }
}
