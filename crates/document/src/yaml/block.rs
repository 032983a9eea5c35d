//! The fast path: the block style that generators emit, read line by line with no tokens.
//!
//! It returns `None` on anything else: anchors, tags, flow collections with contents, `?` keys,
//! stray tabs, and every fault. The full parser then reads the piece, so only it has to word the
//! errors.

use std::ops::Range;

use super::expand::{add_key, add_plain};
use super::extent;
use super::lines::{Breaks, count_spaces, find_either_or_control, is_marker};
use crate::builder::{Builder, Scalar};
use crate::resolve::needs_resolving;
use crate::slot::{Kind, Style};
use crate::unfold::Folded;

pub(super) fn read(builder: &mut Builder<'_>, piece: Range<usize>) -> Option<()> {
    let bytes = &builder.source.as_bytes()[..piece.end];
    let mut reader = BlockReader { builder, bytes, at: piece.start, column: 0, end: 0 };
    if bytes[piece.start..].starts_with(b"\xef\xbb\xbf") {
        return None;
    }
    if bytes[piece.start..].starts_with(b"---") && is_marker(bytes, piece.start) {
        reader.finish_line(piece.start + 3)?;
    } else {
        reader.next_content(piece.start);
    }
    if reader.column != END {
        let key = reader.key()?;
        reader.map(key)?;
    }
    (reader.column == END).then_some(())
}

/// The column at the end of the piece, which closes every collection.
const END: isize = -1;

/// go-yaml looks no further than this for the colon after a key.
const LONGEST_KEY: usize = 1000;

struct BlockReader<'b, 's> {
    builder: &'b mut Builder<'s>,
    bytes: &'s [u8],
    /// The next thing to read, and its column.
    at: usize,
    column: isize,
    /// Where the last node ends.
    end: usize,
}

struct BlockKey {
    name: Scalar,
    /// The offset after its colon.
    after: usize,
}

impl BlockReader<'_, '_> {
    /// Reads the node at `at`, inside a collection whose column is `outer`.
    fn node(&mut self, outer: isize) -> Option<()> {
        if self.at_dash() {
            return self.list();
        }
        match self.key() {
            Some(key) => self.map(key),
            None => self.scalar(self.at, outer),
        }
    }

    fn map(&mut self, mut key: BlockKey) -> Option<()> {
        let column = self.column;
        self.builder.open(Kind::Map, Style::Block, self.at).ok()?;
        loop {
            let BlockKey { name, after } = key;
            if name.style == Style::Plain && needs_resolving(&self.bytes[name.span.clone()]) {
                (&self.bytes[name.span.clone()] != b"<<").then_some(())?;
                add_key(self.builder, name).ok()?;
            } else {
                let id = self.builder.scalar(Kind::String, name);
                self.builder.mark_key(id);
            }
            let start = self.skip_spaces(after);
            if !self.ends_line(start) {
                self.scalar(start, column)?;
            } else {
                self.finish_line(start)?;
                if self.column > column {
                    self.node(column)?;
                } else if self.column == column && self.at_dash() {
                    self.list()?;
                } else {
                    self.null(after);
                }
            }
            if self.column != column {
                return self.close(column);
            }
            self.builder.check_size(self.at).ok()?;
            key = self.key()?;
        }
    }

    fn list(&mut self) -> Option<()> {
        let column = self.column;
        self.builder.open(Kind::List, Style::Block, self.at).ok()?;
        while self.column == column && self.at_dash() {
            self.builder.check_size(self.at).ok()?;
            let after = self.at + 1;
            let start = self.skip_spaces(after);
            if self.ends_line(start) {
                self.finish_line(start)?;
            } else {
                (self.column, self.at) = (column + (start - self.at) as isize, start);
            }
            if self.column > column {
                self.node(column)?;
            } else {
                self.null(after);
            }
        }
        self.close(column)
    }

    #[inline]
    fn close(&mut self, column: isize) -> Option<()> {
        self.builder.close(self.end);
        (self.column <= column).then_some(())
    }

    fn null(&mut self, at: usize) {
        self.builder.scalar(Kind::Null, Scalar::plain(at..at));
        self.end = at;
    }

    /// The key at `at`, if there is a simple one.
    #[inline(always)]
    fn key(&self) -> Option<BlockKey> {
        let start = self.at;
        let name = match self.byte(start) {
            b'"' | b'\'' => match extent::quoted(self.bytes, start, Breaks::Usual).ok()? {
                (name, None) => name,
                (_, Some(_)) => return None,
            },
            _ if !self.starts_plain(start)
                || (self.column == 0 && is_marker(self.bytes, start)) =>
            {
                return None;
            }
            _ => {
                let stop = self.plain_stop(start);
                (self.bytes[stop - 1] != b' ').then_some(Scalar::plain(start..stop))?
            }
        };
        let colon = name.span.end;
        let is_key = self.byte(colon) == b':' && self.is_gap(colon + 1);
        (is_key && name.span.len() <= LONGEST_KEY).then_some(BlockKey { name, after: colon + 1 })
    }

