//! The words of one action (`lex.go` in Go's text/template/parse).

use std::ops::Range;

use super::SyntaxError;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Word<'t> {
    Name(&'t str),
    /// Without its dot.
    Field(&'t str),
    /// With its `$`.
    Variable(&'t str),
    Dot,
    Integer(i64),
    Float(f64),
    Quoted(String),
    Raw(&'t str),
    /// `:=`
    Declare,
    /// `=`, `|`, `(`, `)` or `,`.
    Sign(char),
    /// `}}`
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'t> {
    pub word: Word<'t>,
    pub span: Range<usize>,
    pub follows_space: bool,
}

pub(super) struct Action<'t> {
    /// The last is [`Word::End`]. A comment has none.
    pub tokens: Vec<Token<'t>>,
    /// With its braces.
    pub span: Range<usize>,
    pub trims_before: bool,
    pub trims_after: bool,
}

pub(super) const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// `start` is at `{{`.
pub(super) fn action(text: &str, start: usize) -> Result<Action<'_>, SyntaxError> {
    let trims_before =
        text[start + 2..].strip_prefix('-').is_some_and(|rest| rest.starts_with(SPACE));
    let mut at = start + if trims_before { 4 } else { 2 };
    let mut tokens = Vec::new();
    let is_comment = text[at..].starts_with("/*");
    if is_comment {
        let length =
            text[at + 2..].find("*/").ok_or(SyntaxError::new(start..at, "unclosed comment"))?;
        at += length + 4;
    }
    let mut follows_space = false;
    loop {
        if let Some((length, trims_after)) = closing(&text[at..]) {
            let end = Token { word: Word::End, span: at..at + length, follows_space };
            tokens.extend((!is_comment).then_some(end));
            return Ok(Action { tokens, span: start..at + length, trims_before, trims_after });
        }
        let rest = &text[at..];
        if is_comment {
            return Err(SyntaxError::new(start..at, "comment ends before closing delimiter"));
        } else if rest.is_empty() {
            return Err(SyntaxError::new(start..start + 2, "unclosed action"));
        } else if rest.starts_with(SPACE) {
            (at, follows_space) = (at + 1, true);
            continue;
        }
        let first = rest.chars().next().map_or(0, char::len_utf8);
        let (word, length) =
            word(rest).map_err(|message| SyntaxError::new(at..at + first, message))?;
        tokens.push(Token { word, span: at..at + length, follows_space });
        (at, follows_space) = (at + length, false);
    }
}

/// The length of the delimiter at the start of a text, and whether it trims.
fn closing(text: &str) -> Option<(usize, bool)> {
    let trims = text.strip_prefix(SPACE).is_some_and(|rest| rest.starts_with("-}}"));
    if trims { Some((4, true)) } else { text.starts_with("}}").then_some((2, false)) }
}

fn word(text: &str) -> Result<(Word<'_>, usize), String> {
    let mut characters = text.chars();
    let (first, second) = (characters.next().unwrap_or_default(), characters.next());
    Ok(match first {
        ':' if second == Some('=') => (Word::Declare, 2),
        ':' => return Err("expected :=".into()),
        '=' | '|' | '(' | ')' | ',' => (Word::Sign(first), 1),
        '"' => unquote(text).map(|(content, length)| (Word::Quoted(content), length))?,
        '\'' => {
            let (content, length) = unquote(text)?;
            let only: char = content.parse().map_err(|_| "malformed character constant")?;
            (Word::Integer(u32::from(only).into()), length)
        }
        '`' => {
            let length = text[1..].find('`').ok_or("unterminated raw quoted string")?;
            (Word::Raw(&text[1..=length]), length + 2)
        }
        '$' => {
            name(&text[1..]).map(|name| (Word::Variable(&text[..=name.len()]), name.len() + 1))?
        }
        '.' if !second.is_some_and(|next| next.is_ascii_digit()) => match name(&text[1..])? {
            "" => (Word::Dot, 1),
            field => (Word::Field(field), field.len() + 1),
        },
        '.' | '+' | '-' | '0'..='9' => number(text)?,
        _ if is_in_name(first) => name(text).map(|name| (Word::Name(name), name.len()))?,
        _ => return Err(format!("unexpected \"{}\" in action", first.escape_debug())),
    })
}

fn is_in_name(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

fn name(text: &str) -> Result<&str, String> {
    let (name, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
    match rest.chars().next() {
        Some(next)
            if !SPACE.contains(&next) && !".,|:()".contains(next) && !rest.starts_with("}}") =>
        {
            Err(format!("bad character U+{:04X} '{next}'", u32::from(next)))
        }
        _ => Ok(name),
    }
}

fn number(text: &str) -> Result<(Word<'_>, usize), String> {
    let ends = |&(at, c): &(usize, char)| {
        let is_sign =
            matches!(c, '+' | '-') && (at == 0 || text[..at].ends_with(['e', 'E', 'p', 'P']));
        !is_sign && c != '.' && !is_in_name(c)
    };
    let written = &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)];
    let plain = written.replace('_', "").to_ascii_lowercase();
    let digits = plain.trim_start_matches(['+', '-']);
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let sign = if plain.starts_with('-') { -1 } else { 1 };
    let integer =
        i64::from_str_radix(digits, radix).map(|number| Word::Integer(sign * number)).ok();
    let float = || plain.parse().ok().filter(|number: &f64| number.is_finite()).map(Word::Float);
    let hexadecimal_float = || {
        let (mantissa, exponent) = digits.split_once('p').filter(|_| radix == 16)?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let number = sign * i64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
        let exponent = exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64;
        Some(Word::Float(number as f64 * exponent.exp2()))
    };
    let word = integer
        .or_else(float)
        .or_else(hexadecimal_float)
        .ok_or_else(|| format!("bad number syntax: \"{written}\""))?;
    Ok((word, written.len()))
}

/// `strconv.Unquote` of the literal at the start of a text, and its length.
fn unquote(text: &str) -> Result<(String, usize), &'static str> {
    let (mut characters, mut bytes) = (text.char_indices(), Vec::new());
    let quote = characters.next().map(|(_, quote)| quote);
    while let Some((at, character)) = characters.next().filter(|(_, c)| *c != '\n') {
        if Some(character) == quote {
            return Ok((String::from_utf8_lossy(&bytes).into_owned(), at + 1));
        }
        let escaped = (character == '\\').then(|| characters.next().map_or('\n', |(_, c)| c));
        let mut digits = |first: Option<char>, count, radix| {
            let written: String =
                first.into_iter().chain(characters.by_ref().take(count).map(|(_, c)| c)).collect();
            u32::from_str_radix(&written, radix).map_err(|_| "invalid syntax")
        };
        let character = match escaped {
            None => character,
            Some(first @ ('x' | '0'..='3')) => {
                let byte =
                    if first == 'x' { digits(None, 2, 16) } else { digits(Some(first), 2, 8) };
                bytes.push(byte? as u8);
                continue;
            }
            Some(size @ ('u' | 'U')) => {
                char::from_u32(digits(None, if size == 'u' { 4 } else { 8 }, 16)?)
                    .ok_or("invalid syntax")?
            }
            Some(same) if same == '\\' || Some(same) == quote => same,
            Some(letter) => char::from(
                b"\x07\x08\x0c\n\r\t\x0b"["abfnrtv".find(letter).ok_or("invalid syntax")?],
            ),
        };
        bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
    }
    Err("unterminated quoted string")
}
