//! `format`. Kubernetes has the strings extension's first form of it, Flux the one that the CEL spec fixed.
//!
//! Upstream: cel-go's `ext/formatting.go`, `ext/formatting_v2.go`.

use crdvet_golang::strconv::quote;

use super::conversions::to_string;
use super::{Library, Registry, within_limit};
use crate::cost::Charge;
use crate::value::fail;
use crate::{EvalError, EvalResult, Type, Value};

pub(super) fn declare(registry: &mut Registry) {
    let parameters = [Type::String, Type::list(Type::Dyn)];
    registry.library(Library::Kubernetes);
    registry
        .method("format", &parameters, Type::String, |args| FormatDialect::English.format(args))
        .costs(Charge::Format);
    registry.library(Library::LatestStrings);
    registry
        .method("format", &parameters, Type::String, |args| FormatDialect::Spec.format(args))
        .costs(Charge::Format);
}

pub(crate) enum FormatPiece<'t> {
    Text(&'t str),
    Clause(Clause),
}

#[derive(Clone, Copy)]
pub(crate) struct Clause {
    verb: char,
    precision: usize,
}

/// The parts of a template. Stop at the first error.
pub(crate) fn pieces(mut template: &str) -> impl Iterator<Item = Result<FormatPiece<'_>, String>> {
    std::iter::from_fn(move || {
        let rest = std::mem::take(&mut template);
        let piece = match rest.find('%') {
            _ if rest.is_empty() => return None,
            Some(0) => clause(&rest[1..]),
            next => {
                let (text, after) = rest.split_at(next.unwrap_or(rest.len()));
                Ok((FormatPiece::Text(text), after))
            }
        };
        Some(piece.map(|(piece, after)| {
            template = after;
            piece
        }))
    })
}

/// What follows a `%`.
fn clause(text: &str) -> Result<(FormatPiece<'_>, &str), String> {
    let malformed = |cause: &str| format!("could not parse formatting clause: {cause}");
    if let Some(after) = text.strip_prefix('%') {
        return Ok((FormatPiece::Text("%"), after));
    }
    let (precision, rest) = match text.strip_prefix('.') {
        None => (6, text),
        Some(rest) => {
            let fault = |cause: &str| malformed(&format!("error while parsing precision: {cause}"));
            let end = rest.find(|c: char| !c.is_ascii_digit());
            let (digits, rest) = rest
                .split_at(end.ok_or_else(|| fault("could not find end of precision specifier"))?);
            let reason = if digits.is_empty() { "invalid syntax" } else { "value out of range" };
            let unreadable = || {
                fault(&format!(
                    "error while converting precision to integer: strconv.Atoi: parsing \"{digits}\": {reason}"
                ))
            };
            (digits.parse().map_err(|_| unreadable())?, rest)
        }
    };
    match rest.chars().next() {
        None => Err("unexpected end of string".to_owned()),
        Some(verb) if "sdfebxXo".contains(verb) => {
            Ok((FormatPiece::Clause(Clause { verb, precision }), &rest[1..]))
        }
        Some(other) => Err(malformed(&format!("unrecognized formatting clause \"{other}\""))),
    }
}

impl Clause {
    /// Whether the server's compile-time check lets this type through.
    pub fn accepts(self, of: &Type) -> bool {
        let is_integer = matches!(of, Type::Int | Type::Uint);
        match self.verb {
            _ if *of == Type::Dyn => true,
            's' => !matches!(of, Type::Object(_) | Type::Opaque(_) | Type::Optional(_)),
            'f' | 'e' => matches!(of, Type::Double | Type::String),
            'b' => is_integer || *of == Type::Bool,
            'x' | 'X' => is_integer || matches!(of, Type::String | Type::Bytes),
            _ => is_integer,
        }
    }

