//! Cuts YAML into tokens, accepting and refusing what kubectl's go-yaml does.
//!
//! Upstream: go-yaml v2's `scannerc.go`.

use std::collections::VecDeque;
use std::ops::Range;

use super::extent;
use super::lines::{Breaks, break_len, is_marker, is_separation};
use crate::builder::Scalar;
use crate::fault::{Fault, limits};
use crate::slot::{Kind, Style};
use crate::unfold::Folded;

pub(super) struct YamlScanner<'s> {
    pub text: &'s str,
    bytes: &'s [u8],
    breaks: Breaks,
    at: usize,
    line_start: usize,
    /// A place on this line whose column is known, which keeps counting characters linear.
    counted: (usize, usize),
    queue: VecDeque<YamlToken>,
    /// How many tokens have left the queue.
    taken: usize,
    /// The columns of the open block collections.
    indents: Vec<isize>,
    /// For block context and each open flow collection: what a colon would turn into a key.
    candidates: Vec<Option<KeyCandidate>>,
    /// No level below this has a candidate, which keeps `peek` quick in deep nesting.
    lowest_candidate: usize,
    key_allowed: bool,
}

#[derive(Clone)]
pub(super) struct YamlToken {
    pub kind: YamlTokenKind,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum YamlTokenKind {
    End,
    Directive,
    DocumentStart,
    DocumentEnd,
    BlockStart(Kind),
    BlockEnd,
    FlowStart(Kind),
    FlowEnd(Kind),
    Dash,
    Comma,
    Key,
    Colon,
    Alias,
    Anchor,
    Tag,
    Scalar(Style, Option<Folded>),
}

#[derive(Clone, Copy)]
struct KeyCandidate {
    token: usize,
    at: usize,
    column: usize,
    /// It lines up with the keys of a block map, so it can be nothing but a key.
    required: bool,
}

impl<'s> YamlScanner<'s> {
    pub fn new(text: &'s str, start: usize, breaks: Breaks) -> Self {
        let at = start + if text[start..].starts_with('\u{feff}') { 3 } else { 0 };
        Self {
            text,
            bytes: text.as_bytes(),
            breaks,
            at,
            line_start: at,
            counted: (at, 0),
            queue: VecDeque::new(),
            taken: 0,
            indents: Vec::new(),
            candidates: vec![None],
            lowest_candidate: 0,
            key_allowed: true,
        }
    }

    /// The next token. Scans ahead for as long as a later colon could still put a `Key` before it.
    pub fn peek(&mut self) -> Result<&YamlToken, Fault> {
        loop {
            while let Some(None) = self.candidates.get(self.lowest_candidate) {
                self.lowest_candidate += 1;
            }
            let first = self.candidates.get(self.lowest_candidate).copied().flatten();
            let undecided = first.is_some_and(|candidate| candidate.token == self.taken)
                && self.live_candidate(self.lowest_candidate)?.is_some();
            if !undecided && !self.queue.is_empty() {
                return Ok(&self.queue[0]);
            }
            self.scan()?;
        }
    }

    /// Drops the token that `peek` gave.
    pub fn advance(&mut self) {
        self.queue.pop_front();
        self.taken += 1;
    }

    fn scan(&mut self) -> Result<(), Fault> {
        self.skip_to_token();
        let (start, column) = (self.at, self.column());
        self.close_blocks(column as isize);
        let Some(&byte) = self.bytes.get(start) else {
            return self.boundary(YamlTokenKind::End, start);
        };
        let alone = is_separation(self.bytes, start + 1);
        match byte {
            b'%' if column == 0 => self.directive(),
            b'-' if column == 0 && is_marker(self.bytes, start) => {
                self.boundary(YamlTokenKind::DocumentStart, start + 3)
            }
            b'.' if column == 0 && is_marker(self.bytes, start) => {
                self.boundary(YamlTokenKind::DocumentEnd, start + 3)
            }
            b'[' => self.open_flow(Kind::List),
            b'{' => self.open_flow(Kind::Map),
            b']' => self.close_flow(Kind::List),
            b'}' => self.close_flow(Kind::Map),
            b',' => self.indicator(YamlTokenKind::Comma, true),
            b'-' if alone => {
                self.open_block_here(Kind::List, "block sequence entries")?;
                self.indicator(YamlTokenKind::Dash, true)
            }
            b'?' if alone || self.in_flow() => {
                self.open_block_here(Kind::Map, "mapping keys")?;
                self.indicator(YamlTokenKind::Key, !self.in_flow())
            }
            b':' if alone || self.in_flow() => self.colon(),
            b'*' => self.name(YamlTokenKind::Alias),
            b'&' => self.name(YamlTokenKind::Anchor),
            b'!' => self.tag(),
            b'|' | b'>' if !self.in_flow() => {
                self.drop_candidate()?;
                let (scalar, next) = extent::block(self.bytes, start, self.indent(), self.breaks)?;
                self.push_scalar(scalar);
                self.start_line(next);
                self.key_allowed = true;
                Ok(())
            }
            b'"' | b'\'' => {
                self.note_candidate()?;
                let (scalar, last_line) = extent::quoted(self.bytes, start, self.breaks)?;
                if let Some(line) = last_line {
                    self.start_line(line);
                }
                self.push_scalar(scalar);
                Ok(())
            }
            b'|' | b'>' | b'%' | b'@' | b'`' | b'\t' => {
                let what =
                    if byte == b'\t' { "a tab".into() } else { format!("`{}`", byte as char) };
                Err(self.fault(format!("found character that cannot start any token ({what})")))
            }
            _ => self.plain(),
        }
    }

