//! A position with enough of the text around it to show it after the file is gone.

use std::ops::Range;

use crdvet_document::{Node, Tree};

use crate::{Passage, Place};

/// Bytes kept on each side of a position, so that a one-line JSON file makes no huge finding.
const WINDOW: usize = 120;
const LINES_BEFORE: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The line, or the part of a long line that holds the position.
    pub text: String,
    /// The bytes of `text` to underline.
    pub marked: Range<usize>,
    /// The lines above, in order.
    pub before: Vec<String>,
    /// For one side of a change, all of the changed value.
    pub whole: Option<Box<Passage>>,
}

impl Excerpt {
    pub fn of(node: Node<'_>) -> Self {
        Self::of_place(node.tree(), Place::of(node))
    }

    pub fn of_place(tree: &Tree, place: Place) -> Self {
        match place {
            Place::File => Self::unread(),
            Place::Span { start, end } => Self::at(tree, start..end),
            Place::Position { start, length } => {
                let start = tree.offset(start);
                Self::at(tree, start..start + length as usize)
            }
        }
    }

    pub fn at(tree: &Tree, span: Range<usize>) -> Self {
        let text = tree.text();
        let start = text.floor_char_boundary(span.start);
        let position = tree.position(start);
        let line = tree.line_span(start);
        let start = start.clamp(line.start, line.end);
        let from = text.ceil_char_boundary(start.saturating_sub(WINDOW)).max(line.start);
        let to = text.floor_char_boundary(start + WINDOW).min(line.end);
        let head = if from > line.start { "…" } else { "" };
        let tail = if to < line.end { "…" } else { "" };
        let in_excerpt = |offset: usize| head.len() + offset - from;
        let end = text.floor_char_boundary(span.end).clamp(start, to);
        Self {
            line: position.line,
            column: position.column,
            text: format!("{head}{}{tail}", &text[from..to]),
            marked: in_excerpt(start)..in_excerpt(end),
            before: lines_before(tree, line.start, position.line),
            whole: None,
        }
    }

    /// The top of a file that could not be read.
    pub fn unread() -> Self {
        Self {
            line: 1,
            column: 1,
            text: String::new(),
            marked: 0..0,
            before: Vec::new(),
            whole: None,
        }
    }
}

fn lines_before(tree: &Tree, mut line_start: usize, line: u32) -> Vec<String> {
    let text = tree.text();
    let mut lines = Vec::new();
    for _ in 0..LINES_BEFORE.min(line as usize - 1) {
        let span = tree.line_span(text.floor_char_boundary(line_start.saturating_sub(1)));
        let end = text.floor_char_boundary(span.start + WINDOW).min(span.end);
        let tail = if end < span.end { "…" } else { "" };
        lines.push(format!("{}{tail}", &text[span.start..end]));
        line_start = span.start;
    }
    lines.reverse();
    lines
}
