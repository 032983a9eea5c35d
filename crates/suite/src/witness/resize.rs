//! Makes an accepted value longer or shorter, which keeps more of what rules demand than a new value has.

use crdvet_apiserver::Spec;
use serde_json::Value;

/// Texts of this many characters. One end is cut or padded, or the text's first word is lengthened.
pub(super) fn texts(text: &str, length: usize) -> Vec<Value> {
    let characters = Vec::from_iter(text.chars());
    let Some(missing) = length.checked_sub(characters.len()) else {
        let ends = [&characters[..length], &characters[characters.len() - length..]];
        let mut texts = ends.map(|end| Value::from(String::from_iter(end))).to_vec();
        // Some separators are optional, as in a UUID.
        let separator = |c: char| !c.is_alphanumeric();
        let joined = text.replacen(separator, "", characters.len() - length);
        texts.extend((joined.chars().count() == length).then(|| joined.into()));
        return texts;
    };
    let padding = "a".repeat(missing);
    // The labels of a host name are short.
    let labels: String = (1..=missing).map(|at| if at % 32 == 0 { '.' } else { 'a' }).collect();
    let mut texts = vec![format!("{text}{padding}"), format!("{padding}{text}")];
    texts.push(format!("{labels}{text}"));
    if let Some(at) = text.find(|c: char| !c.is_alphanumeric()) {
        texts.push(format!("{}{padding}{}", &text[..at], &text[at..]));
    }
    texts.into_iter().map(Value::from).collect()
}

/// The list's first items, and then copies of the last one that differ in the list's keys and in the
/// fields that its rules name.
pub(super) fn list(spec: &Spec, items: &[Value], size: usize) -> Option<Value> {
    let last = items.last()?;
    let is_compared = |name: &str| {
        spec.list_map_keys.iter().any(|key| **key == *name)
            || spec.rules.iter().any(|rule| rule.text.contains(&format!(".{name}")))
    };
    let copy = |serial: usize| match last {
        Value::Object(members) => {
            let member = |(name, value): (&String, &Value)| match is_compared(name) {
                true => (name.clone(), numbered(value, serial)),
                false => (name.clone(), value.clone()),
            };
            Value::Object(members.iter().map(member).collect())
        }
        scalar => numbered(scalar, serial),
    };
    Some(items.iter().cloned().chain((1..).map(copy)).take(size).collect())
}

fn numbered(value: &Value, serial: usize) -> Value {
    match (value, value.as_i64()) {
        (Value::String(text), _) => format!("{text}{serial}").into(),
        (_, Some(number)) => number.saturating_add(serial as i64).into(),
        _ => value.clone(),
    }
}

/// The text with another number in the place of its first or its last, as for the length of a prefix.
pub(super) fn renumbered(text: &str, number: u16) -> Vec<Value> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (after_first, before_last) =
        (text.trim_start_matches(is_digit), text.trim_end_matches(is_digit));
    let first = (after_first != text).then(|| format!("{number}{after_first}"));
    let last = (before_last != text).then(|| format!("{before_last}{number}"));
    first.into_iter().chain(last).map(Value::from).collect()
}
