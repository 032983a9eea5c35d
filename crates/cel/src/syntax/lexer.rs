//! Cuts an expression into tokens.
//!
//! Upstream: cel-go's `parser/gen/CEL.g4`.

use crate::{Issue, IssueKind};

#[derive(Clone, Copy, Debug)]
pub(super) struct CelToken {
    pub kind: CelTokenKind,
    pub start: u32,
    pub end: u32,
}

/// In the order in which ANTLR lists what it expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CelTokenKind {
    End,
    Equals,
    NotEquals,
    In,
    Less,
    LessEquals,
    GreaterEquals,
    Greater,
    And,
    Or,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    OpenParen,
    CloseParen,
    Dot,
    Comma,
    Minus,
    Not,
    Question,
    Colon,
    Plus,
    Star,
    Slash,
    Percent,
    True,
    False,
    Null,
    Double,
    Int,
    Uint,
    String,
    Bytes,
    Name,
    QuotedName,
}

const SPELLINGS: [(&str, CelTokenKind); 28] = [
    ("==", CelTokenKind::Equals),
    ("!=", CelTokenKind::NotEquals),
    ("<=", CelTokenKind::LessEquals),
    (">=", CelTokenKind::GreaterEquals),
    ("&&", CelTokenKind::And),
    ("||", CelTokenKind::Or),
    (".", CelTokenKind::Dot),
    ("(", CelTokenKind::OpenParen),
    (")", CelTokenKind::CloseParen),
    (",", CelTokenKind::Comma),
    ("!", CelTokenKind::Not),
    ("<", CelTokenKind::Less),
    (">", CelTokenKind::Greater),
    ("[", CelTokenKind::OpenBracket),
    ("]", CelTokenKind::CloseBracket),
    ("{", CelTokenKind::OpenBrace),
    ("}", CelTokenKind::CloseBrace),
    ("-", CelTokenKind::Minus),
    ("?", CelTokenKind::Question),
    (":", CelTokenKind::Colon),
    ("+", CelTokenKind::Plus),
    ("*", CelTokenKind::Star),
    ("/", CelTokenKind::Slash),
    ("%", CelTokenKind::Percent),
    ("in", CelTokenKind::In),
    ("true", CelTokenKind::True),
    ("false", CelTokenKind::False),
    ("null", CelTokenKind::Null),
];

impl CelTokenKind {
    /// How a syntax error names it.
    pub fn describe(self) -> String {
        if let Some((text, _)) = SPELLINGS.iter().find(|(_, kind)| *kind == self) {
            return format!("'{text}'");
        }
        let name = match self {
            Self::Double => "NUM_FLOAT",
            Self::Int => "NUM_INT",
            Self::Uint => "NUM_UINT",
            Self::String => "STRING",
            Self::Bytes => "BYTES",
            Self::Name => "IDENTIFIER",
            Self::QuotedName => "ESC_IDENTIFIER",
            _ => "<EOF>",
        };
        name.to_owned()
    }
}

/// A token's length, or the position of the character at which no token could go on.
type Lexed<T = usize> = Result<T, usize>;

/// The tokens, ending in [`CelTokenKind::End`]. Text that is no token is reported and skipped.
pub(super) fn tokens(text: &str, knows_backticks: bool, issues: &mut Vec<Issue>) -> Vec<CelToken> {
    const MAX_ISSUES: usize = 100;
    let mut tokens = Vec::with_capacity(text.len() / 3 + 2);
    let mut at = 0;
    while at < text.len() && issues.len() < MAX_ISSUES {
        let rest = &text.as_bytes()[at..];
        if rest[0].is_ascii_whitespace() {
            at += 1;
        } else if rest.starts_with(b"//") {
            at += run(rest, |byte| byte != b'\n');
        } else {
            match if rest[0] == b'`' && !knows_backticks { Err(0) } else { token(rest) } {
                Ok((kind, length)) => {
                    tokens.push(CelToken { kind, start: at as u32, end: (at + length) as u32 });
                    at += length;
                }
                Err(stuck) => {
                    let end = text.ceil_char_boundary(at + stuck + 1);
                    let bad = &text[at..end];
                    issues.push(
                        Issue::at(at, format!("Syntax error: token recognition error at: '{bad}'"))
                            .of_kind(IssueKind::UnknownToken),
                    );
                    at = end;
                }
            }
        }
    }
    tokens.push(CelToken {
        kind: CelTokenKind::End,
        start: text.len() as u32,
        end: text.len() as u32,
    });
    tokens
}

