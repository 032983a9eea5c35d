//! Cuts an expression into tokens.
//!
//! Upstream: cel-go's `parser/gen/CEL.g4`.

use crate::{Issue, IssueKind};

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// In the order in which ANTLR lists what it expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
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

const SPELLINGS: [(&str, Kind); 28] = [
    ("==", Kind::Equals),
    ("!=", Kind::NotEquals),
    ("<=", Kind::LessEquals),
    (">=", Kind::GreaterEquals),
    ("&&", Kind::And),
    ("||", Kind::Or),
    (".", Kind::Dot),
    ("(", Kind::OpenParen),
    (")", Kind::CloseParen),
    (",", Kind::Comma),
    ("!", Kind::Not),
    ("<", Kind::Less),
    (">", Kind::Greater),
    ("[", Kind::OpenBracket),
    ("]", Kind::CloseBracket),
    ("{", Kind::OpenBrace),
    ("}", Kind::CloseBrace),
    ("-", Kind::Minus),
    ("?", Kind::Question),
    (":", Kind::Colon),
    ("+", Kind::Plus),
    ("*", Kind::Star),
    ("/", Kind::Slash),
    ("%", Kind::Percent),
    ("in", Kind::In),
    ("true", Kind::True),
    ("false", Kind::False),
    ("null", Kind::Null),
];

impl Kind {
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
type Scan<T = usize> = Result<T, usize>;

/// The tokens, ending in [`Kind::End`]. Text that is no token is reported and skipped.
pub(super) fn tokens(text: &str, knows_backticks: bool, issues: &mut Vec<Issue>) -> Vec<Token> {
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
                    tokens.push(Token { kind, start: at as u32, end: (at + length) as u32 });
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
    tokens.push(Token { kind: Kind::End, start: text.len() as u32, end: text.len() as u32 });
    tokens
}

fn token(text: &[u8]) -> Scan<(Kind, usize)> {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Ok(number(text)),
        [b'"' | b'\'', ..] => Ok((Kind::String, quoted(text, false)?)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Ok(word(text)),
        [b'`', name @ ..] => {
            let length = run(name, |byte| byte.is_ascii_alphanumeric() || b"_.-/ ".contains(&byte));
            let is_closed = length > 0 && name.get(length) == Some(&b'`');
            if is_closed { Ok((Kind::QuotedName, length + 2)) } else { Err(length + 1) }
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

fn word(text: &[u8]) -> (Kind, usize) {
    let length = run(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (word, after) = text.split_at(length);
    let prefixed = |kind, is_raw| match after {
        [b'"' | b'\'', ..] => quoted(after, is_raw).ok().map(|rest| (kind, length + rest)),
        _ => None,
    };
    let token = match word {
        b"in" => Some((Kind::In, length)),
        b"true" => Some((Kind::True, length)),
        b"false" => Some((Kind::False, length)),
        b"null" => Some((Kind::Null, length)),
        [b'r' | b'R'] => prefixed(Kind::String, true),
        [b'b' | b'B'] => prefixed(Kind::Bytes, false),
        [b'b' | b'B', b'r' | b'R'] => prefixed(Kind::Bytes, true),
        _ => None,
    };
    token.unwrap_or((Kind::Name, length))
}

fn number(text: &[u8]) -> (Kind, usize) {
    let digits = |from: usize| run(&text[from..], |byte| byte.is_ascii_digit());
    let integer = |length: usize| match text.get(length) {
        Some(b'u' | b'U') => (Kind::Uint, length + 1),
        _ => (Kind::Int, length),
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
    if length == whole { integer(length) } else { (Kind::Double, length) }
}

fn quoted(text: &[u8], is_raw: bool) -> Scan {
    let triple = [text[0]; 3];
    if text.starts_with(&triple) {
        // Where the long form is never closed, its first two quotes are an empty string.
        return Ok(closed_by(text, &triple, is_raw).unwrap_or(2));
    }
    closed_by(text, &triple[..1], is_raw)
}

fn closed_by(text: &[u8], quotes: &[u8], is_raw: bool) -> Scan {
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
fn escape(text: &[u8]) -> Scan {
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
