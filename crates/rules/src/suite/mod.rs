//! What `crdvet test` reports.

use crdvet_document::Node;

use crate::rule::Check;
use crate::{Command, Level, Rule};

pub(crate) const RULES: &[&Rule] = &[&FAILED, &MALFORMED, &COVERAGE];

const fn rule(id: &'static str, page: &'static str) -> Rule {
    Rule { id, level: Level::Error, page, check: Check::Elsewhere(&[Command::Test]) }
}

pub static FAILED: Rule = rule("test/failed", include_str!("failed.md"));
pub static MALFORMED: Rule = rule("test/malformed", include_str!("malformed.md"));
pub static COVERAGE: Rule = rule("test/coverage", include_str!("coverage.md"));

/// The field that a keyword of a CRD's schema is about, as `spec.ports[*].name`.
pub fn constrained_field(keyword: Node<'_>) -> String {
    let path = keyword.path();
    let mut steps = path.steps().iter();
    steps.find(|step| crate::yaml::name(step) == "openAPIV3Schema");
    crate::yaml::schema_field(steps.as_slice())
}
