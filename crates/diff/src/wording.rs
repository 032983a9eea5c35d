//! How a summary shows a value, or a change of one.

use crdvet_document::Node;

use crate::pair::Pair;

/// Where generated Go keeps an expression that it has no value for.
const GO_EXPRESSION: &str = "x-crdvet-go";
const LONGEST_QUOTE: usize = 100;

/// A string as it is, unless that would hide what it holds; anything else as JSON.
pub(crate) fn spell(value: Node<'_>) -> String {
    match value.as_str() {
        Some(text) if !text.is_empty() && text.trim_matches(' ') == text => text.to_owned(),
        _ if let Some(code) = value.get(GO_EXPRESSION).and_then(Node::as_str) => code.to_owned(),
        _ if value.items().any(|item| item.get(GO_EXPRESSION).is_some()) => {
            format!("[{}]", value.items().map(spell).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_value().to_string(),
    }
}

/// A text on one line, cut to a length that suits a summary.
pub(crate) fn quote(text: &str) -> String {
    let text = one_line(text);
    let ellipsis = if text.chars().count() > LONGEST_QUOTE { "…" } else { "" };
    format!("`{text:.LONGEST_QUOTE$}{ellipsis}`")
}

/// "changes from `a` to `b`". Long texts are shown from just before their first difference.
pub(crate) fn contrast(texts: Pair<&str>) -> String {
    const LEAD_IN: usize = 30;
    let Pair { old, new } = texts.map(one_line);
    if old == new {
        return "changes".into();
    }
    let shared = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let is_long = old.len().max(new.len()) > LONGEST_QUOTE;
    let start = if is_long { old.floor_char_boundary(shared.saturating_sub(LEAD_IN)) } else { 0 };
    let [old, new] = [old, new]
        .map(|text| quote(&format!("{}{}", if start > 0 { "…" } else { "" }, &text[start..])));
    format!("changes from {old} to {new}")
}

fn one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