fn token(text: &[u8]) -> Lexed<(CelTokenKind, usize)> {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Ok(number(text)),
        [b'"' | b'\'', ..] => Ok((CelTokenKind::String, quoted(text, false)?)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Ok(word(text)),
        [b'`', name @ ..] => {
            let length = run(name, |byte| byte.is_ascii_alphanumeric() || b"_.-/ ".contains(&byte));
            let is_closed = length > 0 && name.get(length) == Some(&b'`');
            if is_closed { Ok((CelTokenKind::QuotedName, length + 2)) } else { Err(length + 1) }
        }
        _ => SPELLINGS
            .iter()
            .find(|(spelling, _)| {
                spelling.as_bytes()[0] == text[0] && text.starts_with(spelling.as_bytes())
            })
            .map(|(spelling, kind)| (*kind, spelling.len()))
            .ok_or(usize::from(b"=&|".contains(&text[0]))),
    }
}

fn run(text: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !accepts(byte)).unwrap_or(text.len())
}

fn word(text: &[u8]) -> (CelTokenKind, usize) {
    let length = run(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (word, after) = text.split_at(length);
    let prefixed = |kind, is_raw| match after {
        [b'"' | b'\'', ..] => quoted(after, is_raw).ok().map(|rest| (kind, length + rest)),
        _ => None,
    };
    let token = match word {
        b"in" => Some((CelTokenKind::In, length)),
        b"true" => Some((CelTokenKind::True, length)),
        b"false" => Some((CelTokenKind::False, length)),
        b"null" => Some((CelTokenKind::Null, length)),
        [b'r' | b'R'] => prefixed(CelTokenKind::String, true),
        [b'b' | b'B'] => prefixed(CelTokenKind::Bytes, false),
        [b'b' | b'B', b'r' | b'R'] => prefixed(CelTokenKind::Bytes, true),
        _ => None,
    };
    token.unwrap_or((CelTokenKind::Name, length))
}

fn number(text: &[u8]) -> (CelTokenKind, usize) {
    let digits = |from: usize| run(&text[from..], |byte| byte.is_ascii_digit());
    let integer = |length: usize| match text.get(length) {
        Some(b'u' | b'U') => (CelTokenKind::Uint, length + 1),
        _ => (CelTokenKind::Int, length),
    };
    if let [b'0', b'x', first, ..] = text
        && first.is_ascii_hexdigit()
    {
        return integer(2 + run(&text[2..], |byte| byte.is_ascii_hexdigit()));
    }
    let whole = digits(0);
    let mut length = whole;
    if let [b'.', b'0'..=b'9', ..] = text[length..] {
        length += 1 + digits(length + 1);
    }
    match text[length..] {
        [b'e' | b'E', b'0'..=b'9', ..] => length += 1 + digits(length + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => length += 2 + digits(length + 2),
        _ => {}
    }
    if length == whole { integer(length) } else { (CelTokenKind::Double, length) }
}

fn quoted(text: &[u8], is_raw: bool) -> Lexed {
    let triple = [text[0]; 3];
    if text.starts_with(&triple) {
        // Where the long form is never closed, its first two quotes are an empty string.
        return Ok(closed_by(text, &triple, is_raw).unwrap_or(2));
    }
    closed_by(text, &triple[..1], is_raw)
}

fn closed_by(text: &[u8], quotes: &[u8], is_raw: bool) -> Lexed {
    let mut at = quotes.len();
    loop {
        match &text[at..] {
            [] => return Err(at),
            [first, ..] if *first == quotes[0] && text[at..].starts_with(quotes) => {
                return Ok(at + quotes.len());
            }
            [b'\n' | b'\r', ..] if quotes.len() == 1 => return Err(at),
            [b'\\', after @ ..] if !is_raw => {
                at += 1 + escape(after).map_err(|stuck| at + 1 + stuck)?
            }
            _ => at += 1,
        }
    }
}

/// What follows a backslash.
fn escape(text: &[u8]) -> Lexed {
    let (wanted, radix) = match text.first() {
        Some(byte) if b"abfnrtv\"'\\?`".contains(byte) => return Ok(1),
        Some(b'0'..=b'3') => (2, 8),
        Some(b'x' | b'X') => (2, 16),
        Some(b'u') => (4, 16),
        Some(b'U') => (8, 16),
        _ => return Err(0),
    };
    let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix);
    let found = text[1..].iter().take(wanted).take_while(is_digit).count();
    if found == wanted { Ok(1 + wanted) } else { Err(1 + found) }
}
