//! `go/null-collection`.

use crdvet_generate::{Hazard, Suspect};
use crdvet_schema::Keyword;
use serde_json::Value;

use super::trial::FieldTrial;
use super::{GoFlaw, about_field, is_in_status};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "go/null-collection",
    level: Level::Warning,
    page: include_str!("null_collection.md"),
    check: Check::GoFlaw(check),
};

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Suspects(places @ [first, ..]) = flaw else { return };
    // If an empty collection is refused too, refusing nil is intended.
    let wants_members = [Keyword::MinItems, Keyword::MinProperties].iter().any(|&keyword| {
        first
            .schema
            .keyword(keyword)
            .and_then(|bound| bound.as_i64())
            .is_some_and(|bound| bound > 0)
    });
    if first.hazard != Hazard::WritesNull || wants_members {
        return;
    }
    let common = places.iter().find(|suspect| is_in_every_status(suspect));
    let suspect = common.unwrap_or(first);
    let trial = FieldTrial::new(suspect, findings.settings().releases.newest());
    let Some(Err(violations)) = trial.map(|trial| trial.send(Some(&Value::Null))) else { return };
    let Some(violation) = violations.first() else { return };
    let headline = format!(
        "`{}` is required, and Go sends it as null while it is nil",
        suspect.schema.field_path()
    );
    about_field(findings, suspect, headline)
        .level(if common.is_some() { Level::Warning } else { Level::Note })
        .because(format!(
            "the server refuses each write of a Go client that has put nothing in it: {}",
            violation.cause.message
        ))
        .help("add `omitempty` to its tag, and `+optional` if a marker requires it");
}

/// A direct field of `status`, so the controller's first write of the status fails.
fn is_in_every_status(suspect: &Suspect<'_>) -> bool {
    is_in_status(suspect) && suspect.schema.ancestors().count() == 3
}
