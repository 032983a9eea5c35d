//! Decodes scalars that span lines or hold escapes. The readers have already checked them.
//!
//! Upstream: go-yaml v2's `scannerc.go` (`yaml_parser_scan_flow_scalar`,
//! `yaml_parser_scan_block_scalar`).

use crate::yaml::lines::{Breaks, break_len, count_spaces};

/// How to get a scalar's text from its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Folded {
    /// Plain or quoted YAML, as the first character tells.
    Flow(Breaks),
    /// `|` or `>`, whose lines start at this column.
    Block(Breaks, u32),
    Json,
}

impl Folded {
    pub fn decode(self, spelling: &str) -> String {
        let mut text = String::with_capacity(spelling.len());
        self.unfold(spelling, |_, part| text.push_str(part));
        text
    }

    /// Where in the spelling the byte at `offset` of the text is written.
    pub fn locate(self, spelling: &str, offset: usize) -> usize {
        let (mut passed, mut found) = (0, 0);
        self.unfold(spelling, |at, part| {
            if passed <= offset {
                let verbatim = spelling[at..].starts_with(part);
                found = at + if verbatim { (offset - passed).min(part.len()) } else { 0 };
            }
            passed += part.len();
        });
        found
    }

    /// Hands the text to `sink` in parts, each with its offset in the spelling.
    pub fn unfold(self, spelling: &str, mut sink: impl FnMut(usize, &str)) {
        match self {
            Self::Flow(breaks) => flow(spelling, breaks, &mut sink),
            Self::Block(breaks, indent) => block(spelling, breaks, indent as usize, &mut sink),
            Self::Json => json(spelling, &mut sink),
        }
    }
}

const BLANKS: [char; 2] = [' ', '\t'];

/// What the line break at `at` stands for. Unicode's two separators stand for themselves.
fn break_text(spelling: &str, at: usize) -> &str {
    if break_len(spelling.as_bytes(), at) == 3 { &spelling[at..at + 3] } else { "\n" }
}

fn flow(spelling: &str, breaks: Breaks, sink: &mut impl FnMut(usize, &str)) {
    let (mut at, escape) = match spelling.as_bytes().first() {
        Some(b'"') => (1, Some(b'\\')),
        Some(b'\'') => (1, Some(b'\'')),
        _ => (0, None),
    };
    let spelling = &spelling[..spelling.len() - at];
    let bytes = spelling.as_bytes();
    loop {
        let end = breaks.line_end(bytes, at);
        let mut joined = false;
        while let Some(found) = escape.and_then(|byte| memchr::memchr(byte, &bytes[at..end])) {
            let start = at + found;
            sink(at, &spelling[at..start]);
            let (character, length) = match bytes[start] {
                b'\'' => ('\'', 2),
                _ if start + 1 == end => {
                    (joined, at) = (true, end);
                    break;
                }
                _ => yaml_escape(&bytes[start..]).unwrap_or(('\\', 1)),
            };
            sink(start, character.encode_utf8(&mut [0; 4]));
            at = start + length;
        }
        if end == bytes.len() {
            return sink(at, &spelling[at..]);
        }
        sink(at, spelling[at..end].trim_end_matches(BLANKS));
        let mut space = !joined && break_text(spelling, end) == "\n";
        if !joined && !space {
            sink(end, break_text(spelling, end));
        }
        at = end + break_len(bytes, end);
        loop {
            at += count_spaces(bytes, at);
            at += bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            if break_len(bytes, at) == 0 {
                break;
            }
            sink(at, break_text(spelling, at));
            (space, at) = (false, at + break_len(bytes, at));
        }
        if space {
            sink(end, " ");
        }
    }
}

