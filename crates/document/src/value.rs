//! Whole subtrees as plain values: converted, compared and measured.

use serde_json::Value;

use crate::node::Node;
use crate::slot::{IndirectText, Kind, Slot};
use crate::tree::{Syntax, Tree};

impl Node<'_> {
    /// The plain value, with numbers as they reach the server: an i64 or an f64.
    pub fn to_value(self) -> Value {
        match self.kind() {
            Kind::Null => Value::Null,
            Kind::Bool => self.as_bool().into(),
            Kind::Int | Kind::Float => {
                self.as_i64().map_or_else(|| self.as_f64().into(), Value::from)
            }
            Kind::String => self.text().into(),
            Kind::List => self.items().map(Node::to_value).collect(),
            Kind::Map => {
                // Collecting would sort a copy first, which costs more than it saves on maps this small.
                let mut members = serde_json::Map::new();
                members.extend(
                    self.entries().map(|entry| (entry.name.to_owned(), entry.value.to_value())),
                );
                members.into()
            }
        }
    }

    /// Whether the plain values are equal, however they are written and in whichever tree.
    pub fn same_value(self, other: Node<'_>) -> bool {
        if self.written_alike(other) {
            return true;
        }
        match (self.kind(), other.kind()) {
            (Kind::Null, Kind::Null) => true,
            (Kind::Bool, Kind::Bool) => self.as_bool() == other.as_bool(),
            (Kind::Int | Kind::Float, Kind::Int | Kind::Float) => {
                self.as_i64() == other.as_i64() && self.as_f64() == other.as_f64()
            }
            (Kind::String, Kind::String) => self.text() == other.text(),
            (Kind::List, Kind::List) => {
                self.len() == other.len()
                    && self.items().zip(other.items()).all(|(a, b)| a.same_value(b))
            }
            (Kind::Map, Kind::Map) => {
                self.len() == other.len()
                    && self.entries().all(|entry| {
                        other.get(entry.name).is_some_and(|value| entry.value.same_value(value))
                    })
            }
            _ => false,
        }
    }

    /// A quick test that implies [`Node::same_value`] and decodes nothing: the same bytes, read
    /// the same way. (Equal bytes alone can differ by their column or by a tag before them.)
    pub fn written_alike(self, other: Node<'_>) -> bool {
        let (ours, theirs) = (self.slots(), other.slots());
        let (our_texts, their_texts) = (&self.tree().store.texts, &other.tree().store.texts);
        let alike = |(a, b): (&Slot, &Slot)| {
            let same_text = || match (&our_texts[a.size as usize], &their_texts[b.size as usize]) {
                (IndirectText::Deferred(a, _), IndirectText::Deferred(b, _)) => a == b,
                (IndirectText::Given(a), IndirectText::Given(b)) => a == b,
                _ => false,
            };
            a.kind == b.kind
                && a.has(Slot::INDIRECT) == b.has(Slot::INDIRECT)
                && a.span().len() == b.span().len()
                && if a.has(Slot::INDIRECT) { same_text() } else { a.size == b.size }
        };
        ours.len() == theirs.len()
            && self_contained(self.tree())
            && self_contained(other.tree())
            && self.spelling() == other.spelling()
            && ours.iter().zip(theirs).all(alike)
    }

    /// The bytes of Go's compact JSON for this value, in which `<`, `>` and `&` are escaped.
    pub fn json_len(self) -> usize {
        let punctuation = self.len().max(1) + 1;
        match self.kind() {
            Kind::Null => 4,
            Kind::Bool => 4 + usize::from(self.as_bool() == Some(false)),
            Kind::Int | Kind::Float => match (self.as_i64(), self.as_f64()) {
                (Some(integer), _) => integer.to_string().len(),
                (None, float) => float.map_or(0, float_len),
            },
            Kind::String => self.quoted_len(),
            Kind::List => punctuation + self.items().map(Node::json_len).sum::<usize>(),
            Kind::Map => {
                let entries = self.entries().map(|e| escaped_len(e.name) + 3 + e.value.json_len());
                punctuation + entries.sum::<usize>()
            }
        }
    }

    fn quoted_len(self) -> usize {
        let mut length = 2;
        match self.indirect_text() {
            Some(IndirectText::Deferred(folded, _)) => {
                folded.unfold(self.spelling(), |_, part| length += escaped_len(part));
            }
            _ => length += escaped_len(self.text()),
        }
        length
    }
}

/// Whether all that a node holds is written within its span.
fn self_contained(tree: &Tree) -> bool {
    !tree.has_aliases() && tree.syntax() != Syntax::Go
}

fn float_len(float: f64) -> usize {
    if (1e-6..1e21).contains(&float.abs()) {
        return float.to_string().len();
    }
    // Go writes a sign before a positive exponent.
    format!("{float:e}").len() + usize::from(float.abs() >= 1.0)
}

fn escaped_len(text: &str) -> usize {
    // Most texts need no escape, and this test of them compiles to vector instructions.
    let is_special = |b: u8| (b < 0x20) | matches!(b, b'"' | b'\\' | b'<' | b'>' | b'&' | 0xe2);
    if !text.bytes().fold(false, |found, byte| found | is_special(byte)) {
        return text.len();
    }
    let added = |byte: u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 1,
        ..0x20 | b'<' | b'>' | b'&' => 5,
        _ => 0,
    };
    let separators =
        if text.is_ascii() { 0 } else { text.matches(['\u{2028}', '\u{2029}']).count() };
    text.len() + text.bytes().map(added).sum::<usize>() + 3 * separators
}
