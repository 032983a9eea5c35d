//! How a rule says where a fault is. `locate.rs` turns that into a line and an excerpt.

use std::ops::Range;

use crdvet_document::{Kind, Node, Position, Style};

/// A place within a file. It holds no text and borrows no tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The file as a whole.
    File,
    /// Bytes of the YAML, JSON or Go that the rule was handed.
    Span { start: usize, end: usize },
    /// For a summary, whose file is read again as it is written. A masked template has the lines and
    /// columns of the written one, but other offsets.
    Position { start: Position, length: u32 },
}

impl Place {
    /// A scalar stands for itself. A map, a list or a block is shown by its key, which is easier to find.
    pub fn of(node: Node<'_>) -> Self {
        Self::span(shown_span(node))
    }

    pub fn span(bytes: Range<usize>) -> Self {
        Self::Span { start: bytes.start, end: bytes.end }
    }

    /// A part of a scalar's decoded text. An empty part is the one byte at which it starts.
    pub(crate) fn within(node: Node<'_>, part: Range<usize>) -> Self {
        let start = node.offset_within(part.start);
        let text = node.as_str().unwrap_or_default();
        // The place of what follows the part may be on the next line, so its last character is looked up.
        let last = text.get(part.clone()).and_then(|part| part.chars().next_back());
        let end = last
            .map_or(start, |last| node.offset_within(part.end - last.len_utf8()) + last.len_utf8());
        Self::span(start..end.max(start + 1))
    }

    pub(crate) fn byte(offset: usize) -> Self {
        Self::span(offset..offset + 1)
    }

    /// Like [`Self::of`], for a place that outlives its tree.
    pub(crate) fn for_summary(node: Node<'_>) -> Self {
        let span = shown_span(node);
        Self::Position { start: node.tree().position(span.start), length: span.len() as u32 }
    }

    /// The place without its length, for telling whether two findings point at the same text.
    pub(crate) fn start(self) -> Self {
        match self {
            Self::File => self,
            Self::Span { start, .. } => Self::span(start..start),
            Self::Position { start, .. } => Self::Position { start, length: 0 },
        }
    }
}

pub(crate) fn shown_span(node: Node<'_>) -> Range<usize> {
    let is_long = matches!(node.kind(), Kind::Map | Kind::List) || node.style() == Style::Block;
    let shown = if is_long || node.span().is_empty() { node.key().unwrap_or(node) } else { node };
    shown.span()
}
