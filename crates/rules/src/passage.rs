//! The whole of a changed value, for showing the two sides of a change next to each other.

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
        let (first, text) = written(node);
        if is_scalar || text.lines().count() <= MOST_LINES && text.len() <= MOST_CHARACTERS {
            let lines = (first..)
                .zip(shortened(&text, MOST_CHARACTERS).lines().map(str::to_owned))
                .collect();
            return Self { lines, is_scalar, only_surrounds };
        }
        let members = node.entries().map(|entry| entry.value).chain(node.items());
        let mut lines = Vec::from_iter(node.key().map(|key| (first, written_line(key) + ":")));
        lines.extend(members.take(MOST_LINES).map(|member| {
            let (line, text) = written(member);
            let head = shortened(text.lines().next().unwrap_or_default(), OUTLINE_WIDTH);
            (line, if text.contains('\n') { head + " …" } else { head })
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

/// The line on which a value starts, and its text with its key and its indentation.
fn written(node: Node<'_>) -> (u32, String) {
    let start = node.key().unwrap_or(node).span().start;
    (node.tree().position(start).line, text_between(node, start, node.span().end))
}

fn written_line(key: Node<'_>) -> String {
    text_between(key, key.span().start, key.span().end)
}

fn text_between(node: Node<'_>, start: usize, end: usize) -> String {
    let (tree, text) = (node.tree(), node.tree().text());
    let lead = text.get(tree.line_span(start).start..start).unwrap_or_default();
    let indentation = if lead.chars().all(|c| matches!(c, ' ' | '-')) { lead } else { "" };
    // An alias has the span of its anchor, which may come before its key.
    let value =
        text.get(start..end).or(text.get(start..tree.line_span(start).end)).unwrap_or_default();
    format!("{indentation}{}", value.trim_end())
}
