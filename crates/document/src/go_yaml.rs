//! Prints a value as controller-gen and Helm's `toYaml` do: through JSON, and then `Marshal` of go-yaml v2.
//!
//! Upstream: `WriteYAML` in controller-tools' `pkg/genall`; `encode.go`, `sorter.go` and `emitterc.go` in go-yaml.

use std::cmp::Ordering;
use std::fmt::Write;

use serde_json::{Map, Number, Value};

use crate::{Kind, Tree};

/// A line is folded at the first space past this column.
const WIDTH: usize = 80;
/// A longer key is written after `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

/// A file of documents, each after `---`.
pub fn file<'v>(header: &str, documents: impl IntoIterator<Item = &'v Value>) -> String {
    let mut printer = Printer { text: header.to_owned(), column: 0 };
    for document in documents {
        printer.text += "---\n";
        printer.column = 0;
        printer.value(document, 0);
        printer.end_line();
    }
    printer.text
}

/// One document with no `---`.
pub fn marshal(value: &Value) -> String {
    let mut printer = Printer { text: String::new(), column: 0 };
    printer.value(value, if value.is_string() { 2 } else { 0 });
    printer.end_line();
    printer.text
}

/// What stands above the first `---` of a file that [`file`] has printed.
pub fn header_of(text: &str) -> &str {
    let start = text.find("---\n").unwrap_or(0);
    let is_comment = |line: &str| line.trim().is_empty() || line.starts_with('#');
    Some(&text[..start]).filter(|header| header.lines().all(is_comment)).unwrap_or_default()
}

struct Printer {
    text: String,
    /// In characters. It is kept only as far as folding needs it.
    column: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

impl Printer {
    /// Writes a value that starts where the text ends, and whose later lines start at `indent`.
    fn value(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Object(map) if !map.is_empty() => self.map(map, indent),
            Value::Array(items) if !items.is_empty() => {
                for (position, item) in items.iter().enumerate() {
                    self.start_entry(position, indent);
                    self.push("- ");
                    self.value(item, indent + 2);
                }
            }
            Value::String(text) => self.string(text, style_of(text), Some(indent)),
            Value::Number(number) => self.push(&spell(number)),
            other => self.push(&other.to_string()),
        }
    }

    fn map(&mut self, map: &Map<String, Value>, indent: usize) {
        let mut entries: Vec<_> = map.iter().collect();
        if !entries.is_sorted_by(|left, right| key_order(left.0, right.0).is_le()) {
            // That order is not total, which the standard sort may not be given.
            for next in 1..entries.len() {
                let is_after = |entry: &&(&String, _)| key_order(entry.0, entries[next].0).is_gt();
                let later = entries[..next].iter().rev().take_while(is_after).count();
                entries[next - later..=next].rotate_right(1);
            }
        }
        for (position, (key, value)) in entries.into_iter().enumerate() {
            self.start_entry(position, indent);
            if key.len() > LONGEST_SIMPLE_KEY || key.contains(is_break) {
                self.push("? ");
                self.string(key, style_of(key), Some(indent + 2));
                self.new_line(indent);
                self.push(": ");
                self.value(value, indent + 2);
                continue;
            }
            self.string(key, style_of(key), None);
            self.push(":");
            let inner = match value {
                Value::Object(map) if !map.is_empty() => indent + 2,
                Value::Array(items) if !items.is_empty() => indent,
                _ => {
                    self.push(" ");
                    self.value(value, indent + 2);
                    continue;
                }
            };
            self.new_line(inner);
            self.value(value, inner);
        }
    }

    fn start_entry(&mut self, position: usize, indent: usize) {
        if position > 0 {
            self.new_line(indent);
        }
    }

    fn end_line(&mut self) {
        if self.column > 0 {
            self.text.push('\n');
        }
        self.column = 0;
    }

    fn new_line(&mut self, indent: usize) {
        const SPACES: &str = "                                                                ";
        self.end_line();
        while self.column < indent {
            self.push(&SPACES[..(indent - self.column).min(SPACES.len())]);
        }
    }

    fn push(&mut self, part: &str) {
        self.text += part;
        self.column += if part.is_ascii() { part.len() } else { part.chars().count() };
    }

