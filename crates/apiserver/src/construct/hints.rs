//! The names and literals of a constraint, which seed the search for objects that pass or fail it.

use crdvet_golang::regexp::Pattern;
use crdvet_schema::Keyword;
use serde_json::Value;

use crate::{Compiled, Constraint, Spec, SpecId};

const MOST_OF_EACH: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Fields and functions.
    names: Vec<String>,
    pub(super) strings: Vec<String>,
    numbers: Vec<i64>,
    /// Any member of the value may matter.
    pub(super) all_members: bool,
}

impl Hints {
    pub fn for_constraint(schema: &Compiled, constraint: Constraint) -> Self {
        let spec = &schema[constraint.spec];
        match constraint.keyword {
            Keyword::Validations => Self::for_rule(&spec.rules[constraint.index].text),
            Keyword::MinProperties | Keyword::MaxProperties => {
                Self { all_members: true, ..Self::default() }
            }
            _ => Self::for_branch(schema, constraint.spec),
        }
    }

    /// What a schema's junctors, or a branch of one, ask for.
    pub(super) fn for_branch(schema: &Compiled, id: SpecId) -> Self {
        let mut hints = Self::default();
        hints.add_demands(schema, id, false);
        hints
    }

    fn add_demands(&mut self, schema: &Compiled, id: SpecId, in_branch: bool) {
        let spec = &schema[id];
        spec.required.iter().for_each(|name| add(&mut self.names, name.to_string()));
        spec.allowed
            .iter()
            .filter_map(|value| value.as_str())
            .for_each(|text| add(&mut self.strings, text.to_owned()));
        let example = spec.string_format().map(|format| format.example.to_owned());
        let sample = spec.matcher().and_then(|pattern| pattern.sample(0, 0..=100));
        example.into_iter().chain(sample).for_each(|text| add(&mut self.strings, text));
        let bounds = [spec.limits.minimum, spec.limits.maximum]
            .into_iter()
            .flatten()
            .map(|bound| bound.value as i64);
        bounds
            .chain(spec.allowed.iter().filter_map(|value| value.as_i64()))
            .for_each(|n| add(&mut self.numbers, n));
        for (name, child) in spec.properties.iter().filter(|_| in_branch) {
            add(&mut self.names, name.to_string());
            self.add_demands(schema, *child, true);
        }
        for branch in spec.all_of.iter().chain(&spec.any_of).chain(&spec.one_of).chain(&spec.not) {
            self.add_demands(schema, *branch, true);
        }
    }

    /// Splits a CEL rule into words and literals. Hints are only guesses, so it need not be parsed.
    fn for_rule(rule: &str) -> Self {
        let mut hints = Self::default();
        hints.add_rule(rule);
        hints
    }

    pub fn add_rule(&mut self, rule: &str) {
        let mut rest = rule;
        let mut last_word = "";
        while let Some(first) = rest.chars().next() {
            let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            if first == '\'' || first == '"' {
                let (text, after) = split_string(rest, first, last_word == "r");
                let sample = || Pattern::new(&text).ok()?.sample(0, 0..=100);
                let is_pattern = text.contains(['^', '$', '[', '*', '+', '\\', '|']);
                add(&mut self.strings, is_pattern.then(sample).flatten().unwrap_or(text));
                (rest, last_word) = (after, "");
            } else if is_word(first) {
                (last_word, rest) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
                match last_word.trim_end_matches('u').parse() {
                    Ok(number) => add(&mut self.numbers, number),
                    Err(_) => add(
                        &mut self.names,
                        crdvet_cel::unescape(last_word).map_or(last_word.into(), Into::into),
                    ),
                }
            } else {
                rest = &rest[first.len_utf8()..];
            }
        }
    }

    /// A rule that compares two fields is met by giving one the other's value or size.
    pub(super) fn add_values(&mut self, value: &Value) {
        match value {
            Value::Number(number) if let Some(integer) = number.as_i64() => {
                add(&mut self.numbers, integer)
            }
            Value::Array(items) if items.len() > 2 => add(&mut self.numbers, items.len() as i64),
            Value::Object(members) => {
                for (name, member) in members {
                    if self.mentions(name) {
                        self.add_values(member);
                    }
                }
            }
            _ => {}
        }
    }

    /// A rule such as `self == oldSelf` names no field, so every member may matter.
    pub fn or_all_members(mut self, spec: &Spec) -> Self {
        self.all_members |= !spec.properties.iter().any(|(name, _)| self.mentions(name));
        self
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    /// Each number, and those on either side of it.
    pub(super) fn near_numbers(&self) -> impl Iterator<Item = i64> {
        self.numbers.iter().flat_map(|&n| [n, n.saturating_add(1), n.saturating_sub(1)])
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_OF_EACH && !list.contains(&item) {
        list.push(item);
    }
}

/// The content of the string that starts `text`, and what follows it.
fn split_string(text: &str, quote: char, is_raw: bool) -> (String, &str) {
    let fence =
        if text[1..].starts_with(&quote.to_string().repeat(2)) { &text[..3] } else { &text[..1] };
    let body = &text[fence.len()..];
    let mut content = String::new();
    let mut characters = body.char_indices();
    while let Some((at, c)) = characters.next() {
        if let Some(after) = body[at..].strip_prefix(fence) {
            return (content, after);
        }
        content.extend(if c == '\\' && !is_raw {
            characters.next().map(|(_, c)| c)
        } else {
            Some(c)
        });
    }
    (content, "")
}
