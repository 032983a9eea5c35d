//! `test/unnoticed-change`.

use crdvet_suite::{Mutation, cases_to_yaml};

use super::SuiteOutcome;
use super::case_names::name_of;
use super::mutants::describe;
use super::starting::table_of;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "test/unnoticed-change",
    level: Level::Warning,
    page: include_str!("unnoticed_change.md"),
    check: Check::Suite(check),
};

fn check(findings: &mut Findings<'_>, outcome: SuiteOutcome<'_>) {
    let SuiteOutcome::Unnoticed { source, mutant, witness } = outcome else { return };
    let field = mutant.field();
    let change = describe(&mutant.mutation, &field, source);
    let headline = format!("no case fails if {change}");
    let finding = match &mutant.mutation {
        Mutation::RuleEdited { edit, .. } => findings.add_within(source, edit.span.start, headline),
        _ => findings.add(source, headline),
    };
    finding
        .field(field)
        .told_apart_by(&change)
        .help(format!("add this case to `tests.{}`", table_of(witness)))
        .detail(cases_to_yaml(&[(name_of(witness), witness)]).concat());
}
