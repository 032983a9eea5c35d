//! `flux/health-expr-result`.

use crdvet_cel::{Environment, NoObjects, Type};
use crdvet_schema as schema;

use super::entry::{self, Checks};
use crate::probe::Usage;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-result",
    level: Level::Error,
    page: include_str!("health_expr_result.md"),
    check: super::ON_EACH_ENTRY,
};

/// Gives the number of findings.
pub(super) fn check(findings: &mut Findings<'_>, checks: &Checks<'_>) -> usize {
    let mut count = 0;
    for (stage, usage) in &checks.usages {
        let Some(found) = declared(checks, usage).or_else(|| inferred(usage)) else { continue };
        entry::add(
            findings.by(&RULE),
            checks.entry,
            stage.as_str(),
            format!("`{stage}` is of type {found}, not bool"),
        )
        .because("Flux fails to evaluate it as a boolean, and waits until its timeout")
        .help("compare the value with something, or use `exists` in place of `filter`");
        count += 1;
    }
    count
}

fn declared(checks: &Checks<'_>, usage: &Usage) -> Option<String> {
    let found = checks.slots[usage.result?].declared.schema()?.declared_type()?;
    (found != schema::Type::Boolean).then(|| found.as_str().to_owned())
}

/// What the functions alone make of it, whatever the fields are.
fn inferred(usage: &Usage) -> Option<String> {
    let variables =
        ["apiVersion", "kind", "metadata", "spec", "status", "data"].map(|name| (name, Type::Dyn));
    let checked = Environment::flux().check(usage.ast.clone(), &variables, &NoObjects).ok()?;
    let found = checked.result_type();
    (!matches!(found, Type::Bool | Type::Dyn)).then(|| found.describe(&NoObjects))
}
