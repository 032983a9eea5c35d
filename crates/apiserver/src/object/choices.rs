//! Whether a value is one of those in `enum`.
//!
//! Upstream: kube-openapi's `validation/validate/validator.go` (`basicCommonValidator`).

use serde_json::Value;

use crate::compiled::Spec;

const LINEAR_SEARCH_LIMIT: usize = 32;

pub(super) fn is_allowed(spec: &Spec, value: &Value) -> bool {
    match value.as_str().filter(|_| spec.allowed.len() > LINEAR_SEARCH_LIMIT) {
        Some(text) => {
            let strings = || spec.allowed.iter().filter_map(Value::as_str).map(Box::from).collect();
            spec.allowed_strings.get_or_init(strings).contains(text)
        }
        None => spec.allowed.iter().any(|choice| converts_to(value, choice)),
    }
}

/// The server converts a value to the Go type of each `enum` entry before it compares them: a
/// fraction is cut off, and an integer becomes the character with that code.
fn converts_to(value: &Value, choice: &Value) -> bool {
    match (value, choice) {
        (_, Value::Null) => false,
        (Value::Number(number), Value::Number(wanted)) => match wanted.as_i64() {
            Some(wanted) => {
                number.as_i64().or(number.as_f64().map(super::numbers::truncate)) == Some(wanted)
            }
            None => number.as_f64() == wanted.as_f64(),
        },
        (Value::Number(number), Value::String(wanted)) => number.as_i64().is_some_and(|code| {
            let character = u32::try_from(code).ok().and_then(char::from_u32);
            wanted.chars().eq([character.unwrap_or(char::REPLACEMENT_CHARACTER)])
        }),
        (Value::String(text), Value::String(wanted)) => crdvet_cel::same_text(text, wanted),
        _ => value == choice,
    }
}
