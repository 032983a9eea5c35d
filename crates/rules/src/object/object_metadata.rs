//! `apiserver/object-metadata`.

use super::answer::{Concern, ServerAnswer};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "apiserver/object-metadata",
    level: Level::Error,
    page: include_str!("object_metadata.md"),
    check: Check::Verdict(check),
};

fn check(findings: &mut Findings<'_>, answer: ServerAnswer<'_>) {
    answer.report(findings, Concern::Metadata);
}
