//! `test/failed`.

use crdvet_document::to_yaml;
use crdvet_suite::{Surprise, TestCase};

use super::SuiteOutcome;
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule, text_diff};

pub(super) static RULE: Rule = Rule {
    id: "test/failed",
    level: Level::Error,
    page: include_str!("failed.md"),
    check: Check::Suite(check),
};

fn check(findings: &mut Findings<'_>, outcome: SuiteOutcome<'_>) {
    let SuiteOutcome::Failed(case, surprise) = outcome else { return };
    let (headline, detail) = describe(surprise);
    findings
        .add_at(first_entry(case), format!("{}: {headline}", case.name))
        .field(case.name)
        .help(match surprise {
            Surprise::Undecided { .. } => "give the case or its suite a `user` and an `authorizer`, and the policy its parameters",
            _ => "fix the CRD, or the case if the server is right",
        })
        .told_apart_by(&observed(surprise))
        .detail(detail);
}

fn describe(surprise: &Surprise<'_>) -> (&'static str, String) {
    match surprise {
        Surprise::Undecided { policy, unknown } => (
            "the answer is unknown",
            format!("the admission policy `{policy}` depends on {unknown}"),
        ),
        Surprise::InitialRefused { actual } => {
            ("`initial` is refused", format!("actual: {actual}"))
        }
        Surprise::Refused { actual } => {
            ("refused, but no error was expected", format!("actual: {actual}"))
        }
        Surprise::OtherError { wanted, actual } => {
            ("refused with another error", format!("wanted: {wanted}\nactual: {actual}"))
        }
        Surprise::Accepted { wanted } => {
            ("accepted, but an error was expected", format!("wanted: {wanted}"))
        }
        Surprise::OtherWarnings { wanted, actual } => {
            let actual =
                if actual.is_empty() { "none".to_owned() } else { actual.join("\n        ") };
            let wanted = wanted.unwrap_or("none");
            ("the server's warnings differ", format!("wanted: {wanted}\nactual: {actual}"))
        }
        Surprise::OtherHealth { wanted, status, message } => (
            "kstatus gives another status",
            format!("wanted: {wanted}\nactual: {status}: {message}"),
        ),
        Surprise::OtherObject { expected, stored } => {
            let diff =
                text_diff::unified(&to_yaml(expected), &to_yaml(stored), ["expected", "stored"]);
            ("the stored object differs", diff)
        }
    }
}

/// What the server did in place of what the case expects.
fn observed(surprise: &Surprise<'_>) -> String {
    match surprise {
        Surprise::InitialRefused { actual }
        | Surprise::Refused { actual }
        | Surprise::OtherError { actual, .. } => actual.to_string(),
        Surprise::Accepted { .. } => String::new(),
        Surprise::Undecided { unknown, .. } => unknown.to_string(),
        Surprise::OtherWarnings { actual, .. } => actual.join("\n"),
        Surprise::OtherHealth { status, .. } => status.to_string(),
        Surprise::OtherObject { stored, .. } => stored.to_string(),
    }
}

/// Usually the case's name, with its key.
fn first_entry(case: &TestCase<'_>) -> Place {
    let key = case.node.entries().next().map_or(case.node, |entry| entry.key);
    Place::span(key.span().start..key.value().unwrap_or(key).span().end)
}