    /// `indent` is `None` for a key, which is never folded.
    fn string(&mut self, text: &str, style: Style, indent: Option<usize>) {
        match style {
            Style::Plain if self.column + text.len() <= WIDTH => self.push(text),
            Style::Plain => self.folded(text, style, indent),
            Style::Literal => self.literal(text, indent.unwrap_or_default()),
            Style::SingleQuoted | Style::DoubleQuoted => {
                let quote = if style == Style::SingleQuoted { "'" } else { "\"" };
                self.push(quote);
                self.folded(text, style, indent);
                self.push(quote);
            }
        }
    }

    fn folded(&mut self, text: &str, style: Style, indent: Option<usize>) {
        let mut end = 0;
        for word in text.split(' ') {
            if end > 0 {
                // The space before this word.
                let (follows_space, precedes_space) =
                    (text[..end - 1].ends_with(' '), word.is_empty());
                let may_fold = !follows_space && end > 1 && end < text.len() && self.column > WIDTH;
                match indent
                    .filter(|_| may_fold && (!precedes_space || style == Style::DoubleQuoted))
                {
                    Some(indent) => {
                        self.new_line(indent);
                        self.push(if precedes_space { "\\" } else { "" });
                    }
                    None => self.push(" "),
                }
            }
            match style {
                Style::SingleQuoted if word.contains('\'') => self.push(&word.replace('\'', "''")),
                Style::DoubleQuoted => self.push(&escaped(word)),
                _ => self.push(word),
            }
            end += word.len() + 1;
        }
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.push(if text.starts_with(|c| c == ' ' || is_break(c)) { "|2" } else { "|" });
        self.push(match text.strip_suffix(is_break) {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+",
            Some(_) => "",
        });
        self.end_line();
        for line in text.split_inclusive(is_break) {
            if !line.starts_with(is_break) {
                self.new_line(indent);
            }
            self.text += line;
            self.column = usize::from(!line.ends_with(is_break));
        }
    }
}

/// `stringv`, `yaml_emitter_analyze_scalar` and `yaml_emitter_select_scalar_style`.
fn style_of(text: &str) -> Style {
    let bytes = text.as_bytes();
    let is_simple = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
    if bytes.first().is_some_and(u8::is_ascii_alphabetic) && bytes.iter().all(is_simple) {
        return if resolves_to_text(text) { Style::Plain } else { Style::DoubleQuoted };
    }
    let is_usual = bytes.iter().fold(true, |all, byte| all & (matches!(byte, b' '..=b'~' | b'\n')));
    let has_special = !is_usual && !text.chars().all(is_printable);
    let has_break = if is_usual { bytes.contains(&b'\n') } else { text.contains(is_break) };
    let has_space_before_break = match is_usual {
        true => has_break && text.contains(" \n"),
        false => text.match_indices(is_break).any(|(at, _)| text[..at].ends_with(' ')),
    };
    if has_special || has_space_before_break {
        return Style::DoubleQuoted;
    }
    if has_break {
        let is_block = bytes.contains(&b'\n') && !text.ends_with(' ');
        return if is_block { Style::Literal } else { Style::DoubleQuoted };
    }
    if !resolves_to_text(text) {
        return Style::DoubleQuoted;
    }
    let has_indicator = matches!(bytes, [b'?' | b'-'] | [b'?' | b'-', b' ', ..] | [.., b':'])
        || text.starts_with(|c| "#,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "..."].iter().any(|marker| text.starts_with(marker))
        || [": ", " #"].iter().any(|indicator| text.contains(indicator));
    if has_indicator || text.starts_with(' ') || text.ends_with(' ') {
        Style::SingleQuoted
    } else {
        Style::Plain
    }
}

/// Whether a reader takes this for a string if it has no quotes (`resolve`).
fn resolves_to_text(text: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "", "~", "null", "Null", "NULL", "y", "Y", "yes", "Yes", "YES", "n", "N", "no", "No", "NO", "true", "True", "TRUE",
        "false", "False", "FALSE", "on", "On", "ON", "off", "Off", "OFF",
    ];
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return text.len() > 5 || !WORDS.contains(&text);
    }
    let is_number = || {
        let tree = Tree::read(format!("[{text}]").into_bytes());
        let value = tree.document(0).and_then(|list| list.item(0));
        value.is_some_and(|value| value.spelling() == text && value.kind() != Kind::String)
    };
    let is_special_float = [".inf", ".nan"]
        .iter()
        .any(|word| text.trim_start_matches(['+', '-']).eq_ignore_ascii_case(word));
    let is_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte));
    !(is_special_float || is_word && is_number() || is_base_60(text) || is_timestamp(text))
}

