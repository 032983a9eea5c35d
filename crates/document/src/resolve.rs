//! What an unquoted scalar means to kubectl: YAML 1.1, with the habits of Go's number parsers.
//!
//! Upstream: go-yaml v2's `resolve.go`.

use crate::slot::Kind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResolvedScalar {
    Null,
    Bool(bool),
    Int(i64),
    /// Past int64, so it reaches the server as a float.
    Unsigned(u64),
    Float(f64),
    String,
}

pub(crate) fn resolve(text: &str) -> ResolvedScalar {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => ResolvedScalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            ResolvedScalar::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            ResolvedScalar::Bool(false)
        }
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => {
            ResolvedScalar::Float(f64::INFINITY)
        }
        "-.inf" | "-.Inf" | "-.INF" => ResolvedScalar::Float(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => ResolvedScalar::Float(f64::NAN),
        _ if starts_like_number(text) => number(text).unwrap_or(ResolvedScalar::String),
        _ => ResolvedScalar::String,
    }
}

/// A cheap filter: false only for scalars that are certainly unambiguous strings.
#[inline(always)]
pub(crate) fn needs_resolving(text: &[u8]) -> bool {
    match text.first().map(|first| first | 0x20) {
        None | Some(b'0'..=b'9' | b'+' | b'-' | b'.' | b'~' | b'=' | b'<') => true,
        Some(b'y' | b'o') => text.len() <= 3,
        Some(b'n') => text.len() <= 4,
        Some(b't') => text.len() == 4 && text[1] | 0x20 == b'r',
        Some(b'f') => text.len() == 5,
        Some(_) => false,
    }
}

pub(crate) fn starts_like_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.'))
}

fn number(text: &str) -> Option<ResolvedScalar> {
    if !text.contains('_') {
        return integer(text).or_else(|| float(text));
    }
    // After a leading dot, go-yaml uses Go's rule: an underscore must lie between digits.
    let between_digits = |(at, _): (usize, &str)| {
        let is_digit = |c: char| c.is_ascii_digit();
        text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit)
    };
    if text.starts_with('.') && !text.match_indices('_').all(between_digits) {
        return None;
    }
    number(&text.replace('_', ""))
}

fn integer(text: &str) -> Option<ResolvedScalar> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        return i64::from_str_radix(text.strip_prefix("0b")?, 2).ok().map(ResolvedScalar::Int);
    }
    let size = u64::from_str_radix(digits, radix).ok()?;
    let signed = if text.starts_with('-') { -i128::from(size) } else { i128::from(size) };
    match i64::try_from(signed) {
        Ok(integer) => Some(ResolvedScalar::Int(integer)),
        Err(_) => (unsigned.len() == text.len()).then_some(ResolvedScalar::Unsigned(size)),
    }
}

fn float(text: &str) -> Option<ResolvedScalar> {
    // Words such as `+inf` parse too, and overflow gives infinity: both stay strings.
    text.parse().ok().filter(|float: &f64| float.is_finite()).map(ResolvedScalar::Float)
}

impl ResolvedScalar {
    pub fn kind(self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Unsigned(_) | Self::Float(_) => Kind::Float,
            Self::String => Kind::String,
        }
    }

    pub fn as_i64(self) -> Option<i64> {
        match self {
            Self::Int(integer) => Some(integer),
            // The server reads the shortest digits that kubectl prints, not the exact double.
            Self::Float(float) if float.fract() == 0.0 => float.to_string().parse().ok(),
            _ => None,
        }
    }

    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Int(integer) => Some(integer as f64),
            Self::Unsigned(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }
}

/// A float that is used as a key, as kubectl prints it: Go's `%g` at 32-bit precision.
pub(crate) fn float_key(float: f64) -> String {
    let float = float as f32;
    let scientific = format!("{float:e}");
    let parts = scientific.split_once('e').and_then(|(digits, e)| Some((digits, e.parse().ok()?)));
    match parts {
        Some((_, -4..6)) => float.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None if float.is_nan() => ".nan".into(),
        None if float < 0.0 => "-.inf".into(),
        None => ".inf".into(),
    }
}
