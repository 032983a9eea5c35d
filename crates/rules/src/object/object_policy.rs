//! `apiserver/object-policy`.

use super::answer::{Concern, ServerAnswer};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "apiserver/object-policy",
    level: Level::Error,
    page: include_str!("object_policy.md"),
    check: Check::Verdict(check),
};

fn check(findings: &mut Findings<'_>, answer: ServerAnswer<'_>) {
    answer.report(findings, Concern::Policy);
}
