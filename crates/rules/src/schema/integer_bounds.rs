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
    for keyword in BOUNDS {
        let Some(bound) = schema.keyword(keyword) else { continue };
        let Some(misfit) = bound.as_f64().and_then(|value| misfit(schema, keyword, value)) else {
            continue;
        };
        let releases = findings.settings().releases;
        let affected: Vec<_> =
            releases.iter().filter(|release| *release >= misfit.refuses_from).collect();
        let since = match misfit.refuses_from {
            Release::OLDEST => "on amd64".to_owned(),
            first => format!("from Kubernetes {first}"),
        };
        let is_partial = releases.is_range() && misfit.refuses_from > Release::OLDEST;
        findings
            .add(bound, format!("`{keyword}: {}` {}", bound.spelling(), misfit.problem))
            .field_of(schema)
            .level(if affected.is_empty() { Level::Warning } else { Level::Error })
            .releases(if is_partial { affected } else { Vec::new() })
            .because(format!(
                "{since}, the server refuses every value of this field, however small"
            ))
            .help(misfit.help);
    }
}

struct Misfit {
    problem: &'static str,
    help: &'static str,
    refuses_from: Release,
}

fn misfit(schema: Schema<'_>, keyword: Keyword, value: f64) -> Option<Misfit> {
    const TWO_TO_63: f64 = i64::MAX as f64;
    let fits_int32 = (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&value);
    let (problem, help, refuses_from) =
        match (schema.declared_type()?, schema.text(Keyword::Format)) {
            // A bound is held as a float, and one past int64 turns into the least integer.
            (Type::Integer, _) if value.abs() >= TWO_TO_63 && value != -TWO_TO_63 => (
                "does not fit int64 once the server has rounded it to a float",
                "remove the bound; no integer can exceed int64 anyway",
                if keyword == Keyword::Minimum { CHECKED_FROM } else { Release::OLDEST },
            ),
            (Type::Integer, _) if value.fract() != 0.0 => (
                "is a fraction, and the field is an integer",
                "use a whole number, or `type: number`",
                CHECKED_FROM,
            ),
            (Type::Integer, Some("int32")) if !fits_int32 => (
                "does not fit `format: int32`",
                "use `format: int64` (in Go, `int64` in place of `uint32`), or narrow the bound",
                CHECKED_FROM,
            ),
            (Type::Number, Some("float")) if !(value as f32).is_finite() => (
                "does not fit `format: float`",
                "use `format: double`, or narrow the bound",
                CHECKED_FROM,
            ),
            _ => return None,
        };
    Some(Misfit { problem, help, refuses_from })
}
