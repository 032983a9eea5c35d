//! How Go prints a value that it decoded from JSON. A number is an `int64` or a `float64`.
//!
//! Upstream: Go's `fmt/print.go`, `encoding/json/encode.go`.

use std::fmt::Write;

use serde_json::{Number, Value};

use crate::strconv::{format_float, quote, shortest};

/// The verb `%v`: `map[a:[1 x] b:<nil>]`.
pub fn display(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number_text(number, format_float),
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", join(items.iter().map(display), " ")),
        Value::Object(members) => {
            let members = members.iter().map(|(key, value)| format!("{key}:{}", display(value)));
            format!("map[{}]", join(members, " "))
        }
    }
}

/// The verb `%#v`: `map[string]interface {}{"a":1}`.
pub fn go_syntax(value: &Value) -> String {
    match value {
        Value::Null => "interface {}(nil)".to_owned(),
        Value::String(text) => quote(text),
        Value::Array(items) => {
            format!("[]interface {{}}{{{}}}", join(items.iter().map(go_syntax), ", "))
        }
        Value::Object(members) => {
            let members = members.iter().map(|(k, v)| format!("{}:{}", quote(k), go_syntax(v)));
            format!("map[string]interface {{}}{{{}}}", join(members, ", "))
        }
        Value::Bool(_) | Value::Number(_) => display(value),
    }
}

/// The verb `%T`.
pub fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "<nil>",
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_i64() => "int64",
        Value::Number(_) => "float64",
        Value::String(_) => "string",
        Value::Array(_) => "[]interface {}",
        Value::Object(_) => "map[string]interface {}",
    }
}

/// `json.Marshal`: compact, with `<`, `>` and `&` escaped.
pub fn json(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => {
            number_text(number, |float| shortest(float, -6..21).replace("e-0", "e-"))
        }
        Value::String(text) => json_string(text),
        Value::Array(items) => format!("[{}]", join(items.iter().map(json), ",")),
        Value::Object(members) => {
            let members = members.iter().map(|(k, v)| format!("{}:{}", json_string(k), json(v)));
            format!("{{{}}}", join(members, ","))
        }
    }
}

/// `json.Marshal` of a string.
pub fn json_string(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for c in text.chars() {
        let _ = match "\x08\x0c\n\r\t\"\\".find(c) {
            Some(at) => write!(out, "\\{}", &"bfnrt\"\\"[at..=at]),
            None if matches!(c, ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}') => {
                write!(out, "\\u{:04x}", u32::from(c))
            }
            None => out.write_char(c),
        };
    }
    out.push('"');
    out
}

fn number_text(number: &Number, float: impl Fn(f64) -> String) -> String {
    match number.as_i64() {
        Some(integer) => integer.to_string(),
        None => float(number.as_f64().unwrap_or(f64::NAN)),
    }
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
