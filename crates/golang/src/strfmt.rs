//! The string formats of kube-openapi's `strfmt`.
//!
//! Upstream: kube-openapi's `validation/strfmt/default.go`,
//! `validation/strfmt/kubernetes-extensions.go`.

use std::sync::LazyLock;

use crate::cursor::take_digits;
use crate::regexp::Pattern;
use crate::time::{self, Time, TimeLayout};
use crate::url::Url;
use crate::{mail, names, net};

/// A value of `format` that kube-openapi can check.
#[derive(Clone, Copy)]
pub struct StringFormat {
    /// The name without its dashes.
    pub name: &'static str,
    /// A string that has the format.
    pub example: &'static str,
    check: fn(&str) -> bool,
}

macro_rules! matches_pattern {
    ($pattern:expr, $text:expr) => {{
        static PATTERN: LazyLock<Pattern> =
            LazyLock::new(|| Pattern::new($pattern).expect("a valid pattern"));
        PATTERN.is_match($text)
    }};
}

const fn format(
    name: &'static str,
    example: &'static str,
    check: fn(&str) -> bool,
) -> StringFormat {
    StringFormat { name, example, check }
}

pub const FORMATS: &[StringFormat] = &[
    format("bsonobjectid", "507f1f77bcf86cd799439011", |s| s.len() == 24 && is_hex(s)),
    format("byte", "YQ==", is_base64),
    format("cidr", "192.0.2.0/24", |s| net::parse_cidr_sloppy(s).is_some()),
    format("creditcard", "4111111111111111", is_credit_card),
    format("date", "2024-01-02", is_date),
    format("datetime", "2024-01-02T03:04:05Z", is_date_time),
    format("duration", "1s", |s| parse_duration(s).is_ok()),
    format("email", "a@example.com", mail::is_address),
    format("hexcolor", "#ffffff", |s| matches_pattern!("^#?([[:xdigit:]]{3}){1,2}$", s)),
    format("hostname", "example.com", is_hostname),
    format("ipv4", "192.0.2.1", |s| s.contains('.') && net::parse_ip_sloppy(s).is_some()),
    format("ipv6", "2001:db8::1", |s| s.contains(':') && net::parse_ip(s).is_some()),
    format("isbn", "0321751043", |s| is_isbn10(s) || is_isbn13(s)),
    format("isbn10", "0321751043", is_isbn10),
    format("isbn13", "9780321751041", is_isbn13),
    format("k8slongname", "a.b", |s| names::dns1123_subdomain(s).is_empty()),
    format("k8sshortname", "a", |s| names::dns1123_label(s).is_empty()),
    format("mac", "00:00:5e:00:53:01", net::is_mac),
    format("password", "a", |_| true),
    format("rgbcolor", "rgb(0,0,0)", is_rgb_color),
    format("ssn", "000-00-0000", |s| matches_pattern!(r"^\d{3}[- ]\d\d[- ]\d{4}$", s)),
    format("uri", "https://example.com", |s| Url::parse_request_uri(s).is_ok()),
    format("uuid", "00000000-0000-4000-8000-000000000000", |s| uuid_marks(s).is_some()),
    format("uuid3", "00000000-0000-3000-8000-000000000000", |s| {
        matches!(uuid_marks(s), Some((b'3', _)))
    }),
    format("uuid4", "00000000-0000-4000-8000-000000000000", |s| {
        matches!(uuid_marks(s), Some((b'4', b'8' | b'9' | b'a' | b'b')))
    }),
    format("uuid5", "00000000-0000-5000-8000-000000000000", |s| {
        matches!(uuid_marks(s), Some((b'5', b'8' | b'9' | b'a' | b'b')))
    }),
];

impl StringFormat {
    /// Dashes in the name are ignored; case is not.
    pub fn named(name: &str) -> Option<Self> {
        let letters = || name.bytes().filter(|&b| b != b'-');
        FORMATS.iter().find(|format| letters().eq(format.name.bytes())).copied()
    }

    pub fn accepts(self, text: &str) -> bool {
        (self.check)(text)
    }
}

impl std::fmt::Debug for StringFormat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// `strfmt.ParseDuration`, in nanoseconds: Go's syntax, or any text with numbers and units in it.
pub fn parse_duration(text: &str) -> Result<i64, String> {
    const SECOND: i64 = 1_000_000_000;
    /// The exact spellings of a unit, what its long spellings start with, and its length.
    const UNITS: [(&[&str], &str, i64); 8] = [
        (&["ns"], "nano", 1),
        (&["us", "\u{b5}s"], "micro", 1_000),
        (&["ms"], "milli", 1_000_000),
        (&["s"], "sec", SECOND),
        (&["m"], "min", 60 * SECOND),
        (&["h", "hr"], "hour", 3600 * SECOND),
        (&["d"], "day", 86_400 * SECOND),
        (&["w", "wk"], "week", 7 * 86_400 * SECOND),
    ];
    if let Ok(nanos) = time::parse_duration(text) {
        return Ok(nanos);
    }
    let (mut total, mut rest) = (None::<i64>, text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        rest = &rest[start..];
        let digits = take_digits(&mut rest);
        let word = rest.trim_start_matches(|c: char| c.is_ascii_whitespace());
        rest = word.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '\u{b5}');
        let word = word[..word.len() - rest.len()].to_ascii_lowercase();
        if word.is_empty() {
            continue;
        }
        let too_large = |_| format!("strconv.Atoi: parsing \"{digits}\": value out of range");
        let count: i64 = digits.parse().map_err(too_large)?;
        let unit =
            UNITS.iter().find(|(short, long, _)| short.contains(&&*word) || word.starts_with(long));
        if let Some((_, _, nanos)) = unit {
            total = Some(total.unwrap_or(0).wrapping_add(count.wrapping_mul(*nanos)));
        }
    }
    total.ok_or_else(|| format!("unable to parse {text} as duration"))
}