fn block(spelling: &str, breaks: Breaks, indent: usize, sink: &mut impl FnMut(usize, &str)) {
    let bytes = spelling.as_bytes();
    let mut header =
        spelling[1..].bytes().take_while(|byte| matches!(byte, b'+' | b'-' | b'1'..=b'9'));
    let chomping = header.find(|byte| !byte.is_ascii_digit());
    let folds = bytes[0] == b'>';
    let mut end = breaks.line_end(bytes, 0);
    // The break after the last line of text, and whether it may still become a space.
    let mut pending_break: Option<(usize, bool)> = None;
    let mut empty_lines = Vec::new();
    while end < bytes.len() {
        let line = end + break_len(bytes, end);
        end = breaks.line_end(bytes, line);
        if end - line <= indent {
            empty_lines.push(end);
            continue;
        }
        let text = &spelling[line + indent..end];
        let flush = !text.starts_with(BLANKS);
        match pending_break {
            Some((at, true)) if flush && empty_lines.is_empty() => sink(at, " "),
            Some((_, true)) if flush => {}
            Some((at, _)) => sink(at, break_text(spelling, at)),
            None => {}
        }
        empty_lines.drain(..).for_each(|at| sink(at, break_text(spelling, at)));
        sink(line + indent, text);
        pending_break = Some((end, folds && flush && break_text(spelling, end) == "\n"));
    }
    empty_lines.retain(|_| chomping == Some(b'+'));
    let last = pending_break.filter(|_| chomping != Some(b'-')).map(|(at, _)| at);
    last.into_iter().chain(empty_lines).for_each(|at| sink(at, break_text(spelling, at)));
}

fn json(spelling: &str, sink: &mut impl FnMut(usize, &str)) {
    let spelling = &spelling[..spelling.len() - 1];
    let (bytes, mut at) = (spelling.as_bytes(), 1);
    while let Some(found) = memchr::memchr(b'\\', &bytes[at..]) {
        let start = at + found;
        sink(at, &spelling[at..start]);
        let (character, length) = match bytes[start + 1] {
            b'/' => ('/', 2),
            b'u' => json_code_point(&bytes[start..]),
            _ => yaml_escape(&bytes[start..]).unwrap_or(('\\', 1)),
        };
        sink(start, character.encode_utf8(&mut [0; 4]));
        at = start + length;
    }
    sink(at, &spelling[at..]);
}

fn json_code_point(text: &[u8]) -> (char, usize) {
    let unit = |at: usize| hex(text.get(at..)?.strip_prefix(b"\\u")?, 4).map(|unit| unit as u16);
    match char::decode_utf16(unit(0).into_iter().chain(unit(6))).next() {
        Some(Ok(character)) => (character, 6 * character.len_utf16()),
        _ => (char::REPLACEMENT_CHARACTER, 6),
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub(crate) fn yaml_escape(text: &[u8]) -> Result<(char, usize), &'static str> {
    let code_point = |digits: usize| {
        let code = hex(&text[2..], digits).ok_or("did not find expected hexdecimal number")?;
        let character =
            char::from_u32(code).ok_or("found invalid Unicode character escape code")?;
        Ok((character, digits + 2))
    };
    let character = match text.get(1).copied().unwrap_or(0) {
        b'0' => '\0',
        b'a' => '\u{7}',
        b'b' => '\u{8}',
        b't' | b'\t' => '\t',
        b'n' => '\n',
        b'v' => '\u{b}',
        b'f' => '\u{c}',
        b'r' => '\r',
        b'e' => '\u{1b}',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        itself @ (b' ' | b'"' | b'\'' | b'\\') => char::from(itself),
        b'x' => return code_point(2),
        b'u' => return code_point(4),
        b'U' => return code_point(8),
        _ => return Err("found unknown escape character"),
    };
    Ok((character, 2))
}

pub(crate) fn hex(text: &[u8], digits: usize) -> Option<u32> {
    let mut digits = text.get(..digits)?.iter().map(|&digit| char::from(digit).to_digit(16));
    digits.try_fold(0, |code, digit| Some(code << 4 | digit?))
}
