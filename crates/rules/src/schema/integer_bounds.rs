//! `schema/integer-bounds`.

use crdvet_schema::{Keyword, Keywords, Release, Schema, Type};

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "schema/integer-bounds",
    level: Level::Error,
    page: include_str!("integer_bounds.md"),
    check: Check::Field(Keywords::of(&BOUNDS), check),
};

const BOUNDS: [Keyword; 3] = [Keyword::Minimum, Keyword::Maximum, Keyword::MultipleOf];
/// The first release that hands an integer's format to the validator, which checks the bounds against it.
const CHECKED_FROM: Release = Release::V1_36;

fn check(findings: &mut Findings<'_>, schema: Schema<'_>) {
    if schema.declared_type() != Some(Type::Integer)
        || schema.text(Keyword::Format) != Some("int32")
    {
        return;
    }
    for keyword in BOUNDS {
        let Some(bound) = schema.keyword(keyword) else { continue };
        if bound
            .as_f64()
            .is_none_or(|value| (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&value))
        {
            continue;
        }
        let releases = findings.settings().releases;
        let affected: Vec<_> = releases.iter().filter(|release| *release >= CHECKED_FROM).collect();
        findings
            .add(bound, format!("`{keyword}: {}` does not fit `format: int32`", bound.spelling()))
            .field_of(schema)
            .level(if affected.is_empty() { Level::Warning } else { Level::Error })
            .releases(if releases.is_range() { affected } else { Vec::new() })
            .because(format!("from Kubernetes {CHECKED_FROM}, the server refuses every value of this field, however small"))
            .help("use `format: int64` (in Go, `int64` in place of `uint32`), or narrow the bound");
    }
}
