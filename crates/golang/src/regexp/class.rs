//! Character classes and escapes in Go's syntax.
//!
//! Upstream: Go's `regexp/syntax/parse.go` (`parseClass`, `parseEscape`).

use regex_syntax::hir::{self, ClassUnicode, ClassUnicodeRange, HirKind};

use super::{ErrorKind, PatternError};
use crate::cursor::{consumed, eat, take_char};

/// A class as written. Its characters are worked out only when a matcher is built.
pub(super) struct CharClass {
    items: Vec<ClassItem>,
    negated: bool,
    fold: bool,
}

pub(super) enum ClassItem {
    /// Code points, which in Go may be surrogates.
    Range(u32, u32),
    /// `bounds` holds the first and last character of each range.
    Ascii { bounds: &'static [u8], negated: bool },
    /// `property` is spelled for regex-syntax.
    Unicode { property: String, negated: bool },
}

impl CharClass {
    pub fn of(item: ClassItem, fold: bool) -> Self {
        Self { items: vec![item], negated: false, fold }
    }

    pub fn dot(matches_newline: bool) -> Self {
        let excluded = (!matches_newline).then_some(ClassItem::Range(0x0a, 0x0a));
        Self { items: excluded.into_iter().collect(), negated: true, fold: false }
    }

    /// How many instructions it counts for. Go charges one, but our engine spells a class out in
    /// UTF-8, and a pattern at Go's limit could take it gigabytes.
    pub fn weight(&self) -> u64 {
        let has_table = self.items.iter().any(|item| matches!(item, ClassItem::Unicode { .. }));
        if has_table { 400 } else { 8 }
    }

    pub fn characters(&self) -> ClassUnicode {
        let mut ranges = Vec::new();
        for item in &self.items {
            let (mut part, negated) = match item {
                ClassItem::Range(low, high) => {
                    (ClassUnicode::new(scalar_range(*low, *high)), false)
                }
                ClassItem::Ascii { bounds, negated } => {
                    let pairs = bounds.chunks(2);
                    let pairs = pairs.map(|p| ClassUnicodeRange::new(p[0].into(), p[1].into()));
                    (ClassUnicode::new(pairs), *negated)
                }
                ClassItem::Unicode { property, negated } => (unicode_table(property), *negated),
            };
            if self.fold {
                part.case_fold_simple();
            }
            if negated {
                part.negate();
            }
            ranges.extend_from_slice(part.ranges());
        }
        let mut all = ClassUnicode::new(ranges);
        if self.negated {
            all.negate();
        }
        all
    }
}

fn scalar_range(low: u32, high: u32) -> Option<ClassUnicodeRange> {
    let low = char::from_u32(low).unwrap_or('\u{e000}');
    let high = char::from_u32(high).unwrap_or('\u{d7ff}');
    (low <= high).then(|| ClassUnicodeRange::new(low, high))
}

/// Surrogates are the one table that regex-syntax lacks, and no text holds them.
fn unicode_table(property: &str) -> ClassUnicode {
    match regex_syntax::parse(&format!(r"\p{{{property}}}")).map(hir::Hir::into_kind) {
        Ok(HirKind::Class(hir::Class::Unicode(class))) => class,
        Ok(HirKind::Literal(only)) => {
            let only = String::from_utf8_lossy(&only.0);
            ClassUnicode::new(only.chars().map(|c| ClassUnicodeRange::new(c, c)))
        }
        _ => ClassUnicode::empty(),
    }
}

/// Reads `[...]`.
pub(super) fn bracketed(rest: &mut &str, fold: bool) -> Result<CharClass, PatternError> {
    let start = *rest;
    *rest = &start[1..];
    let negated = eat(rest, "^");
    let mut items = Vec::new();
    let member = |rest: &mut &str| match rest.starts_with('\\') {
        true => escaped_char(rest),
        false => take_char(rest).map(u32::from).ok_or_else(|| ErrorKind::MissingBracket.at(start)),
    };
    // Once a search for `:]` has failed, later ones would too.
    let mut may_be_posix = true;
    while items.is_empty() || !eat(rest, "]") {
        if may_be_posix && rest.starts_with("[:") {
            if let Some((name, after)) = rest[2..].split_once(":]") {
                let unknown = || ErrorKind::ClassRange.at(consumed(rest, after));
                items.push(posix_class(name).ok_or_else(unknown)?);
                *rest = after;
                continue;
            }
            may_be_posix = false;
        }
        if let Some(item) = escaped_set(rest)? {
            items.push(item);
            continue;
        }
        let range = *rest;
        let low = member(rest)?;
        let is_range = rest.len() > 1 && !rest.starts_with("-]") && eat(rest, "-");
        let high = if is_range { member(rest)? } else { low };
        if high < low {
            return Err(ErrorKind::ClassRange.at(consumed(range, rest)));
        }
        items.push(ClassItem::Range(low, high));
    }
    Ok(CharClass { items, negated, fold })
}

const WORD: &[u8] = b"09AZ__az";

fn posix_class(name: &str) -> Option<ClassItem> {
    let bounds: &[u8] = match name.strip_prefix('^').unwrap_or(name) {
        "alnum" => b"09AZaz",
        "alpha" => b"AZaz",
        "ascii" => b"\0\x7f",
        "blank" => b"\t\t  ",
        "cntrl" => b"\0\x1f\x7f\x7f",
        "digit" => b"09",
        "graph" => b"!~",
        "lower" => b"az",
        "print" => b" ~",
        "punct" => b"!/:@[`{~",
        "space" => b"\t\r  ",
        "upper" => b"AZ",
        "word" => WORD,
        "xdigit" => b"09AFaf",
        _ => return None,
    };
    Some(ClassItem::Ascii { bounds, negated: name.starts_with('^') })
}

/// Reads an escape that stands for a set, such as `\d` or `\p{Greek}`, if one comes next.
pub(super) fn escaped_set(rest: &mut &str) -> Result<Option<ClassItem>, PatternError> {
    let start = *rest;
    let [b'\\', letter, ..] = *start.as_bytes() else { return Ok(None) };
    let negated = letter.is_ascii_uppercase();
    let bounds: &[u8] = match letter.to_ascii_lowercase() {
        b'd' => b"09",
        b's' => b"\t\n\x0c\r  ",
        b'w' => WORD,
        b'p' => {
            *rest = &start[2..];
            let name = if eat(rest, "{") {
                let (name, after) =
                    rest.split_once('}').ok_or_else(|| ErrorKind::ClassRange.at(start))?;
                *rest = after;
                name
            } else {
                take_char(rest);
                consumed(&start[2..], rest)
            };
            let property = unicode_property(name.strip_prefix('^').unwrap_or(name))
                .ok_or_else(|| ErrorKind::ClassRange.at(consumed(start, rest)))?;
            return Ok(Some(ClassItem::Unicode {
                property,
                negated: negated != name.starts_with('^'),
            }));
        }
        _ => return Ok(None),
    };
    *rest = &start[2..];
    Ok(Some(ClassItem::Ascii { bounds, negated }))
}

fn unicode_property(name: &str) -> Option<String> {
    let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    if !name.bytes().all(|b| b.is_ascii_lowercase()) {
        return None;
    }
    if SCRIPTS.split(' ').any(|script| script.eq_ignore_ascii_case(&name)) {
        return Some(format!("sc={name}"));
    }
    let category = format!("gc={name}");
    let known = matches!(name.as_str(), "cs" | "surrogate")
        || !name.starts_with("is") && regex_syntax::parse(&format!(r"\p{{{category}}}")).is_ok();
    known.then_some(category)
}

/// Reads an escape that stands for one code point.
pub(super) fn escaped_char(rest: &mut &str) -> Result<u32, PatternError> {
    let start = *rest;
    *rest = &start[1..];
    let octal_digit = |text: &str| text.chars().next().and_then(|c| c.to_digit(8));
    let code = match take_char(rest).ok_or_else(|| ErrorKind::TrailingBackslash.at(""))? {
        // A lone digit other than 0 would be a backreference.
        first @ '0'..='7' if first == '0' || octal_digit(rest).is_some() => {
            let mut code = u32::from(first) - u32::from('0');
            for _ in 0..2 {
                let Some(digit) = octal_digit(rest) else { break };
                code = code * 8 + digit;
                *rest = &rest[1..];
            }
            Some(code)
        }
        'x' => hex_escape(rest),
        'a' => Some(0x07),
        't' => Some(0x09),
        'n' => Some(0x0a),
        'v' => Some(0x0b),
        'f' => Some(0x0c),
        'r' => Some(0x0d),
        other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other.into()),
    };
    code.ok_or_else(|| ErrorKind::Escape.at(consumed(start, rest)))
}

