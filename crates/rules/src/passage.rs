//! The whole of a changed value, for showing the two sides of a change next to each other.

use std::ops::Range;

use crdvet_document::{Kind, Node};

use crate::words::shortened;

/// A longer map or list is shown as an outline.
const MOST_LINES: usize = 24;
/// Room for the longest CEL rules, and little enough for a file that is one line of JSON.
const MOST_CHARACTERS: usize = 8_000;
const OUTLINE_WIDTH: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// Each with its number. An outline skips some.
    pub lines: Vec<(u32, String)>,
    pub is_scalar: bool,
    /// This side lacks the changed value, and the lines are of what would hold it.
    pub only_surrounds: bool,
}

impl Passage {
    /// `other` is the place on the other side.
    pub(crate) fn of(node: Node<'_>, other: Option<Node<'_>>) -> Self {
        let is_scalar = !matches!(node.kind(), Kind::Map | Kind::List);
        let only_surrounds = !is_scalar && other.is_some_and(|other| is_further_out(node, other));
        let (first, whole) = written(node);
        let is_short =
            || whole.value.len() <= MOST_CHARACTERS && whole.value.lines().count() <= MOST_LINES;
        if is_scalar || is_short() {
            let text = whole.shortened(MOST_CHARACTERS);
            let lines = (first..).zip(text.lines().map(str::to_owned)).collect();
            return Self { lines, is_scalar, only_surrounds };
        }
        let members = node.entries().map(|entry| entry.value).chain(node.items());
        let heading =
            |key: Node<'_>| SourceText::of(key, key.span()).shortened(OUTLINE_WIDTH) + ":";
        let mut lines = Vec::from_iter(node.key().map(|key| (first, heading(key))));
        lines.extend(members.take(MOST_LINES).map(|member| {
            let (line, text) = written(member);
            let start = text.shortened(OUTLINE_WIDTH);
            match start.split_once('\n') {
                Some((head, _)) => (line, format!("{} …", head.trim_end())),
                None => (line, start),
            }
        }));
        if node.len() > MOST_LINES {
            lines.last_mut().into_iter().for_each(|(_, last)| *last += "  # and more");
        }
        Self { lines, is_scalar, only_surrounds }
    }
}

/// The two sides may be laid out differently, so a shorter path with the same last key is still the same value.
fn is_further_out(node: Node<'_>, other: Node<'_>) -> bool {
    let (path, other) = (node.path(), other.path());
    path.steps().len() < other.steps().len() && path.steps().last() != other.steps().last()
}

/// The line on which a value starts, and its text with its key.
fn written(node: Node<'_>) -> (u32, SourceText<'_>) {
    let start = node.key().unwrap_or(node).span().start;
    (node.tree().position(start).line, SourceText::of(node, start..node.span().end))
}

/// Borrowed, since each of thousands of changes may lie in the same huge map.
struct SourceText<'a> {
    indentation: &'a str,
    value: &'a str,
}

impl<'a> SourceText<'a> {
    fn of(node: Node<'a>, Range { start, end }: Range<usize>) -> Self {
        let (text, line) = (node.tree().text(), node.tree().line_span(start));
        let lead = text.get(line.start..start).unwrap_or_default();
        let indentation = if lead.chars().all(|c| matches!(c, ' ' | '-')) { lead } else { "" };
        // An alias has the span of its anchor, which may come before its key.
        let value = text.get(start..end).or(text.get(start..line.end)).unwrap_or_default();
        Self { indentation, value: value.trim_end() }
    }

    fn shortened(&self, limit: usize) -> String {
        let room = limit.saturating_sub(self.indentation.len());
        format!("{}{}", self.indentation, shortened(self.value, room))
    }
}
