//! Go source to tokens, as go/scanner does it. The digits of a number and the escapes of a string
//! are checked only when the value is read.

use super::literal::literal_end;
use super::token::{Bracket, Keyword, LiteralKind, Operator, Token, TokenKind};
use super::{Span, SyntaxFault};

/// A copy reads ahead without moving the original.
#[derive(Clone, Copy)]
pub struct Lexer<'t> {
    text: &'t str,
    at: usize,
    /// The end of this line would end a statement.
    needs_semicolon: bool,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self::within(text, 0..text.len())
    }

    /// Reads a part of the text. Offsets still count from the start of the whole.
    pub fn within(text: &'t str, span: Span) -> Self {
        Self { text: &text[..span.end], at: span.start, needs_semicolon: false }
    }

    /// The tokens and comments that are left, up to the end or to the first fault.
    pub fn tokens(mut self) -> impl Iterator<Item = Token> {
        std::iter::from_fn(move || {
            self.next_token().ok().filter(|token| token.kind != TokenKind::End)
        })
    }

    /// The semicolon at the end of a line comes before a `//` comment on that line.
    pub fn next_token(&mut self) -> Result<Token, SyntaxFault> {
        let (bytes, mut line_ends) = (self.text.as_bytes(), 0);
        loop {
            match bytes.get(self.at) {
                Some(b' ' | b'\t' | b'\r') => {}
                Some(b'\n') if !self.needs_semicolon => line_ends += 1,
                _ => break,
            }
            self.at += 1;
        }
        let (start, rest) = (self.at, &bytes[self.at..]);
        let (kind, length) = match *rest {
            [] | [b'\n', ..] | [b'/', b'/', ..] if self.needs_semicolon => {
                (TokenKind::Semicolon, 0)
            }
            [] => (TokenKind::End, 0),
            [b'/', b'/' | b'*', ..] => {
                let length = self.comment_length()?;
                if self.needs_semicolon && rest[..length].contains(&b'\n') {
                    (TokenKind::Semicolon, 0)
                } else {
                    (TokenKind::Comment, length)
                }
            }
            [b'"' | b'`', ..] => (TokenKind::Literal(LiteralKind::String), self.literal_length()?),
            [b'\'', ..] => (TokenKind::Literal(LiteralKind::Rune), self.literal_length()?),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(rest),
            [first, ..] if is_in_word(first) => self.word()?,
            _ => punctuation(rest).ok_or_else(|| self.illegal_character(start))?,
        };
        self.at += length;
        if kind != TokenKind::Comment {
            self.needs_semicolon = kind.may_end_statement();
        }
        Ok(Token { kind, start, end: self.at, line_ends })
    }

    /// Moves past the partner of the bracket that was just read, and gives the offset after it.
    /// This is several times as fast as reading tokens, and checks only that the brackets match.
    pub(super) fn skip_brackets(
        &mut self,
        outermost: Bracket,
        mut on_comment: impl FnMut(Span),
    ) -> Result<usize, SyntaxFault> {
        let bytes = self.text.as_bytes();
        let (mut innermost, mut around) = (outermost, Vec::new());
        loop {
            let rest = &bytes[self.at..];
            let Some(distance) = rest.iter().position(|&byte| STOPS_A_SKIP[byte as usize]) else {
                let message = format!("unexpected EOF, expected {}", innermost.closer());
                return Err(SyntaxFault::new(self.text.trim_end().len(), message));
            };
            self.at += distance;
            self.at += match rest[distance..] {
                [b'"' | b'`' | b'\'', ..] => self.literal_length()?,
                [b'/', b'/' | b'*', ..] => {
                    let length = self.comment_length()?;
                    on_comment(self.at..self.at + length);
                    length
                }
                _ => {
                    match bracket(rest[distance]) {
                        Some(TokenKind::Open(opened)) => {
                            around.push(std::mem::replace(&mut innermost, opened))
                        }
                        Some(TokenKind::Close(closed)) if closed != innermost => {
                            let message = format!("unexpected {}", closed.closer());
                            return Err(SyntaxFault::new(self.at, message));
                        }
                        Some(_) => match around.pop() {
                            Some(outer) => innermost = outer,
                            None => break,
                        },
                        None => {}
                    }
                    1
                }
            };
        }
        (self.at, self.needs_semicolon) = (self.at + 1, true);
        Ok(self.at)
    }

    fn comment_length(&self) -> Result<usize, SyntaxFault> {
        let rest = &self.text.as_bytes()[self.at..];
        match rest.strip_prefix(b"/*") {
            Some(inside) => (memchr::memmem::find(inside, b"*/").map(|length| length + 4))
                .ok_or_else(|| SyntaxFault::new(self.at, "comment not terminated")),
            None => Ok(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
        }
    }

    fn literal_length(&self) -> Result<usize, SyntaxFault> {
        (literal_end(self.text, self.at).map(|end| end - self.at))
            .ok_or_else(|| SyntaxFault::new(self.at, "literal not terminated"))
    }

    fn word(&self) -> Result<(TokenKind, usize), SyntaxFault> {
        let rest = &self.text[self.at..];
        let word = &rest[..rest.bytes().position(|byte| !is_in_word(byte)).unwrap_or(rest.len())];
        if !word.is_ascii()
            && let Some(offset) = word.find(|c: char| c != '_' && !c.is_alphanumeric())
        {
            return Err(self.illegal_character(self.at + offset));
        }
        let keyword = Keyword::named(word.as_bytes());
        Ok((keyword.map_or(TokenKind::Identifier, TokenKind::Keyword), word.len()))
    }

    fn illegal_character(&self, offset: usize) -> SyntaxFault {
        let character = self.text[offset..].chars().next().unwrap_or_default();
        SyntaxFault::new(offset, format!("illegal character U+{:04X}", u32::from(character)))
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn number(text: &[u8]) -> (TokenKind, usize) {
    let exponent = if matches!(text, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let (mut kind, mut length) = (LiteralKind::Integer, 0);
    while let Some(byte) = text.get(length).map(u8::to_ascii_lowercase) {
        match byte {
            b'.' if kind == LiteralKind::Integer => kind = LiteralKind::Float,
            b'i' => kind = LiteralKind::Imaginary,
            _ if byte == exponent => {
                kind = LiteralKind::Float;
                length += usize::from(matches!(text.get(length + 1), Some(b'+' | b'-')));
            }
            b'0'..=b'9' | b'a'..=b'f' | b'o' | b'x' | b'_' => {}
            _ => break,
        }
        length += 1;
    }
    (TokenKind::Literal(kind), length)
}

fn bracket(byte: u8) -> Option<TokenKind> {
    Some(match byte {
        b'(' => TokenKind::Open(Bracket::Round),
        b'[' => TokenKind::Open(Bracket::Square),
        b'{' => TokenKind::Open(Bracket::Curly),
        b')' => TokenKind::Close(Bracket::Round),
        b']' => TokenKind::Close(Bracket::Square),
        b'}' => TokenKind::Close(Bracket::Curly),
        _ => return None,
    })
}

fn punctuation(text: &[u8]) -> Option<(TokenKind, usize)> {
    use Operator::*;
    let operator = |operator, length| (TokenKind::Operator(operator), length);
    let arithmetic = |operator, length: usize| match text.get(length) {
        Some(b'=') => (TokenKind::AssignWith(operator), length + 1),
        _ => (TokenKind::Operator(operator), length),
    };
    Some(match *text {
        [b',', ..] => (TokenKind::Comma, 1),
        [b';', ..] => (TokenKind::Semicolon, 1),
        [b'.', b'.', b'.', ..] => (TokenKind::Ellipsis, 3),
        [b'.', ..] => (TokenKind::Dot, 1),
        [b':', b'=', ..] => (TokenKind::Define, 2),
        [b':', ..] => (TokenKind::Colon, 1),
        [b'=', b'=', ..] => operator(Equal, 2),
        [b'=', ..] => (TokenKind::Assign, 1),
        [b'+', b'+', ..] => (TokenKind::Increment, 2),
        [b'+', ..] => arithmetic(Plus, 1),
        [b'-', b'-', ..] => (TokenKind::Decrement, 2),
        [b'-', ..] => arithmetic(Minus, 1),
        [b'*', ..] => arithmetic(Star, 1),
        [b'/', ..] => arithmetic(Slash, 1),
        [b'%', ..] => arithmetic(Percent, 1),
        [b'^', ..] => arithmetic(Caret, 1),
        [b'&', b'&', ..] => operator(And, 2),
        [b'&', b'^', ..] => arithmetic(AndNot, 2),
        [b'&', ..] => arithmetic(Ampersand, 1),
        [b'|', b'|', ..] => operator(Or, 2),
        [b'|', ..] => arithmetic(Pipe, 1),
        [b'<', b'-', ..] => operator(Arrow, 2),
        [b'<', b'<', ..] => arithmetic(ShiftLeft, 2),
        [b'<', b'=', ..] => operator(LessOrEqual, 2),
        [b'<', ..] => operator(Less, 1),
        [b'>', b'>', ..] => arithmetic(ShiftRight, 2),
        [b'>', b'=', ..] => operator(GreaterOrEqual, 2),
        [b'>', ..] => operator(Greater, 1),
        [b'!', b'=', ..] => operator(NotEqual, 2),
        [b'!', ..] => operator(Not, 1),
        [b'~', ..] => operator(Tilde, 1),
        _ => (bracket(*text.first()?)?, 1),
    })
}

/// Brackets, and the first bytes of the literals and comments that may hide one.
static STOPS_A_SKIP: [bool; 256] = {
    let (mut table, bytes, mut index) = ([false; 256], b"\"`'/()[]{}", 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};
