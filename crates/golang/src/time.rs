//! Go's `time`: durations and RFC 3339.
//!
//! Upstream: Go's `time/format.go` (`Parse`, `ParseDuration`).

use crate::cursor::{eat, take_digits};

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// `time.ParseDuration`, in nanoseconds. The error is Go's text.
pub fn parse_duration(text: &str) -> Result<i64, String> {
    let fail = |what: &str| format!("time: {what} duration {}", time_quote(text));
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Ok(0);
    }
    let mut total = 0i128;
    loop {
        let whole = take_digits(&mut rest);
        let fraction = if eat(&mut rest, ".") { take_digits(&mut rest) } else { "" };
        let count = if whole.is_empty() { Some(0) } else { whole.parse::<u64>().ok() };
        let count = count.filter(|&n| n <= 1 << 63 && whole.len() + fraction.len() > 0);
        let count = count.ok_or_else(|| fail("invalid"))?;
        let end = rest.find(|c: char| c == '.' || c.is_ascii_digit()).unwrap_or(rest.len());
        let unit: u64 = match &rest[..end] {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => NANOS_PER_SECOND,
            "m" => 60 * NANOS_PER_SECOND,
            "h" => 3600 * NANOS_PER_SECOND,
            "" => return Err(fail("missing unit in")),
            other => return Err(fail(&format!("unknown unit {} in", time_quote(other)))),
        };
        total += i128::from(count) * i128::from(unit) + i128::from(fraction_of(fraction, unit));
        rest = &rest[end..];
        if total > 1 << 63 {
            return Err(fail("invalid"));
        }
        if rest.is_empty() {
            let signed = if text.starts_with('-') { -total } else { total };
            return i64::try_from(signed).map_err(|_| fail("invalid"));
        }
    }
}

/// Go keeps the digits that fit an integer, and scales them in floating point.
fn fraction_of(digits: &str, unit: u64) -> u64 {
    let (mut kept, mut scale) = (0u64, 1f64);
    for digit in digits.bytes() {
        let longer = kept.checked_mul(10).and_then(|n| n.checked_add(u64::from(digit - b'0')));
        let Some(longer) = longer.filter(|&n| n <= 1 << 63) else { break };
        (kept, scale) = (longer, scale * 10.0);
    }
    (kept as f64 * (unit as f64 / scale)) as u64
}

/// `Duration.String`: `1h2m0.5s`.
pub fn format_duration(nanos: i64) -> String {
    let sign = if nanos < 0 { "-" } else { "" };
    let nanos = nanos.unsigned_abs();
    let seconds = nanos / NANOS_PER_SECOND;
    let last_minute = decimal(nanos % (60 * NANOS_PER_SECOND), 9);
    match nanos {
        0 => "0s".to_owned(),
        1..1_000 => format!("{sign}{nanos}ns"),
        1_000..1_000_000 => format!("{sign}{}\u{b5}s", decimal(nanos, 3)),
        1_000_000..NANOS_PER_SECOND => format!("{sign}{}ms", decimal(nanos, 6)),
        _ if seconds < 60 => format!("{sign}{last_minute}s"),
        _ if seconds < 3600 => format!("{sign}{}m{last_minute}s", seconds / 60),
        _ => format!("{sign}{}h{}m{last_minute}s", seconds / 3600, seconds / 60 % 60),
    }
}

/// `value` with its last `places` digits behind a point, less trailing zeros.
fn decimal(value: u64, places: usize) -> String {
    let scale = 10u64.pow(places as u32);
    let text = format!("{}.{:0places$}", value / scale, value % scale);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// An instant, and the UTC offset that it was written with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Time {
    pub unix_seconds: i64,
    pub nanos: u32,
    pub offset_seconds: i32,
}

/// The layouts of `time.Parse` that Kubernetes uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeLayout {
    Date,
    /// A date and a time with no zone, read as UTC.
    Local,
    Rfc3339,
}

impl TimeLayout {
    fn elements(self) -> &'static [&'static str] {
        const ALL: [&str; 12] =
            ["2006", "-", "01", "-", "02", "T", "15", ":", "04", ":", "05", "Z07:00"];
        match self {
            Self::Date => &ALL[..5],
            Self::Local => &ALL[..11],
            Self::Rfc3339 => &ALL,
        }
    }
}

