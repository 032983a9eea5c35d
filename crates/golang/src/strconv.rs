//! Go's `strconv`: quoting, and numbers to and from text.
//!
//! Upstream: Go's `strconv/quote.go` (`Quote`).

use std::fmt::Write;
use std::sync::LazyLock;

use crate::regexp::Pattern;

/// `strconv.Quote`, which is also the verb `%q`.
pub fn quote(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for c in text.chars() {
        let named = "\x07\x08\x0c\n\r\t\x0b\"\\".find(c).map(|at| &"abfnrtv\"\\"[at..=at]);
        let _ = match (named, u32::from(c)) {
            (Some(letter), _) => write!(out, "\\{letter}"),
            _ if is_print(c) => out.write_char(c),
            (_, code @ ..0x80) => write!(out, "\\x{code:02x}"),
            (_, code @ ..0x10000) => write!(out, "\\u{code:04x}"),
            (_, code) => write!(out, "\\U{code:08x}"),
        };
    }
    out.push('"');
    out
}

/// `unicode.IsPrint`.
pub fn is_print(c: char) -> bool {
    static GRAPHIC: LazyLock<Pattern> =
        LazyLock::new(|| Pattern::new(r"[\pL\pM\pN\pP\pS]").expect("a valid pattern"));
    if c.is_ascii() { !c.is_ascii_control() } else { GRAPHIC.is_match(c.encode_utf8(&mut [0; 4])) }
}

/// `FormatFloat(value, 'g', -1, 64)`, which is also a `float64` under `%v` and `%g`: the shortest
/// digits, with an exponent from 1e+06 and below 1e-04.
pub fn format_float(value: f64) -> String {
    shortest(value, -4..6)
}

/// The shortest digits that read back as `value`; plain if the decimal exponent is in `plain`.
pub(crate) fn shortest(value: f64, plain: std::ops::Range<i32>) -> String {
    if !value.is_finite() {
        let name = if value > 0.0 { "+Inf" } else { "-Inf" };
        return if value.is_nan() { "NaN" } else { name }.to_owned();
    }
    let scientific = format!("{value:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if plain.contains(&exponent) { value.to_string() } else { format!("{digits}e{exponent:+03}") }
}

/// Why a text is not a number. Prints as Go's `*NumError` does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("strconv.{function}: parsing {}: {fault}", quote(.text))]
pub struct NumError {
    function: &'static str,
    text: String,
    fault: NumFault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum NumFault {
    #[error("invalid syntax")]
    Syntax,
    #[error("value out of range")]
    Range,
}

fn num_error(function: &'static str, text: &str, fault: NumFault) -> NumError {
    NumError { function, text: text.to_owned(), fault }
}

fn integer_error(function: &'static str, text: &str, cause: &std::num::ParseIntError) -> NumError {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    let fault = match cause.kind() {
        PosOverflow | NegOverflow => NumFault::Range,
        _ => NumFault::Syntax,
    };
    num_error(function, text, fault)
}

/// `ParseInt(text, 10, 64)`.
pub fn parse_int(text: &str) -> Result<i64, NumError> {
    text.parse().map_err(|cause| integer_error("ParseInt", text, &cause))
}

/// `ParseUint(text, 10, 64)`, which takes no sign.
pub fn parse_uint(text: &str) -> Result<u64, NumError> {
    if text.starts_with('+') {
        return Err(num_error("ParseUint", text, NumFault::Syntax));
    }
    text.parse().map_err(|cause| integer_error("ParseUint", text, &cause))
}

/// `ParseFloat(text, 64)`: also `inf`, `nan`, hexadecimal floats, and `_` between digits.
pub fn parse_float(text: &str) -> Result<f64, NumError> {
    let fail = |fault| num_error("ParseFloat", text, fault);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text).to_ascii_lowercase();
    let hex = unsigned.starts_with("0x");
    let is_digit = |b: &u8| b.is_ascii_digit() || hex && (b.is_ascii_hexdigit() || *b == b'x');
    let bytes = unsigned.as_bytes();
    let separates =
        |at: usize| at > 0 && is_digit(&bytes[at - 1]) && bytes.get(at + 1).is_some_and(is_digit);
    if unsigned.starts_with(['+', '-'])
        || unsigned == "nan" && text.len() > 3
        || !unsigned.match_indices('_').all(|(at, _)| separates(at))
    {
        return Err(fail(NumFault::Syntax));
    }
    let digits = unsigned.replace('_', "");
    let magnitude = match hex {
        true => hex_float(&digits[2..]),
        false => digits.parse().ok(),
    };
    let magnitude: f64 = magnitude.ok_or_else(|| fail(NumFault::Syntax))?;
    if magnitude.is_infinite() && !digits.starts_with('i') {
        return Err(fail(NumFault::Range));
    }
    Ok(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for c in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(c.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // In two steps, since a power of two alone may be out of range where the result is not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}
