//! Groups of comments as go/parser forms them, their markers, and their text as
//! `ast.CommentGroup.Text` gives it.

use super::{GoFile, Span, Token};

/// Comments with no token and no empty line between them.
#[derive(Clone, Debug)]
pub struct CommentGroup {
    pub span: Span,
    /// Where the next token starts.
    pub next: usize,
    pub role: CommentRole,
    /// It stands between declarations, and not inside one.
    pub is_top_level: bool,
}

/// Where a group is, relative to the token after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentRole {
    /// Directly above it.
    Doc,
    /// The nearest one that is not directly above it.
    Closest,
    /// Further up.
    Far,
    /// At the end of the line of a field, or of one import, type, constant or variable. go/ast gives
    /// such a comment to what it follows. After anything else, as after a function, it is free.
    Trailing,
}

/// What the parser knows of the space between two tokens.
#[derive(Clone, Copy, Default)]
pub(super) struct Between {
    /// It lies between two declarations.
    pub is_top_level: bool,
    /// It follows something that takes a [trailing](CommentRole::Trailing) comment.
    pub takes_trailing: bool,
}

/// Groups comments while a file is parsed (`parser.next` in go/parser).
#[derive(Default)]
pub(super) struct CommentGrouper {
    pub groups: Vec<CommentGroup>,
    /// The groups from this one on have had no token after them yet.
    first_open: usize,
    /// The first open group starts on the line of the token before it.
    starts_on_code_line: bool,
}

impl CommentGrouper {
    pub fn add(&mut self, comment: Token, follows_token: bool) {
        let open = &mut self.groups[self.first_open..];
        // A group that starts after code ends with that line.
        let reach = u32::from(!(open.len() == 1 && self.starts_on_code_line));
        match open.last_mut() {
            Some(group) if comment.line_ends <= reach => group.span.end = comment.end,
            last => {
                if last.is_none() {
                    self.starts_on_code_line = follows_token && comment.line_ends == 0;
                }
                let (span, role) = (comment.span(), CommentRole::Far);
                self.groups.push(CommentGroup { span, next: 0, role, is_top_level: false });
            }
        }
    }

    /// Gives the open groups their roles, now that the token after them is known.
    pub fn close(&mut self, next: Token, between: Between) {
        let open = &mut self.groups[self.first_open..];
        let is_end = next.span().is_empty();
        let has_doc =
            next.line_ends == 1 && !is_end && !(open.len() == 1 && self.starts_on_code_line);
        let mut roles =
            [CommentRole::Doc, CommentRole::Closest].into_iter().skip(usize::from(!has_doc));
        for (index, group) in open.iter_mut().enumerate().rev() {
            (group.next, group.is_top_level) = (next.start, between.is_top_level);
            group.role = if index == 0 && self.starts_on_code_line && between.takes_trailing {
                CommentRole::Trailing
            } else {
                roles.next().unwrap_or(CommentRole::Far)
            };
        }
        self.first_open = self.groups.len();
    }
}

impl GoFile {
    /// The groups between the token at `start` and the one before it.
    pub fn groups_before(&self, start: usize) -> &[CommentGroup] {
        let rest = &self.comments[self.comments.partition_point(|group| group.next < start)..];
        &rest[..rest.iter().take_while(|group| group.next == start).count()]
    }

    /// Each comment of a group with its offset, delimiters included.
    pub fn comments_in(&self, group: &CommentGroup) -> impl Iterator<Item = (usize, &str)> {
        let (mut rest, end) = (&self.text[group.span.clone()], group.span.end);
        std::iter::from_fn(move || {
            rest = rest.trim_ascii_start();
            let length = match rest.strip_prefix("/*") {
                Some(inside) => inside.find("*/")? + 4,
                None => memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()),
            };
            let comment = (end - rest.len(), &rest[..length]);
            rest = &rest[length..];
            (length > 0).then_some(comment)
        })
    }

    /// The markers of a group, each from its `+` on (`isMarkerComment` in controller-tools).
    pub fn markers_in(&self, group: &CommentGroup) -> impl Iterator<Item = Span> {
        self.comments_in(group).filter_map(|(start, comment)| marker_span(start, comment))
    }

    /// The lines of the doc comment of the token at `start`, less markers and directives.
    pub fn doc_lines(&self, start: usize) -> Vec<&str> {
        let doc = self.groups_before(start).last().filter(|group| group.role == CommentRole::Doc);
        let (mut lines, mut has_block) = (Vec::<&str>::new(), false);
        for (_, comment) in doc.into_iter().flat_map(|group| self.comments_in(group)) {
            let text = match comment.strip_prefix("//") {
                Some(text) if marker_of(comment).is_some() || is_directive(text) => continue,
                Some(text) => text.strip_prefix(' ').unwrap_or(text),
                None => {
                    has_block = true;
                    &comment[2..comment.len() - 2]
                }
            };
            for line in text.split('\n').map(|line| line.trim_end_matches([' ', '\t', '\r'])) {
                if !line.is_empty() || lines.last().is_some_and(|last| !last.is_empty()) {
                    lines.push(line);
                }
            }
        }
        lines.pop_if(|last| last.is_empty());
        if has_block {
            lines.iter_mut().for_each(|line| *line = line.trim());
        }
        lines
    }
}

/// Where the marker is in a comment that starts at `start`, if it is one.
pub(super) fn marker_span(start: usize, comment: &str) -> Option<Span> {
    let marker = marker_of(comment)?;
    let end = start + comment.trim_end().len();
    Some(end - marker.len()..end)
}

fn marker_of(comment: &str) -> Option<&str> {
    Some(comment.strip_prefix("//")?.trim()).filter(|text| text.starts_with('+'))
}

/// `go:generate`, `nolint:lll` and the like, as go/ast's `isDirective` tells them.
pub fn is_directive(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let name = text.bytes().take_while(|&byte| is_plain(byte)).count();
    match &text.as_bytes()[name..] {
        [b':', next, ..] => name > 0 && is_plain(*next),
        [b' ', ..] => matches!(&text[..name], "line" | "extern" | "export"),
        _ => false,
    }
}