impl Time {
    /// `time.Parse`. The error is Go's text.
    pub fn parse(layout: TimeLayout, text: &str) -> Result<Self, String> {
        let fail = |what: String| format!("parsing time {}{what}", time_quote(text));
        let out_of_range = |what: &str| fail(format!(": {what} out of range"));
        let mut time = Self::default();
        let [mut year, mut month, mut day, mut hour, mut minute, mut second] = [0; 6];
        let mut rest = text;
        for &element in layout.elements() {
            let at = rest;
            let mut field = |slot: &mut i64, widths| number(&mut rest, widths).map(|n| *slot = n);
            let read = match element {
                "2006" => field(&mut year, 4..=4),
                "01" => field(&mut month, 2..=2),
                "02" => field(&mut day, 2..=2),
                "15" => field(&mut hour, 1..=2),
                "04" => field(&mut minute, 2..=2),
                "05" => field(&mut second, 2..=2).map(|()| time.nanos = take_nanos(&mut rest)),
                "Z07:00" => match take_offset(&mut rest) {
                    Some((_, _, 61..)) => return Err(out_of_range("time zone offset minute")),
                    Some((_, 25.., _)) => return Err(out_of_range("time zone offset hour")),
                    zone => zone.map(|(sign, hours, minutes)| {
                        time.offset_seconds = (sign * (hours * 3600 + minutes * 60)) as i32;
                    }),
                },
                literal => eat(&mut rest, literal).then_some(()),
            };
            if read.is_none() {
                let [layout, at, element] =
                    [&layout.elements().concat(), at, element].map(time_quote);
                return Err(fail(format!(" as {layout}: cannot parse {at} as {element}")));
            }
            match element {
                "01" if !(1..=12).contains(&month) => return Err(out_of_range("month")),
                "15" if hour > 23 => return Err(out_of_range("hour")),
                "04" if minute > 59 => return Err(out_of_range("minute")),
                "05" if second > 59 => return Err(out_of_range("second")),
                _ => {}
            }
        }
        if !rest.is_empty() {
            return Err(fail(format!(": extra text: {}", time_quote(rest))));
        }
        let days = days_from_civil(year, month, day);
        if civil_from_days(days) != (year, month, day) {
            return Err(out_of_range("day"));
        }
        time.unix_seconds =
            days * 86_400 + hour * 3600 + minute * 60 + second - i64::from(time.offset_seconds);
        Ok(time)
    }

    /// `Format(time.RFC3339Nano)`.
    pub fn to_rfc3339(self) -> String {
        let local = self.unix_seconds + i64::from(self.offset_seconds);
        let (year, month, day) = civil_from_days(local.div_euclid(86_400));
        let clock = local.rem_euclid(86_400);
        let (hour, minute, second) = (clock / 3600, clock / 60 % 60, clock % 60);
        let fraction = &decimal(self.nanos.into(), 9)[1..];
        let (sign, minutes) =
            (if self.offset_seconds < 0 { '-' } else { '+' }, self.offset_seconds.abs() / 60);
        let zone = match self.offset_seconds {
            0 => "Z".to_owned(),
            _ => format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        };
        format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}{zone}")
    }
}

fn number(rest: &mut &str, widths: std::ops::RangeInclusive<usize>) -> Option<i64> {
    let width = rest.bytes().take(*widths.end()).take_while(u8::is_ascii_digit).count();
    let (digits, after) = rest.split_at(width);
    *rest = after;
    digits.parse().ok().filter(|_| widths.contains(&width))
}

fn take_nanos(rest: &mut &str) -> u32 {
    let [b'.' | b',', b'0'..=b'9', ..] = rest.as_bytes() else { return 0 };
    *rest = &rest[1..];
    let digits = take_digits(rest).bytes().chain(std::iter::repeat(b'0')).take(9);
    digits.fold(0, |nanos, digit| nanos * 10 + u32::from(digit - b'0'))
}

/// The sign, hours and minutes of a zone.
fn take_offset(rest: &mut &str) -> Option<(i64, i64, i64)> {
    if eat(rest, "Z") {
        return Some((0, 0, 0));
    }
    let sign = if eat(rest, "-") { -1 } else { eat(rest, "+").then_some(1)? };
    let hours = number(rest, 2..=2)?;
    eat(rest, ":").then_some(())?;
    Some((sign, hours, number(rest, 2..=2)?))
}

/// Days since 1970, counted in 400-year eras of years that start in March.
fn days_from_civil(year: i64, month: i64, day: i64) -> i64 {
    let year = year - i64::from(month <= 2);
    let (era, year) = (year.div_euclid(400), year.rem_euclid(400));
    let day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    era * 146_097 + year * 365 + year / 4 - year / 100 + day_of_year - 719_468
}

fn civil_from_days(days: i64) -> (i64, i64, i64) {
    let (era, day) = ((days + 719_468).div_euclid(146_097), (days + 719_468).rem_euclid(146_097));
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day_of_year = day - (365 * year + year / 4 - year / 100);
    let from_march = (5 * day_of_year + 2) / 153;
    let month = (from_march + 2) % 12 + 1;
    (era * 400 + year + i64::from(month <= 2), month, day_of_year - (153 * from_march + 2) / 5 + 1)
}

/// Go's `time` package has its own quoting, which escapes all but printable ASCII byte by byte.
fn time_quote(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=0x7f => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