fn hex_escape(rest: &mut &str) -> Option<u32> {
    if !eat(rest, "{") {
        let (high, low) = (take_char(rest)?, take_char(rest)?);
        return Some(high.to_digit(16)? * 16 + low.to_digit(16)?);
    }
    let mut code = take_char(rest)?.to_digit(16)?;
    while !eat(rest, "}") {
        code = code * 16 + take_char(rest)?.to_digit(16)?;
        if code > u32::from(char::MAX) {
            return None;
        }
    }
    Some(code)
}

/// The scripts that Go 1.25 can name: it fails to look up those whose name has several words.
const SCRIPTS: &str = "\
    Adlam Ahom Arabic Armenian Avestan Balinese Bamum Batak Bengali Bhaiksuki Bopomofo Brahmi \
    Braille Buginese Buhid Carian Chakma Cham Cherokee Chorasmian Common Coptic Cuneiform \
    Cypriot Cyrillic Deseret Devanagari Dogra Duployan Elbasan Elymaic Ethiopic Georgian \
    Glagolitic Gothic Grantha Greek Gujarati Gurmukhi Han Hangul Hanunoo Hatran Hebrew Hiragana \
    Inherited Javanese Kaithi Kannada Katakana Kawi Kharoshthi Khmer Khojki Khudawadi Lao Latin \
    Lepcha Limbu Lisu Lycian Lydian Mahajani Makasar Malayalam Mandaic Manichaean Marchen \
    Medefaidrin Miao Modi Mongolian Mro Multani Myanmar Nabataean Nandinagari Newa Nko Nushu \
    Ogham Oriya Osage Osmanya Palmyrene Phoenician Rejang Runic Samaritan Saurashtra Sharada \
    Shavian Siddham Sinhala Sogdian Soyombo Sundanese Syriac Tagalog Tagbanwa Takri Tamil \
    Tangsa Tangut Telugu Thaana Thai Tibetan Tifinagh Tirhuta Toto Ugaritic Vai Vithkuqi Wancho \
    Yezidi Yi";
