//! Characters and line breaks, as YAML 1.1 has them.
//!
//! Upstream: go-yaml v2's `yamlprivateh.go`, `readerc.go` (`yaml_parser_update_buffer`).

use crate::fault::{Fault, FaultKind};
use crate::word::Word;

/// Which line breaks a piece holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breaks {
    /// LF and CRLF.
    Usual,
    /// Also a lone CR, U+0085, U+2028 or U+2029.
    Any,
}

impl Breaks {
    /// Where the first line break from `at` starts, or the end of the text.
    #[inline]
    pub fn line_end(self, bytes: &[u8], at: usize) -> usize {
        let end = match self {
            Self::Usual => memchr::memchr(b'\n', &bytes[at..])
                .map(|n| at + n - usize::from(n > 0 && bytes[at + n - 1] == b'\r')),
            Self::Any => (at..bytes.len()).find(|&at| break_len(bytes, at) > 0),
        };
        end.unwrap_or(bytes.len())
    }
}

/// The length of the line break at `at`; 0 if there is none.
#[inline]
pub(crate) fn break_len(bytes: &[u8], at: usize) -> usize {
    match bytes.get(at..) {
        Some([b'\n', ..]) => 1,
        Some([b'\r', b'\n', ..] | [0xc2, 0x85, ..]) => 2,
        Some([b'\r', ..]) => 1,
        Some([0xe2, 0x80, 0xa8 | 0xa9, ..]) => 3,
        _ => 0,
    }
}

/// Whether a blank, a line break or the end of the text is at `at`.
#[inline]
pub(crate) fn is_separation(bytes: &[u8], at: usize) -> bool {
    matches!(bytes.get(at), None | Some(b' ' | b'\t')) || break_len(bytes, at) > 0
}

/// Whether the line that starts at `at` is a `---` or `...` line.
pub(crate) fn is_marker(bytes: &[u8], at: usize) -> bool {
    matches!(bytes.get(at..at + 3), Some(b"---" | b"...")) && is_separation(bytes, at + 3)
}

/// The spaces at `start`. Half of a generated CRD is indentation, so this takes 16 at a time.
#[inline]
pub(crate) fn count_spaces(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    while let Some(chunk) = bytes[at..].first_chunk() {
        let non_spaces = u128::from_le_bytes(*chunk) ^ u128::from_le_bytes([b' '; 16]);
        if non_spaces != 0 {
            return at - start + non_spaces.trailing_zeros() as usize / 8;
        }
        at += 16;
    }
    at - start + bytes[at..].iter().take_while(|&&byte| byte == b' ').count()
}

/// The offset of the next `first`, `second` or control character from `at`. It tests eight bytes at
/// a time.
#[inline]
pub(crate) fn find_either_or_control(bytes: &[u8], mut at: usize, first: u8, second: u8) -> usize {
    while let Some(word) = bytes[at..].first_chunk().map(Word::new) {
        let found = word.equal(first) | word.equal(second) | word.below(0x20);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..]
        .iter()
        .take_while(|&&byte| byte != first && byte != second && byte >= 0x20)
        .count()
}

/// Refuses the characters that YAML allows nowhere, and tells which line breaks a piece holds.
pub(super) fn check_characters(text: &str, start: usize) -> Result<Breaks, Fault> {
    const CHUNK: usize = 128;
    let bytes = text.as_bytes();
    let mut breaks = Breaks::Usual;
    let unusual = |byte: u8| ((byte.wrapping_add(1) as i8) < 0x21) & (byte != b'\n');
    for (number, chunk) in bytes[start..].chunks(CHUNK).enumerate() {
        // Without an early exit, this compiles to vector instructions.
        if chunk.iter().fold(0, |found, &byte| found | u8::from(unusual(byte))) == 0 {
            continue;
        }
        let first = start + number * CHUNK;
        for at in (first..first + chunk.len()).filter(|&at| unusual(bytes[at])) {
            match text.get(at..).and_then(|rest| rest.chars().next()) {
                Some('\t') => {}
                Some('\r') if bytes.get(at + 1) == Some(&b'\n') => {}
                Some('\r' | '\u{85}' | '\u{2028}' | '\u{2029}') => breaks = Breaks::Any,
                Some(found @ ('\0'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')) => {
                    let code = u32::from(found);
                    let message = format!("control characters are not allowed (U+{code:04X})");
                    return Err(Fault { offset: at, kind: FaultKind::Encoding, message });
                }
                _ => {}
            }
        }
    }
    Ok(breaks)
}