/// As `1:30`, which YAML 1.1 reads as 90.
fn is_base_60(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    let is_sixtieth =
        |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    first.starts_with(|c: char| c.is_ascii_digit())
        && is_digits(first)
        && rest.split(':').all(is_sixtieth)
        && is_digits(fraction)
}

/// `parseTimestamp`: a date, which may have a time after a space, or a time and a zone after `T`.
fn is_timestamp(text: &str) -> bool {
    use crdvet_golang::time::{Time, TimeLayout};
    let (date, time) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    // go-yaml's layouts take a single digit for each part but the year.
    let padded = |parts: &str, separator| {
        let pad = |part: &str| {
            let is_single = part.bytes().take_while(u8::is_ascii_digit).count() == 1;
            format!("{}{part}", if is_single { "0" } else { "" })
        };
        parts.splitn(3, separator).map(pad).collect::<Vec<_>>().join(separator)
    };
    let time = match time.split_at_checked(1) {
        None => "00:00:00Z".to_owned(),
        Some((" ", time)) => padded(time, ":") + "Z",
        Some((_, time)) => padded(time, ":"),
    };
    Time::parse(TimeLayout::Rfc3339, &format!("{}T{time}", padded(date, "-"))).is_ok()
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn escaped(word: &str) -> String {
    const LETTERS: &[(char, char)] = &[
        ('\0', '0'),
        ('\x07', 'a'),
        ('\x08', 'b'),
        ('\t', 't'),
        ('\n', 'n'),
        ('\x0b', 'v'),
        ('\x0c', 'f'),
        ('\r', 'r'),
        ('\x1b', 'e'),
        ('"', '"'),
        ('\\', '\\'),
        ('\u{85}', 'N'),
        ('\u{2028}', 'L'),
        ('\u{2029}', 'P'),
    ];
    let mut text = String::with_capacity(word.len());
    for c in word.chars() {
        let _ = match (LETTERS.iter().find(|(plain, _)| *plain == c), u32::from(c)) {
            (Some((_, letter)), _) => write!(text, "\\{letter}"),
            _ if is_printable(c) => text.write_char(c),
            (_, code @ ..=0xff) => write!(text, "\\x{code:02X}"),
            (_, code @ ..=0xffff) => write!(text, "\\u{code:04X}"),
            (_, code) => write!(text, "\\U{code:08X}"),
        };
    }
    text
}

/// encoding/json writes a whole float with no exponent, and go-yaml reads that back as an integer if it fits.
fn spell(number: &Number) -> String {
    let Some(float) = number.as_f64().filter(|_| number.is_f64()) else {
        return number.to_string();
    };
    match float.to_string() {
        _ if float == 0.0 => "0".into(),
        whole if whole.parse::<i64>().is_ok() || whole.parse::<u64>().is_ok() => whole,
        _ => crdvet_golang::strconv::format_float(float),
    }
}

/// `keyList.Less`: runs of digits compare as numbers, and anything else comes before a letter.
fn key_order(left: &str, right: &str) -> Ordering {
    let mut pairs = left.char_indices().zip(right.chars());
    let Some(((at, a), b)) = pairs.find(|((_, a), b)| a != b) else {
        return left.len().cmp(&right.len());
    };
    if a.is_alphabetic() || b.is_alphabetic() {
        return (a.is_alphabetic(), a).cmp(&(b.is_alphabetic(), b));
    }
    let mut digits_before = left[..at].bytes().rev().take_while(u8::is_ascii_digit);
    let start = i64::from((a == '0' || b == '0') && digits_before.any(|digit| digit != b'0'));
    let number = |key: &str| {
        let digits = key[at..].bytes().take_while(u8::is_ascii_digit);
        digits.fold((start, 0), |(value, length), digit| {
            (value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), length + 1)
        })
    };
    (number(left), a).cmp(&(number(right), b))
}
