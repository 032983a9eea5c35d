//! `flux/health-expr-result`.

use crdvet_cel::{Environment, NoObjects, Type};
use crdvet_health::Stage;
use crdvet_schema as schema;

use super::entry::{self, ParsedEntry};
use crate::hooks::Check;
use crate::probe::FieldUsage;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-result",
    level: Level::Error,
    page: include_str!("health_expr_result.md"),
    check: Check::HealthEntry(check),
};

fn check(findings: &mut Findings<'_>, parsed: &ParsedEntry<'_>) {
    for (stage, found) in other_results(parsed) {
        let headline = format!("`{stage}` is of type {found}, not bool");
        entry::add(findings, parsed.entry, stage.as_str(), headline)
            .because("Flux fails to evaluate it as a boolean, and waits until its timeout")
            .help("compare the value with something, or use `exists` in place of `filter`");
    }
}

/// The expressions that give no boolean, each with the type that it gives.
pub(super) fn other_results(parsed: &ParsedEntry<'_>) -> impl Iterator<Item = (Stage, String)> {
    parsed.usages.iter().filter_map(|(stage, usage)| {
        Some((*stage, declared(parsed, usage).or_else(|| inferred(usage))?))
    })
}

fn declared(parsed: &ParsedEntry<'_>, usage: &FieldUsage) -> Option<String> {
    let found = parsed.slots[usage.result?.slot].declared.schema()?.declared_type()?;
    (found != schema::Type::Boolean).then(|| found.as_str().to_owned())
}

/// What the functions alone make of it, whatever the fields are.
fn inferred(usage: &FieldUsage) -> Option<String> {
    let variables =
        ["apiVersion", "kind", "metadata", "spec", "status", "data"].map(|name| (name, Type::Dyn));
    let checked = Environment::flux().check(usage.ast.clone(), &variables, &NoObjects).ok()?;
    let found = checked.result_type();
    (!matches!(found, Type::Bool | Type::Dyn)).then(|| found.describe(&NoObjects))
}
