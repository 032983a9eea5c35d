//! `schema/enum-type`.

use crdvet_document::{Kind, Node, Style};
use crdvet_schema::{Keyword, Keywords, Schema, Type};

use crate::hooks::Check;
use crate::words::{listed, shortened};
use crate::yaml::changed_value;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "schema/enum-type",
    level: Level::Error,
    page: include_str!("enum_type.md"),
    check: Check::Field(Keywords::of(&[Keyword::Enum]), check),
};

fn check(findings: &mut Findings<'_>, schema: Schema<'_>) {
    let Some(declared) = schema.declared_type().filter(|_| !schema.is_int_or_string()) else {
        return;
    };
    let values = || schema.list(Keyword::Enum).filter(|value| !value.is_null());
    let mut mistyped: Vec<_> = values().filter(|value| !fits(*value, declared)).collect();
    let none_fits = mistyped.len() == values().count();
    if !none_fits {
        // `yaml/lossy-scalar` reports these, with better advice.
        mistyped.retain(|value| changed_value(*value).is_none());
    }
    let Some(&first) = mistyped.first() else { return };
    let spellings: Vec<_> = mistyped.iter().map(|value| shortened(value.spelling(), 40)).collect();
    let (level, because) = match none_fits {
        true => (
            Level::Error,
            "no value passes both checks, so the server refuses every object that sets this field",
        ),
        false => (Level::Warning, "the server refuses an object that uses such a value"),
    };
    let verb = if mistyped.len() == 1 { "is" } else { "are" };
    let finding = findings
        .add(first, format!("{} in the enum {verb} not of type {declared}", listed(&spellings)))
        .field_of(schema)
        .level(level)
        .because(because);
    if declared == Type::String && mistyped.iter().all(|value| value.style() == Style::Plain) {
        mistyped
            .into_iter()
            .fold(finding.help("quote the values"), |finding, value| finding.fix_by_quoting(value));
    } else {
        finding.help("correct the values or the type");
    }
}

fn fits(value: Node<'_>, declared: Type) -> bool {
    match declared {
        Type::String => value.kind() == Kind::String,
        Type::Boolean => value.kind() == Kind::Bool,
        Type::Integer => value.as_i64().is_some(),
        Type::Number => value.as_f64().is_some(),
        Type::Array => value.kind() == Kind::List,
        Type::Object => value.kind() == Kind::Map,
    }
}
