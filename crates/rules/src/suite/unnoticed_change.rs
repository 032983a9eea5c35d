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
    if let SuiteOutcome::UnnoticedInPolicy { source, offset, change, policy, witness } = outcome {
        let finding = findings.add_at_word(source, offset, format!("no case fails if {change}"));
        let finding = finding.field(source.path().to_string()).told_apart_by(change);
        match witness {
            Some(witness) => {
                let verb = if witness.is_refused { "refuses" } else { "accepts" };
                let case = witness.to_yaml(&format!("{verb} a request, by the policy {policy}"));
                finding.help(format!("add this case to `tests.{}`", witness.table)).detail(case)
            }
            None => finding.help(
                "add a case that the policy and its binding match; none gets to this expression",
            ),
        };
    }
    let SuiteOutcome::Unnoticed { source, mutant, witness } = outcome else { return };
    let field = mutant.field();
    let change = describe(&mutant.mutation, &field, source);
    let headline = format!("no case fails if {change}");
    let finding = match &mutant.mutation {
        Mutation::RuleEdited { edit, .. } => {
            findings.add_within(source, edit.span.clone(), headline)
        }
        _ => findings.add(source, headline),
    };
    let finding = finding.field(field).told_apart_by(&change);
    match witness {
        Some(witness) => finding
            .help(format!("add this case to `tests.{}`", table_of(witness)))
            .detail(cases_to_yaml(&[(name_of(witness), witness)]).concat()),
        None => finding.help("add a case that this change would fail; crdvet could not build one"),
    };
}
