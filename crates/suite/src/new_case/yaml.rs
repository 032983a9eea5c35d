//! Writes cases as YAML that is short enough to read: small values stay on one line, and a long text that
//! is repeated is written once, under an anchor.

use crdvet_document::to_yaml;
use foldhash::HashMap;
use serde_json::Value;

use super::{Expectation, NewCase, Requests};

const WIDTH: usize = 100;
/// A collection whose members are all at most this wide is wrapped like a paragraph.
const NARROW: usize = 48;
/// An object of at most this many lines is repeated, so that a reader need not look for it in another case.
const FEW_LINES: usize = 6;
/// `apiVersion` and `kind`.
const BARE_LINES: usize = 2;

/// Each case as an item of a list, with no indentation. Later items may refer to anchors in earlier ones.
pub fn cases_to_yaml(cases: &[(String, &NewCase)]) -> Vec<String> {
    let objects: Vec<_> = cases.iter().map(|(_, case)| object_texts(case)).collect();
    let mut anchors = Anchors::new("object");
    for of_one_case in &objects {
        for (_, text) in of_one_case {
            let is_echoed = of_one_case.iter().filter(|(_, other)| other == text).count() > 1;
            if text.lines().count() > if is_echoed { BARE_LINES } else { FEW_LINES } {
                anchors.count(text);
            }
        }
    }
    let mut items = Vec::new();
    for ((name, case), objects) in cases.iter().zip(&objects) {
        let mut item = format!("- name: {}\n", prose(name));
        for (key, text) in objects {
            let block: String = text.lines().map(|line| format!("\n    {line}")).collect();
            item += &format!("  {key}: {}\n", anchors.spell(text, format!("|{block}")));
        }
        if let Expectation::Refused { errors, is_at_status } = &case.expectation {
            item += if *is_at_status { "  expectedStatusError:" } else { "  expectedError:" };
            match &errors[..] {
                [only] => item += &format!(" {}", prose(only)),
                _ => item.extend(errors.iter().map(|error| format!("\n  - {}", prose(error)))),
            }
            item.push('\n');
        }
        items.push(item);
    }
    items
}

/// A value in YAML's flow style.
pub fn on_one_line(value: &Value) -> String {
    Spelled::of(value, &mut Anchors::new("")).flow()
}

fn object_texts(case: &NewCase) -> Vec<(&'static str, String)> {
    let mut objects = match &case.requests {
        Requests::Create(object) => vec![("initial", object)],
        Requests::Update { initial, updated } => vec![("initial", initial), ("updated", updated)],
        Requests::Apply { initial, applied } => vec![("initial", initial), ("applied", applied)],
    };
    if let Expectation::Stored(stored) = &case.expectation {
        objects.push(("expected", stored));
    }
    objects.into_iter().map(|(key, object)| (key, object_text(object))).collect()
}

fn object_text(object: &Value) -> String {
    let mut anchors = Anchors::new("text");
    count_long_strings(object, &mut anchors);
    Spelled::of(object, &mut anchors).block().join("\n")
}

fn count_long_strings<'v>(value: &'v Value, anchors: &mut Anchors<'v>) {
    match value {
        Value::String(text) if text.len() > NARROW / 2 => anchors.count(text),
        Value::Array(items) => items.iter().for_each(|item| count_long_strings(item, anchors)),
        Value::Object(members) => {
            members.values().for_each(|member| count_long_strings(member, anchors))
        }
        _ => {}
    }
}

/// Names the texts that stand more than once.
struct Anchors<'v> {
    prefix: &'static str,
    uses: HashMap<&'v str, usize>,
    numbers: HashMap<&'v str, usize>,
}

impl<'v> Anchors<'v> {
    fn new(prefix: &'static str) -> Self {
        Self { prefix, uses: HashMap::default(), numbers: HashMap::default() }
    }

    fn count(&mut self, text: &'v str) {
        *self.uses.entry(text).or_default() += 1;
    }

    /// Call it in the order of the document.
    fn spell(&mut self, text: &'v str, in_full: String) -> String {
        let (prefix, next) = (self.prefix, self.numbers.len() + 1);
        if self.uses.get(text).is_none_or(|uses| *uses < 2) {
            return in_full;
        }
        match *self.numbers.entry(text).or_insert(next) {
            number if number == next => format!("&{prefix}{number} {in_full}"),
            number => format!("*{prefix}{number}"),
        }
    }
}

/// A value whose scalars have their spelling. Each member has a label: `key: `, or nothing in a list.
enum Spelled {
    Scalar(String),
    Collection { is_list: bool, members: Vec<(String, Spelled)> },
}