/// `strfmt.ParseDateTime`: RFC 3339, perhaps with no zone. The empty text is the epoch.
pub fn parse_date_time(text: &str) -> Result<Time, String> {
    if text.is_empty() {
        return Ok(Time::default());
    }
    Time::parse(TimeLayout::Rfc3339, text).or_else(|_| Time::parse(TimeLayout::Local, text))
}

fn is_date(text: &str) -> bool {
    Time::parse(TimeLayout::Date, text).is_ok()
}

/// Only the text up to a second `T` is looked at, and any character may precede the fraction.
fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    let (Some(date), Some(clock)) = (parts.next(), parts.next()) else { return false };
    is_date(date)
        && matches_pattern!(r"^([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?([zZ]|[+-]\d\d:\d\d)$", clock)
}

fn is_hostname(text: &str) -> bool {
    let is_symbol_or_letter = |c: char| match c.is_ascii() {
        true => c.is_ascii_alphanumeric() || "$+<=>^`|~".contains(c),
        false => matches_pattern!(r"[\pS\pL]", c.encode_utf8(&mut [0; 4])),
    };
    let is_letter = |c: char| match c.is_ascii() {
        true => c.is_ascii_alphabetic(),
        false => matches_pattern!(r"\pL", c.encode_utf8(&mut [0; 4])),
    };
    if text.len() > 255 || text.split('.').any(|label| label.is_empty() || label.len() > 63) {
        return false;
    }
    let Some((labels, top)) = text.rsplit_once('.') else {
        // A name with no dot may have a dash only in second place.
        return text
            .chars()
            .enumerate()
            .all(|(at, c)| is_symbol_or_letter(c) || (at, c) == (1, '-'));
    };
    let is_label = |label: &str| {
        label.trim_matches('-') == label
            && label.chars().all(|c| c == '-' || is_symbol_or_letter(c))
    };
    labels.split('.').all(is_label) && top.chars().count() > 1 && top.chars().all(is_letter)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_hexdigit())
}

/// The version and variant digits of a UUID, in which each dash is optional.
fn uuid_marks(text: &str) -> Option<(u8, u8)> {
    let (mut rest, mut firsts) = (text, [0; 5]);
    for (at, width) in [8, 4, 4, 4, 12].into_iter().enumerate() {
        let (group, after) = rest.split_at_checked(width).filter(|(group, _)| is_hex(group))?;
        firsts[at] = group.as_bytes()[0].to_ascii_lowercase();
        rest = after.strip_prefix('-').filter(|_| at < 4).unwrap_or(after);
    }
    rest.is_empty().then_some((firsts[2], firsts[3]))
}

fn is_base64(text: &str) -> bool {
    let data = text.trim_end_matches('=');
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - data.len() <= 2
        && data.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'+' || b == b'/')
}

fn is_rgb_color(text: &str) -> bool {
    let inner = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    let is_byte = |part: &str| part.parse::<u8>().is_ok_and(|value| value.to_string() == part);
    inner.is_some_and(|inner| {
        inner.split(',').count() == 3 && inner.split(',').all(|part| is_byte(part.trim_ascii()))
    })
}

fn is_credit_card(text: &str) -> bool {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let luhn = digits.bytes().rev().enumerate().map(|(at, digit)| {
        let weighted = usize::from(digit - b'0') << (at % 2);
        weighted / 10 + weighted % 10
    });
    matches_pattern!(
        r"^(4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11})$",
        &digits
    ) && luhn.sum::<usize>().is_multiple_of(10)
}

/// The sum of an ISBN's digits, each weighted by its place, if there are `count` of them.
fn isbn_sum(text: &str, count: usize, weight: fn(u32) -> u32) -> Option<u32> {
    let digits = || text.chars().filter(|&c| c != '-' && !c.is_ascii_whitespace());
    let value =
        |at, c: char| if (count, at, c) == (10, 9, 'X') { Some(10) } else { c.to_digit(10) };
    let terms = (0..).zip(digits()).map(|(at, c)| Some(weight(at) * value(at, c)?));
    (digits().count() == count).then(|| terms.sum())?
}

fn is_isbn10(text: &str) -> bool {
    isbn_sum(text, 10, |at| at + 1).is_some_and(|sum| sum % 11 == 0)
}

fn is_isbn13(text: &str) -> bool {
    isbn_sum(text, 13, |at| 1 + at % 2 * 2).is_some_and(|sum| sum % 10 == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_accepts_its_example() {
        for format in FORMATS {
            assert!(format.accepts(format.example), "{format:?}");
            assert_eq!(format.accepts("% %"), format.name == "password", "{format:?}");
        }
    }
}
