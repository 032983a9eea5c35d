//! Writes YAML that kubectl and other YAML 1.1 readers read back unchanged.

use std::fmt::Write;

use serde_json::{Map, Number, Value};

use crate::resolve::{ResolvedScalar, resolve};

/// One document in block style, with `apiVersion`, `kind` and `metadata` first.
pub fn to_yaml(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, 0);
    out
}

/// Writes a value that starts where `out` ends, and whose later lines start at `indent`.
fn write_value(out: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Object(map) if !map.is_empty() => return write_map(out, map, indent),
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                start_line(out, indent);
                out.push_str("- ");
                write_value(out, item, indent + 2);
            }
            return;
        }
        Value::String(text) if suits_block(text) => return write_block(out, text, indent.max(2)),
        Value::String(text) => out.push_str(&inline(text)),
        Value::Number(number) => out.push_str(&spell_number(number)),
        scalar => out.push_str(&scalar.to_string()),
    }
    out.push('\n');
}

fn write_map(out: &mut String, map: &Map<String, Value>, indent: usize) {
    const FIRST: [&str; 3] = ["apiVersion", "kind", "metadata"];
    let first = FIRST.iter().filter_map(|&name| map.get_key_value(name));
    for (name, value) in first.chain(map.iter().filter(|(name, _)| !FIRST.contains(&name.as_str())))
    {
        start_line(out, indent);
        let key = inline(name);
        // Readers look no further than 1,024 characters for the colon of a key without `?`.
        if key.len() > 1000 {
            let _ = writeln!(out, "? {key}");
            start_line(out, indent);
        } else {
            out.push_str(&key);
        }
        let (colon, inner) = match value {
            Value::Object(map) if !map.is_empty() => (":\n", indent + 2),
            Value::Array(items) if !items.is_empty() => (":\n", indent),
            _ => (": ", indent + 2),
        };
        out.push_str(colon);
        write_value(out, value, inner);
    }
}

fn start_line(out: &mut String, indent: usize) {
    if out.ends_with('\n') {
        out.extend(std::iter::repeat_n(' ', indent));
    }
}

fn spell_number(number: &Number) -> String {
    let text = number.to_string();
    // YAML 1.1 wants a dot in every float, and a sign in its exponent.
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    let dot = if digits.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    format!("{digits}{dot}e{sign}{exponent}")
}

fn suits_block(text: &str) -> bool {
    text.trim_end_matches('\n').contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.ends_with(' ') && line.chars().all(is_printable))
}

fn write_block(out: &mut String, text: &str, indent: usize) {
    out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.lines() {
        start_line(out, if line.is_empty() { 0 } else { indent });
        out.push_str(line);
        out.push('\n');
    }
}

fn inline(text: &str) -> String {
    if suits_plain(text) {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            _ if is_printable(character) => quoted.push(character),
            _ => quoted.push_str(&format!("\\u{:04X}", u32::from(character))),
        }
    }
    quoted + "\""
}

/// Anything that starts with a digit is quoted, as readers disagree on dates, `1:30` and `0o17`.
fn suits_plain(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || matches!(c, '/' | '_' | '$' | '^' | '('))
        && resolve(text) == ResolvedScalar::String
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && text.chars().all(is_printable)
}

fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