impl Spelled {
    fn of<'v>(value: &'v Value, anchors: &mut Anchors<'v>) -> Self {
        match value {
            Value::String(text) => Self::Scalar(anchors.spell(text, word(text))),
            Value::Array(items) => {
                let members = items.iter().map(|item| (String::new(), Self::of(item, anchors)));
                Self::Collection { is_list: true, members: members.collect() }
            }
            Value::Object(members) => {
                let members = members
                    .iter()
                    .map(|(name, member)| (word(name) + ": ", Self::of(member, anchors)));
                Self::Collection { is_list: false, members: members.collect() }
            }
            other => Self::Scalar(other.to_string()),
        }
    }

    fn flow(&self) -> String {
        match self {
            Self::Scalar(text) => text.clone(),
            Self::Collection { is_list, members } => {
                let members: Vec<_> =
                    members.iter().map(|(label, member)| label.clone() + &member.flow()).collect();
                bracketed(*is_list, &members.join(", "))
            }
        }
    }

    /// The lines of a collection, with each member starting a line of its own.
    fn block(&self) -> Vec<String> {
        let Self::Collection { is_list, members } = self else { return vec![self.flow()] };
        let mut lines = Vec::new();
        for (label, member) in members {
            let (mut member_lines, is_flow) = match member.wrapped() {
                Some(wrapped) => (wrapped.into_iter(), true),
                None => (member.block().into_iter(), false),
            };
            lines.push(match (is_list, is_flow) {
                (true, _) => format!("- {}", member_lines.next().unwrap_or_default()),
                (false, true) => format!("{label}{}", member_lines.next().unwrap_or_default()),
                (false, false) => label.trim_end().to_owned(),
            });
            lines.extend(member_lines.map(|line| format!("  {line}")));
        }
        lines
    }

    /// The lines of the flow style, if that reads well.
    fn wrapped(&self) -> Option<Vec<String>> {
        let flow = self.flow();
        let Self::Collection { is_list, members } = self else { return Some(vec![flow]) };
        if flow.len() <= WIDTH {
            return Some(vec![flow]);
        }
        let mut lines = vec![String::new()];
        for (label, member) in members {
            let text = member.flow();
            if text.len() > NARROW && !matches!(member, Self::Scalar(_)) {
                return None;
            }
            let line = lines.last_mut()?;
            match line.len() + label.len() + text.len() {
                _ if line.is_empty() => *line = format!("{label}{text}"),
                ..=WIDTH => *line += &format!(", {label}{text}"),
                _ => {
                    line.push(',');
                    lines.push(format!("{label}{text}"));
                }
            }
        }
        Some(bracketed(*is_list, &lines.join("\n")).lines().map(str::to_owned).collect())
    }
}

fn bracketed(is_list: bool, members: &str) -> String {
    if is_list { format!("[{members}]") } else { format!("{{{members}}}") }
}

/// A string that may stand inside brackets.
fn word(text: &str) -> String {
    let is_simple = text.chars().all(|c| c.is_ascii_alphanumeric() || "_./-".contains(c));
    if is_simple && is_plain(text) { text.to_owned() } else { quoted(text) }
}

/// A string that has the rest of its line.
fn prose(text: &str) -> String {
    if !text.chars().all(|c| matches!(c, ' '..='~')) {
        return quoted(text);
    }
    let has_syntax = text.contains(": ") || text.contains(" #") || text.ends_with([':', ' ']);
    match !has_syntax && text.split(' ').next().is_some_and(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', "''")),
    }
}

/// Whether YAML reads a word as that string, and not as a number or a boolean.
fn is_plain(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic()) && to_yaml(&word.into()).trim_end() == word
}

fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        ' '..='~' => c.to_string(),
        ..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use crdvet_document::Tree;
    use serde_json::json;

    use super::*;

    #[test]
    fn an_object_is_read_back_as_it_was() {
        let long = "a, b: #c ".repeat(20);
        let odd = json!(["yes", "1e3", "", "~", "é\n\u{85}😀", "-", "a b", 1.5, null]);
        let rows = vec![json!({"on": long, "odd": odd}); 3];
        let object = json!({"spec": {"rows": rows, "nested": [[rows]], "many": vec!["word"; 70]}});
        let text = object_text(&object);
        assert_eq!(text.matches("a, b").count(), 20, "the long text stands once");
        let tree = Tree::read(text.into_bytes());
        assert_eq!(tree.documents().next().map(|node| node.to_value()), Some(object));
    }
}
