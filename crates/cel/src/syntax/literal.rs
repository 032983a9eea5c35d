//! The values of string, bytes and number literals.
//!
//! Upstream: cel-go's `parser/unescape.go`.

use super::lexer::CelTokenKind;
use crate::{Environment, Literal};

/// The value of a token that the lexer has accepted, or cel-go's words for why it has none.
pub(super) fn decode(
    environment: Environment,
    kind: CelTokenKind,
    text: &str,
    is_negative: bool,
) -> Result<Literal, &'static str> {
    match kind {
        CelTokenKind::True => Ok(Literal::Bool(true)),
        CelTokenKind::False => Ok(Literal::Bool(false)),
        CelTokenKind::Int => magnitude(text)
            .map(|size| if is_negative { -i128::from(size) } else { i128::from(size) })
            .and_then(|number| i64::try_from(number).ok())
            .map(Literal::Int)
            .ok_or("invalid int literal"),
        CelTokenKind::Uint => {
            magnitude(&text[..text.len() - 1]).map(Literal::Uint).ok_or("invalid uint literal")
        }
        CelTokenKind::Double => match text.parse::<f64>() {
            Ok(size) if size.is_finite() => {
                Ok(Literal::Double(if is_negative { -size } else { size }))
            }
            _ => Err("invalid double literal"),
        },
        CelTokenKind::String => {
            let text = String::from_utf8(unquote(environment, text, false)?);
            Ok(Literal::String(text.map_err(|_| "unable to unescape string")?.into()))
        }
        CelTokenKind::Bytes => Ok(Literal::Bytes(unquote(environment, &text[1..], true)?.into())),
        _ => Ok(Literal::Null),
    }
}

fn magnitude(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn unquote(environment: Environment, text: &str, is_bytes: bool) -> Result<Vec<u8>, &'static str> {
    let quoted = text.trim_start_matches(['r', 'R']);
    let is_raw = quoted.len() < text.len();
    let quotes = if quoted.starts_with("'''") || quoted.starts_with("\"\"\"") { 3 } else { 1 };
    let mut rest = &quoted[quotes..quoted.len() - quotes];

    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(at) = rest.bytes().position(|b| b == b'\r' || (b == b'\\' && !is_raw)) {
        bytes.extend_from_slice(&rest.as_bytes()[..at]);
        let after = &rest[at + 1..];
        if rest.as_bytes()[at] == b'\r' {
            bytes.push(b'\n');
            rest = after.strip_prefix('\n').unwrap_or(after);
            continue;
        }
        if is_bytes && after.starts_with(['u', 'U']) {
            return Err("unable to unescape string");
        }
        let (code, length) = escaped_code(after);
        if is_bytes {
            bytes.push(code as u8);
        } else {
            // Older releases let a surrogate through.
            let is_replaced = code <= char::MAX.into() && !environment.is_at_least(33);
            let replacement = is_replaced.then_some(char::REPLACEMENT_CHARACTER);
            let character =
                char::from_u32(code).or(replacement).ok_or("invalid unicode code point")?;
            bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
        rest = &after[length..];
    }
    bytes.extend_from_slice(rest.as_bytes());
    Ok(bytes)
}

/// The code that follows a backslash, and how many bytes spell it.
fn escaped_code(text: &str) -> (u32, usize) {
    let digits =
        |from, to, radix| (u32::from_str_radix(&text[from..to], radix).unwrap_or(u32::MAX), to);
    match text.as_bytes()[0] {
        b'0'..=b'3' => digits(0, 3, 8),
        b'x' | b'X' => digits(1, 3, 16),
        b'u' => digits(1, 5, 16),
        b'U' => digits(1, 9, 16),
        b'a' => (7, 1),
        b'b' => (8, 1),
        b't' => (9, 1),
        b'n' => (10, 1),
        b'v' => (11, 1),
        b'f' => (12, 1),
        b'r' => (13, 1),
        itself => (itself.into(), 1),
    }
}
