//! `flux/health-expr-function`.

use crdvet_cel::{Environment, RuleAge};
use crdvet_health::{HealthCheck, Stage};
use crdvet_schema::Release;

use super::entry::{self, ParsedEntry, STALLS, Unusable};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-function",
    level: Level::Error,
    page: include_str!("health_expr_function.md"),
    check: Check::HealthEntry(check),
};

const FAILS: &str = "the call fails each time that it is reached, so Flux waits until its timeout";

const MACROS: [&str; 9] = [
    "all",
    "exists",
    "exists_one",
    "existsOne",
    "map",
    "filter",
    "transformList",
    "transformMap",
    "transformMapEntry",
];

fn check(findings: &mut Findings<'_>, parsed: &ParsedEntry<'_>) {
    for (stage, unusable) in &parsed.unusable {
        if let Unusable::UnknownFunction { offset, name, stalls } = unusable {
            let effect = if *stalls { STALLS } else { FAILS };
            report(findings, (parsed.entry, *stage), *offset, name, effect);
        }
    }
}

fn report(
    findings: &mut Findings<'_>,
    (entry, stage): (HealthCheck<'_>, Stage),
    offset: usize,
    name: &str,
    effect: &'static str,
) {
    let server = Environment::kubernetes(Release::NEWEST.minor().into(), RuleAge::Stored);
    let help = if MACROS.contains(&name) {
        "Flux has `all`, `exists`, `exists_one`, `filter` and `map`, each with one variable"
    } else if server.has_function(name) {
        "that function is the API server's; Flux has standard CEL, optionals, and the strings, sets and encoders extensions"
    } else {
        "Flux has standard CEL, optionals, and the strings, sets and encoders extensions"
    };
    let form = if MACROS.contains(&name) { " in this form" } else { "" };
    let headline =
        format!("`{stage}` calls `{}`, which Flux does not have{form}", words::shortened(name, 80));
    // The compiler points at the bracket that follows the name.
    let before = entry.text(stage).get(..offset).unwrap_or_default();
    let start = if before.ends_with(name) { offset - name.len() } else { offset };
    entry::add_within(findings, (entry, stage), start..offset, headline).because(effect).help(help);
}
