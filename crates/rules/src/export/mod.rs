//! What `crdvet export` reports.

use crate::rule::Check;
use crate::{Command, Level, Rule};

pub(crate) const RULES: &[&Rule] = &[&UNUSABLE_NAME];

pub static UNUSABLE_NAME: Rule = Rule {
    id: "export/unusable-name",
    level: Level::Error,
    page: include_str!("unusable_name.md"),
    check: Check::Elsewhere(&[Command::Export]),
};