    fn skip_to_token(&mut self) {
        loop {
            let tabs_allowed = self.in_flow() || !self.key_allowed;
            self.skip_while(|byte| byte == b' ' || (byte == b'\t' && tabs_allowed));
            if self.bytes.get(self.at) == Some(&b'#') {
                self.at = self.breaks.line_end(self.bytes, self.at);
            }
            match break_len(self.bytes, self.at) {
                // The end of the text counts as a line break.
                0 if self.at == self.bytes.len() => return self.start_line(self.at),
                0 => return,
                length => self.start_line(self.at + length),
            }
            self.key_allowed |= !self.in_flow();
        }
    }

    fn boundary(&mut self, kind: YamlTokenKind, end: usize) -> Result<(), Fault> {
        self.close_blocks(-1);
        self.drop_candidate()?;
        self.key_allowed = false;
        self.push(kind, self.at..end);
        Ok(())
    }

    fn directive(&mut self) -> Result<(), Fault> {
        let end = self.breaks.line_end(self.bytes, self.at);
        match self.text[self.at + 1..end].split([' ', '\t']).next() {
            Some("YAML" | "TAG") => self.boundary(YamlTokenKind::Directive, end),
            Some("") => Err(self.fault("could not find expected directive name")),
            _ => Err(self.fault("found unknown directive name")),
        }
    }

    fn indicator(&mut self, kind: YamlTokenKind, key_allowed: bool) -> Result<(), Fault> {
        self.drop_candidate()?;
        self.key_allowed = key_allowed;
        self.push(kind, self.at..self.at + 1);
        Ok(())
    }

    fn open_flow(&mut self, kind: Kind) -> Result<(), Fault> {
        if self.candidates.len() > limits::DEPTH {
            return Err(Fault::too_deep(self.at));
        }
        self.note_candidate()?;
        self.candidates.push(None);
        self.indicator(YamlTokenKind::FlowStart(kind), true)
    }

    fn close_flow(&mut self, kind: Kind) -> Result<(), Fault> {
        self.indicator(YamlTokenKind::FlowEnd(kind), false)?;
        if self.in_flow() {
            self.candidates.pop();
        }
        Ok(())
    }

    fn colon(&mut self) -> Result<(), Fault> {
        let level = self.candidates.len() - 1;
        let Some(key) = self.live_candidate(level)? else {
            self.open_block_here(Kind::Map, "mapping values")?;
            return self.indicator(YamlTokenKind::Colon, !self.in_flow());
        };
        self.candidates[level] = None;
        let (place, span) = (key.token - self.taken, key.at..key.at);
        self.queue.insert(place, YamlToken { kind: YamlTokenKind::Key, span: span.clone() });
        if self.opens_block(key.column) {
            self.queue
                .insert(place, YamlToken { kind: YamlTokenKind::BlockStart(Kind::Map), span });
        }
        self.indicator(YamlTokenKind::Colon, false)
    }

    fn name(&mut self, kind: YamlTokenKind) -> Result<(), Fault> {
        self.note_candidate()?;
        let start = self.at;
        self.at += 1;
        self.skip_while(is_word);
        let ends = is_separation(self.bytes, self.at) || b"?:,]}%@`".contains(&self.bytes[self.at]);
        if self.at == start + 1 || !ends {
            return Err(self.fault("did not find expected alphabetic or numeric character"));
        }
        self.push(kind, start..self.at);
        Ok(())
    }

    fn tag(&mut self) -> Result<(), Fault> {
        self.note_candidate()?;
        let start = self.at;
        let verbatim = self.bytes.get(start + 1) == Some(&b'<');
        self.at += 1 + usize::from(verbatim);
        self.skip_while(|byte| is_word(byte) || b";/?:@&=+$,.!~*'()[]%".contains(&byte));
        let tag = &self.text[start..self.at];
        let mut escapes = tag.split('%').skip(1);
        if escapes.any(|rest| crate::unfold::hex(rest.as_bytes(), 2).is_none()) {
            return Err(self.fault("did not find URI escaped octet"));
        }
        if tag == "!<" || tag == "!!" {
            return Err(self.fault("did not find expected tag URI"));
        }
        if verbatim && self.bytes.get(self.at) != Some(&b'>') {
            return Err(self.fault("did not find the expected '>'"));
        }
        self.at += usize::from(verbatim);
        if !is_separation(self.bytes, self.at) {
            return Err(self.fault("did not find expected whitespace or line break"));
        }
        self.push(YamlTokenKind::Tag, start..self.at);
        Ok(())
    }

