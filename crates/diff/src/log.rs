//! Collects changes while a comparison walks two documents.

use crdvet_document::Node;

use crate::change::{Change, Class, Hurts, Topic};

#[derive(Default)]
pub(crate) struct Log<'a> {
    pub changes: Vec<Change<'a>>,
    pub subject: &'a str,
    pub version: Option<&'a str>,
    /// The field that the walk is at.
    pub field: String,
    /// The descriptions of schemas are not compared, which spares decoding them.
    pub omits_docs: bool,
}

/// One thing on the old side and on the new.
#[derive(Clone, Copy)]
pub(crate) struct Pair<T> {
    pub old: T,
    pub new: T,
}

impl<T> Pair<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Pair<U> {
        Pair { old: convert(self.old), new: convert(self.new) }
    }

    pub fn zip<U>(self, other: Pair<U>) -> Pair<(T, U)> {
        Pair { old: (self.old, other.old), new: (self.new, other.new) }
    }

    pub fn differs(&self) -> bool
    where
        T: PartialEq,
    {
        self.old != self.new
    }
}

impl<T> Pair<Option<T>> {
    /// Falls back, side by side, on something that is written.
    pub fn or(self, fallback: Pair<T>) -> Pair<T> {
        self.zip(fallback).map(|(own, fallback)| own.unwrap_or(fallback))
    }

    pub fn both(self) -> Option<Pair<T>> {
        Some(Pair { old: self.old?, new: self.new? })
    }
}

impl<'a> Pair<Node<'a>> {
    /// The members of this name. Null counts as absent.
    pub fn get(self, name: &str) -> Pair<Option<Node<'a>>> {
        self.map(|node| node.get(name).filter(|value| !value.is_null()))
    }
}

impl Pair<Option<Node<'_>>> {
    pub fn same_value(self) -> bool {
        match (self.old, self.new) {
            (Some(old), Some(new)) => old.same_value(new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }

    /// "is added", "is removed" or "changes from `a` to `b`".
    pub fn describe(self) -> String {
        match self.map(|value| value.map(spell)) {
            Pair { old: None, new: Some(new) } => format!("is set to {}", quote(&new)),
            Pair { old: Some(old), new: None } => format!("is removed (it was {})", quote(&old)),
            Pair { old: Some(old), new: Some(new) } => contrast(Pair { old: &old, new: &new }),
            Pair { old: None, new: None } => "changes".into(),
        }
    }
}

impl<'a> Log<'a> {
    pub fn docs(&mut self, places: Pair<Node<'a>>, summary: String) {
        self.add(Class::Docs, Topic::Docs, places, summary);
    }

    pub fn compatible(&mut self, topic: Topic, places: Pair<Node<'a>>, summary: String) {
        self.add(Class::Compatible, topic, places, summary);
    }

    pub fn risky(
        &mut self,
        topic: Topic,
        places: Pair<Node<'a>>,
        summary: String,
    ) -> &mut Change<'a> {
        self.add(Class::Risky, topic, places, summary)
    }

    pub fn breaking(
        &mut self,
        topic: Topic,
        places: Pair<Node<'a>>,
        summary: String,
    ) -> &mut Change<'a> {
        self.add(Class::Breaking, topic, places, summary)
    }

    pub fn add(
        &mut self,
        class: Class,
        topic: Topic,
        places: Pair<Node<'a>>,
        summary: String,
    ) -> &mut Change<'a> {
        self.add_one_sided(class, topic, places.map(Some), summary)
    }

    pub fn add_one_sided(
        &mut self,
        class: Class,
        topic: Topic,
        places: Pair<Option<Node<'a>>>,
        summary: String,
    ) -> &mut Change<'a> {
        self.changes.push_mut(Change {
            topic,
            class,
            subject: self.subject,
            version: self.version,
            field: self.field.clone(),
            summary,
            old: places.old,
            new: places.new,
            hurts: if class < Class::Risky { Hurts::NOBODY } else { usually_hurts(topic) },
            updates: None,
            loss: None,
            witness: None,
            target: None,
        })
    }

    /// Runs `compare` one field further down. A name in brackets is joined without a dot.
    pub fn within<T>(&mut self, name: &str, compare: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.enter(name);
        let outcome = compare(self);
        self.field.truncate(length);
        outcome
    }

    /// Gives the length to cut `field` back to.
    pub fn enter(&mut self, name: &str) -> usize {
        let length = self.field.len();
        if length > 0 && !name.starts_with('[') {
            self.field.push('.');
        }
        self.field.push_str(name);
        length
    }

    /// The current field, for a summary.
    pub fn here(&self) -> String {
        if self.field.is_empty() { "the object".into() } else { format!("`{}`", self.field) }
    }
}

fn usually_hurts(topic: Topic) -> Hurts {
    use Topic::*;
    match topic {
        Docs | ApiAdded | FieldAdded | Loosened => Hurts::NOBODY,
        ApiRemoved | FieldRemoved | TypeChanged | DefaultChanged | PruningChanged
        | StorageMoved | LostInStorage => Hurts::EVERYONE,
        NewlyRequired | EnumNarrowed | BoundTightened | PatternChanged | RuleChanged => {
            Hurts::WRITES
        }
        NamesChanged | ModelRenamed | Other => Hurts::CLIENTS,
        UpdateRefused | MergeChanged => Hurts::WRITERS,
        StatusEnumWidened => Hurts::READERS,
    }
}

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

/// "changes from `a` to `b`". Long texts are shown from just before they part.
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
