//! Comparisons of a field with a value that its schema does not let it have.

use crdvet_golang::regexp::Pattern;
use crdvet_schema::{Keyword, Schema, Type};
use serde_json::Value;

use super::LiteralComparison;
use crate::words;

/// Why a field of this schema can never have the value, as a clause, and what to do.
pub(crate) fn why_never(
    schema: Schema<'_>,
    comparison: &LiteralComparison,
) -> Option<(String, String)> {
    let value = &comparison.value;
    let outside = || (!comparison.is_ordering).then(|| outside_values(schema, value))?;
    other_type(schema, value).or_else(outside)
}

fn other_type(schema: Schema<'_>, value: &Value) -> Option<(String, String)> {
    let declared = match schema.declared_type() {
        None if schema.is_int_or_string() && value.is_boolean() => Type::String,
        _ if schema.is_int_or_string() => return None,
        declared => declared?,
    };
    let help = match (declared, value) {
        (Type::String, Value::String(_)) | (Type::Boolean, Value::Bool(_)) => return None,
        (Type::Integer | Type::Number, Value::Number(_)) => return None,
        (Type::String, Value::Bool(_)) => {
            "compare with a string; a condition's status is 'True' or 'False'"
        }
        (Type::String, _) => "put the value in quotes",
        (Type::Boolean, _) => "compare with true or false, without quotes",
        (Type::Integer | Type::Number, _) => "compare with a number, without quotes",
        _ => "compare one of its parts",
    };
    Some((format!("but it is of type {}", declared.as_str()), help.to_owned()))
}

fn outside_values(schema: Schema<'_>, value: &Value) -> Option<(String, String)> {
    // `!= ''` is a harmless habit.
    if *value == "" {
        return None;
    }
    let Some(members) = schema.keyword(Keyword::Enum).filter(|members| members.item(0).is_some())
    else {
        let pattern = Pattern::new(schema.text(Keyword::Pattern)?).ok()?;
        let help = || format!("the CRD's pattern is `{}`", words::shortened(pattern.as_str(), 120));
        return (!pattern.is_match(value.as_str()?))
            .then(|| ("which its pattern does not allow".to_owned(), help()));
    };
    let is_member = |member: crdvet_document::Node<'_>| match value.as_f64() {
        Some(number) => member.as_f64() == Some(number),
        None => member.to_value() == *value,
    };
    if members.items().any(is_member) {
        return None;
    }
    let meant = value.as_str().and_then(|text| {
        words::closest(text, members.items().filter_map(|member| member.as_str()))
    });
    let spellings: Vec<_> = members.items().map(|member| member.str_or_spelling()).collect();
    let help = meant.map_or_else(
        || format!("the CRD allows {}", words::listed(&spellings)),
        |meant| format!("did you mean '{meant}'?"),
    );
    Some(("which is not in its enum".to_owned(), help))
}