    fn plain(&mut self) -> Result<(), Fault> {
        self.note_candidate()?;
        let start = self.at;
        let (mut end, mut folded, mut on_new_line) = (start, None, false);
        while !(self.at == self.line_start && is_marker(self.bytes, self.at))
            && self.bytes.get(self.at) != Some(&b'#')
        {
            let word = self.at;
            while !self.ends_word() {
                self.at += 1;
            }
            if self.at == word {
                break;
            }
            if on_new_line {
                folded = Some(Folded::Flow(self.breaks));
            }
            end = self.at;
            on_new_line = self.skip_between_words()?;
            if self.at == end || (on_new_line && !self.in_flow() && self.is_outdented()) {
                break;
            }
        }
        self.queue.push_back(YamlToken {
            kind: YamlTokenKind::Scalar(Style::Plain, folded),
            span: start..end,
        });
        self.key_allowed = on_new_line;
        Ok(())
    }

    #[inline]
    fn ends_word(&self) -> bool {
        match self.bytes.get(self.at) {
            Some(b'a'..=b'z') => false,
            Some(b':') => is_separation(self.bytes, self.at + 1),
            Some(b',' | b'?' | b'[' | b']' | b'{' | b'}') => self.in_flow(),
            _ => is_separation(self.bytes, self.at),
        }
    }

    /// Skips blanks and line breaks inside a plain scalar, and gives whether there was a break.
    fn skip_between_words(&mut self) -> Result<bool, Fault> {
        let mut crossed = false;
        loop {
            match (self.bytes.get(self.at), break_len(self.bytes, self.at)) {
                (Some(b'\t'), _) if crossed && self.is_outdented() => {
                    return Err(self.fault("found a tab character that violates indentation"));
                }
                (Some(b' ' | b'\t'), _) => self.at += 1,
                (_, 0) => return Ok(crossed),
                (_, length) => {
                    self.start_line(self.at + length);
                    crossed = true;
                }
            }
        }
    }

    /// With only blanks before it on its line, whether this place is outside the open block.
    fn is_outdented(&self) -> bool {
        (self.at - self.line_start) as isize <= self.indent()
    }

    /// Notes that the token which starts here may be a key.
    fn note_candidate(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.key_allowed) {
            self.drop_candidate()?;
            let (token, column) = (self.taken + self.queue.len(), self.column());
            let required = !self.in_flow() && self.indent() == column as isize;
            let level = self.candidates.len() - 1;
            self.lowest_candidate = self.lowest_candidate.min(level);
            self.candidates[level] = Some(KeyCandidate { token, at: self.at, column, required });
        }
        Ok(())
    }

    /// A key stays on one line, and within 1,024 characters of its colon.
    fn live_candidate(&mut self, level: usize) -> Result<Option<KeyCandidate>, Fault> {
        if let Some(key) = self.candidates[level]
            && (key.at < self.line_start || self.column() > key.column + 1024)
        {
            self.drop_candidate_at(level)?;
        }
        Ok(self.candidates[level])
    }

    fn drop_candidate(&mut self) -> Result<(), Fault> {
        self.drop_candidate_at(self.candidates.len() - 1)
    }

    fn drop_candidate_at(&mut self, level: usize) -> Result<(), Fault> {
        match self.candidates[level].take() {
            Some(key) if key.required => Err(Fault::syntax(key.at, "could not find expected ':'")),
            _ => Ok(()),
        }
    }

    fn open_block_here(&mut self, kind: Kind, what: &str) -> Result<(), Fault> {
        if !self.in_flow() && !self.key_allowed {
            return Err(self.fault(format!("{what} are not allowed in this context")));
        }
        let column = self.column();
        if self.opens_block(column) {
            self.push(YamlTokenKind::BlockStart(kind), self.at..self.at);
        }
        Ok(())
    }

    fn opens_block(&mut self, column: usize) -> bool {
        let opens = !self.in_flow() && self.indent() < column as isize;
        if opens {
            self.indents.push(column as isize);
        }
        opens
    }

    fn close_blocks(&mut self, column: isize) {
        while !self.in_flow() && self.indent() > column {
            self.indents.pop();
            self.push(YamlTokenKind::BlockEnd, self.at..self.at);
        }
    }

    fn push_scalar(&mut self, scalar: Scalar) {
        self.push(YamlTokenKind::Scalar(scalar.style, scalar.folded), scalar.span);
    }

    fn push(&mut self, kind: YamlTokenKind, span: Range<usize>) {
        self.at = span.end;
        self.queue.push_back(YamlToken { kind, span });
    }

    fn start_line(&mut self, at: usize) {
        (self.at, self.line_start, self.counted) = (at, at, (at, 0));
    }

    fn column(&mut self) -> usize {
        let (from, column) = self.counted;
        self.counted = (self.at, column + self.text[from..self.at].chars().count());
        self.counted.1
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self.bytes[self.at..].iter().take_while(|&&byte| test(byte)).count();
    }

    fn indent(&self) -> isize {
        self.indents.last().copied().unwrap_or(-1)
    }

    fn in_flow(&self) -> bool {
        self.candidates.len() > 1
    }

    fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::syntax(self.at, message)
    }
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