    #[inline]
    fn scalar(&mut self, start: usize, outer: isize) -> Option<()> {
        match self.byte(start) {
            b'"' | b'\'' => {
                let (scalar, _) = extent::quoted(self.bytes, start, Breaks::Usual).ok()?;
                self.end = scalar.span.end;
                self.builder.scalar(Kind::String, scalar);
                self.finish_line(self.end)
            }
            b'|' | b'>' => {
                let (scalar, next) = extent::block(self.bytes, start, outer, Breaks::Usual).ok()?;
                self.end = scalar.span.end;
                self.builder.scalar(Kind::String, scalar);
                self.next_content(next);
                Some(())
            }
            // In ASCII, each closing bracket is its opening bracket plus two.
            opener @ (b'{' | b'[') if self.byte(start + 1) == opener + 2 => {
                let kind = if opener == b'{' { Kind::Map } else { Kind::List };
                self.builder.open(kind, Style::Flow, start).ok()?;
                self.end = start + 2;
                self.builder.close(self.end);
                self.finish_line(self.end)
            }
            _ if self.starts_plain(start) => self.plain(start, outer),
            _ => None,
        }
    }

    #[inline]
    fn plain(&mut self, start: usize, outer: isize) -> Option<()> {
        let (mut line, mut folded) = (start, None);
        loop {
            let stop = self.plain_stop(line);
            self.end =
                stop - self.bytes[line..stop].iter().rev().take_while(|&&b| b == b' ').count();
            self.finish_line(stop)?;
            if self.column <= outer {
                break;
            }
            // A comment ends a plain scalar, so what is indented after one is a fault.
            let between = &self.bytes[stop..self.at - self.column as usize];
            if between.contains(&b'#') || self.byte(self.at) == b'\t' {
                return None;
            }
            (line, folded) = (self.at, Some(Folded::Flow(Breaks::Usual)));
        }
        let scalar = Scalar { span: start..self.end, style: Style::Plain, folded };
        if folded.is_none() && needs_resolving(&self.bytes[start..self.end]) {
            add_plain(self.builder, scalar).ok()?;
        } else {
            self.builder.scalar(Kind::String, scalar);
        }
        Some(())
    }

    /// Where plain text stops on its line: at `: `, ` #`, a tab or the line's end.
    #[inline(always)]
    fn plain_stop(&self, start: usize) -> usize {
        let mut at = start;
        loop {
            at = find_either_or_control(self.bytes, at, b':', b'#');
            match self.byte(at) {
                b':' if !self.is_gap(at + 1) => at += 1,
                b'#' if self.bytes[at - 1] != b' ' => at += 1,
                _ => return at,
            }
        }
    }

    #[inline]
    fn starts_plain(&self, at: usize) -> bool {
        match self.byte(at) {
            b'a'..=b'z' => true,
            b'-' | b'?' | b':' => !self.is_gap(at + 1),
            byte => !b",[]{}#&*!|>'\"%@`\t\n\r".contains(&byte),
        }
    }

    /// Moves to the next content, if only blanks and a comment are left on the line from `at`.
    #[inline]
    fn finish_line(&mut self, mut at: usize) -> Option<()> {
        if self.byte(at) != b'\n' {
            at = self.skip_spaces(at);
            self.ends_line(at).then_some(())?;
            at = self.line_feed(at);
        }
        self.next_content(at + 1);
        Some(())
    }

    /// Moves to the first line from `line` on that is neither empty nor a comment.
    #[inline]
    fn next_content(&mut self, mut line: usize) {
        while line < self.bytes.len() {
            let spaces = count_spaces(self.bytes, line);
            if !self.ends_line(line + spaces) {
                (self.at, self.column) = (line + spaces, spaces as isize);
                return;
            }
            line = self.line_feed(line + spaces) + 1;
        }
        (self.at, self.column) = (self.bytes.len(), END);
    }

    fn line_feed(&self, at: usize) -> usize {
        memchr::memchr(b'\n', &self.bytes[at..]).map_or(self.bytes.len(), |found| at + found)
    }

    #[inline]
    fn skip_spaces(&self, mut at: usize) -> usize {
        while self.byte(at) == b' ' {
            at += 1;
        }
        at
    }

    #[inline]
    fn at_dash(&self) -> bool {
        self.byte(self.at) == b'-' && self.is_gap(self.at + 1)
    }

    #[inline]
    fn ends_line(&self, at: usize) -> bool {
        matches!(self.byte(at), b'\n' | b'\r' | b'#')
    }

    #[inline]
    fn is_gap(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\n' | b'\r' | b'\t')
    }

    /// Past the end this gives a line feed, so the last line needs no special case.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }
}