    pub fn refusal(self, type_name: &str) -> String {
        let rule = match self.verb {
            's' => {
                "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps"
            }
            'd' => "decimal clause can only be used on integers",
            'f' => "fixed-point clause can only be used on doubles",
            'e' => "scientific clause can only be used on doubles",
            'b' => "only integers and bools can be formatted as binary",
            'o' => "octal clause can only be used on integers",
            _ => "only integers, byte buffers, and strings can be formatted as hex",
        };
        format!("error during formatting: {rule}, was given {type_name}")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum FormatDialect {
    English,
    Spec,
}

type Printed = Result<String, EvalError>;

impl FormatDialect {
    fn format<'a>(self, args: &[Value<'a>]) -> EvalResult<'a> {
        let mut values = args[1].list()?.iter();
        let count = values.len();
        let mut text = String::new();
        for piece in pieces(args[0].text()?) {
            match piece? {
                FormatPiece::Text(literal) => text.push_str(literal),
                FormatPiece::Clause(clause) => {
                    let value =
                        values.next().unwrap_or_else(|| fail!("index {count} out of range"))?;
                    text.push_str(&self.clause(clause, &value)?);
                    within_limit(text.len())?;
                }
            }
        }
        Ok(text.into())
    }

    fn clause(self, clause: Clause, value: &Value<'_>) -> Printed {
        let printed = match (clause.verb, value) {
            ('s', Value::Optional(_) | Value::Extension(_) | Value::Preserved(_)) => None,
            ('s', _) => Some(self.string(value)?),
            ('f' | 'e', _) => {
                self.as_float(value).map(|number| self.float(clause, number)).transpose()?
            }
            ('d', Value::Double(_)) if self == Self::Spec => Some(self.string(value)?),
            ('b', Value::Bool(value)) => Some(u8::from(*value).to_string()),
            ('x' | 'X', Value::String(text)) => Some(hexadecimal(text.as_bytes())),
            ('x' | 'X', Value::Bytes(bytes)) => Some(hexadecimal(bytes)),
            (verb, Value::Int(number)) => Some(integer(verb, *number < 0, number.unsigned_abs())),
            (verb, Value::Uint(number)) => Some(integer(verb, false, *number)),
            _ => None,
        };
        let printed = printed.ok_or_else(|| clause.refusal(value.type_name()))?;
        Ok(if clause.verb == 'X' { printed.to_ascii_uppercase() } else { printed })
    }

    fn as_float(self, value: &Value<'_>) -> Option<f64> {
        match (self, value) {
            (_, Value::Double(number)) => Some(*number),
            (Self::Spec, _) => value.as_double(),
            (Self::English, _) => value
                .as_str()
                .filter(|text| ["NaN", "Infinity", "-Infinity"].contains(text))?
                .parse()
                .ok(),
        }
    }

    fn float(self, clause: Clause, number: f64) -> Printed {
        let Clause { verb, precision } = clause;
        if precision > usize::from(u16::MAX) - 1 {
            return Err(EvalError::too_large());
        }
        if !number.is_finite() {
            return Ok(number
                .to_string()
                .replace("inf", if self == Self::Spec { "Infinity" } else { "∞" }));
        }
        Ok(match (self, verb) {
            (Self::Spec, 'f') => format!("{number:.precision$}"),
            (Self::English, 'f') => grouped(&format!("{number:.precision$}")),
            (Self::Spec, _) => {
                let (mantissa, exponent) = scientific(number, precision);
                format!("{mantissa}e{exponent:+03}")
            }
            // The precision is passed on as a width here, and the digits stay at six.
            (Self::English, _) => {
                let (mantissa, exponent) = scientific(number, 6);
                let sign = if exponent < 0 { "⁻" } else { "" };
                let raise = |digit: u8| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(usize::from(digit - b'0'));
                let raised: String =
                    format!("{:02}", exponent.abs()).bytes().filter_map(raise).collect();
                format!("{:>precision$}", format!("{mantissa}×10{sign}{raised}"))
            }
        })
    }

    fn string(self, value: &Value<'_>) -> Printed {
        let mut length = 0;
        let mut inner = |value: &Value<'_>| {
            let printed = self.inner(value)?;
            length += printed.len();
            within_limit(length).map(|()| printed)
        };
        Ok(match value {
            Value::Null => "null".to_owned(),
            Value::Double(number) if self == Self::Spec => {
                number.to_string().replace("inf", "Infinity")
            }
            Value::List(list) => {
                let items: Result<Vec<_>, _> = list.iter().map(|item| inner(&item?)).collect();
                format!("[{}]", items?.join(", "))
            }
            Value::Map(map) => {
                let entries = map
                    .entries()
                    .into_iter()
                    .map(|(key, value)| Ok([inner(&key)?, inner(&value?)?]));
                let mut entries = entries.collect::<Result<Vec<_>, EvalError>>()?;
                entries.sort();
                let colon = if self == Self::Spec { ": " } else { ":" };
                let entries: Vec<_> = entries.iter().map(|entry| entry.join(colon)).collect();
                format!("{{{}}}", entries.join(", "))
            }
            scalar => to_string(scalar)?.to_string(),
        })
    }

    /// Inside a list or a map, where the older form prints much as a literal is written.
    fn inner(self, value: &Value<'_>) -> Printed {
        Ok(match value {
            Value::Optional(_) | Value::Extension(_) | Value::Preserved(_) => {
                return fail!(
                    "error during formatting: no formatting function for {}",
                    value.type_name()
                );
            }
            _ if self == Self::Spec => self.string(value)?,
            Value::String(text) => quote(text),
            Value::Bytes(_) => format!("b{}", quote(&self.string(value)?)),
            Value::Double(number) if number.is_finite() => format!("{number:.6}"),
            Value::Double(_) => quote(&self.string(value)?),
            Value::Timestamp(_) => format!("timestamp({})", quote(&self.string(value)?)),
            Value::Duration(_) => format!("duration({})", quote(&self.string(value)?)),
            _ => self.string(value)?,
        })
    }
}

fn integer(verb: char, is_negative: bool, size: u64) -> String {
    let sign = if is_negative { "-" } else { "" };
    match verb {
        'b' => format!("{sign}{size:b}"),
        'o' => format!("{sign}{size:o}"),
        'd' => format!("{sign}{size}"),
        _ => format!("{sign}{size:x}"),
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

fn scientific(number: f64, precision: usize) -> (String, i32) {
    let text = format!("{number:.precision$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or_default())
}

/// With a comma after each thousand.
fn grouped(number: &str) -> String {
    let whole = number.find('.').unwrap_or(number.len());
    let mut text = String::new();
    for (index, character) in number.char_indices() {
        if index < whole
            && (whole - index).is_multiple_of(3)
            && text.ends_with(|c: char| c.is_ascii_digit())
        {
            text.push(',');
        }
        text.push(character);
    }
    text
}
