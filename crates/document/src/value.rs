//! Whole subtrees as plain values: converted, compared and measured.

use serde_json::Value;

use crate::node::Node;
use crate::slot::{IndirectText, Kind, Slot};
use crate::tree::{Syntax, Tree};
use crate::word::Word;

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
        let (left, right) = (self.slots(), other.slots());
        let (left_texts, right_texts) = (&self.tree().store.texts, &other.tree().store.texts);
        let alike = |(a, b): (&Slot, &Slot)| {
            let same_text = || match (&left_texts[a.size as usize], &right_texts[b.size as usize]) {
                (IndirectText::Deferred(a, _), IndirectText::Deferred(b, _)) => a == b,
                (IndirectText::Given(a), IndirectText::Given(b)) => a == b,
                _ => false,
            };
            a.kind == b.kind
                && a.has(Slot::INDIRECT) == b.has(Slot::INDIRECT)
                && a.span().len() == b.span().len()
                && if a.has(Slot::INDIRECT) { same_text() } else { a.size == b.size }
        };
        left.len() == right.len()
            && self_contained(self.tree())
            && self_contained(other.tree())
            && self.spelling() == other.spelling()
            && left.iter().zip(right).all(alike)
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

/// Whether a node's contents are all written inside its span, which aliases and Go source break.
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
    let added_at = |at: usize| match text.as_bytes()[at] {
        0xe2 => 3 * usize::from(text[at..].starts_with(['\u{2028}', '\u{2029}'])),
        byte => usize::from(ADDED_BY_ESCAPE[usize::from(byte)]),
    };
    let (words, rest) = text.as_bytes().as_chunks();
    let mut length = text.len();
    for (number, _) in words.iter().enumerate().filter(|(_, word)| may_need_escape(word)) {
        length += (8 * number..8 * (number + 1)).map(added_at).sum::<usize>();
    }
    if text.as_bytes().last_chunk().is_none_or(may_need_escape) {
        length += (text.len() - rest.len()..text.len()).map(added_at).sum::<usize>();
    }
    length
}

/// 0xe2 starts Unicode's two separators, among other characters.
#[inline]
fn may_need_escape(bytes: &[u8; 8]) -> bool {
    let word = Word::new(bytes);
    let markup = word.equal_to_either(b'"', b'&') | word.equal_to_either(b'<', b'>');
    markup | word.below(0x20) | word.equal(b'\\') | word.equal(0xe2) != 0
}

/// How much longer Go's JSON makes each byte.
static ADDED_BY_ESCAPE: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 1,
            ..0x20 | b'<' | b'>' | b'&' => 5,
            _ => 0,
        };
        byte += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escape_counts_once_wherever_it_stands() {
        let added = [
            ('a', 0),
            ('é', 0),
            ('…', 0),
            ('"', 1),
            ('\n', 1),
            ('\\', 1),
            ('<', 5),
            ('>', 5),
            ('&', 5),
            ('\u{1}', 5),
            ('\u{2028}', 3),
        ];
        for (character, added) in added {
            for (before, after) in
                (0..40).flat_map(|before| (0..20).map(move |after| (before, after)))
            {
                let text = format!("{}{character}{}", "x".repeat(before), "x".repeat(after));
                assert_eq!(escaped_len(&text), text.len() + added, "{text:?}");
            }
        }
    }
}
