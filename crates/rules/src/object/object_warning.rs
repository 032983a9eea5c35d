//! `apiserver/object-warning`.

use crdvet_apiserver::WarningKind;

use super::{ServerAnswer, advice};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "apiserver/object-warning",
    level: Level::Warning,
    page: include_str!("object_warning.md"),
    check: Check::Verdict(check),
};

fn check(findings: &mut Findings<'_>, answer: ServerAnswer<'_>) {
    let warnings = answer.verdict.warnings.iter();
    for warning in warnings.filter(|warning| warning.kind != WarningKind::UnknownField) {
        let effect = match warning.kind {
            WarningKind::MissingField => {
                "the server may refuse the object: its OpenAPI document requires the field, and does not show the defaults in its code"
            }
            WarningKind::PolicyOnAbsentField => {
                "the server refuses the object, unless it has a default for a field that the policy finds absent"
            }
            _ if answer.verdict.outcome.is_err() && warning.kind == WarningKind::Policy => {
                "the server sends this warning with its refusal"
            }
            _ => "the server takes the object, with this warning",
        };
        findings
            .add(answer.object.nearest(&warning.path), &warning.message)
            .field(warning.path.to_string())
            .because(effect)
            .help(advice::for_warning(warning.kind));
    }
}
