//! `object/no-schema`.

use crdvet_schema::Manifest;

use super::{Misspelling, Unsent};
use crate::hooks::Check;
use crate::words::closest;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "object/no-schema",
    level: Level::Error,
    page: include_str!("no_schema.md"),
    check: Check::Unsent(check),
};

/// A loose match is looked for among this many kinds of the group, more than any real group has.
const MOST_COMPARED: usize = 500;

fn check(findings: &mut Findings<'_>, object: Manifest<'_>, unsent: Unsent<'_>) {
    let Unsent::SchemaRequired(known) = unsent else { return };
    let loosely = || closest(object.kind(), known.in_group(object.group()).take(MOST_COMPARED));
    let misspelling = Misspelling::of(object, known).or_else(|| loosely().map(Misspelling::Kind));
    findings
        .add(
            object.node().get("kind").unwrap_or(object.node()),
            format!("no schema for {} in {}", object.kind(), object.api_version()),
        )
        .because("the object was not checked")
        .help(match misspelling {
            Some(misspelling) => misspelling.question(),
            None => "add its CRD, or the cluster's OpenAPI document, with --schemas".to_owned(),
        });
}
