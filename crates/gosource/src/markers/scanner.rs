//! Go's text/scanner, in the mode that controller-tools sets for the arguments of a marker.

use super::MarkerError;
use crate::syntax::unquote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lexeme {
    Identifier,
    Integer,
    Float,
    Quoted,
    Char(char),
    End,
}

#[derive(Clone, Copy)]
pub(super) struct ArgumentScanner<'t> {
    pub text: &'t str,
    pub at: usize,
    /// Where the last token starts.
    pub start: usize,
    /// Where the last token ends. After a space this is `start`, since Go's scanner then drops the
    /// token's text.
    pub end: usize,
}

impl<'t> ArgumentScanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0, start: 0, end: 0 }
    }

    pub fn token(&self) -> &'t str {
        &self.text[self.start..self.end]
    }

    pub fn peek(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    pub fn peek_past_spaces(&mut self) -> Option<char> {
        if self.pass(|c| matches!(c, ' ' | '\t' | '\r' | '\n')) > 0 {
            self.end = self.start;
        }
        self.peek()
    }

    fn pass(&mut self, belongs: impl Fn(char) -> bool) -> usize {
        let rest = &self.text[self.at..];
        let length = rest.find(|c| !belongs(c)).unwrap_or(rest.len());
        self.at += length;
        length
    }

    fn eat(&mut self, choices: &[char]) -> Option<char> {
        let found = self.peek().filter(|c| choices.contains(c))?;
        self.at += 1;
        Some(found.to_ascii_lowercase())
    }

    pub fn scan(&mut self) -> Result<Lexeme, MarkerError> {
        self.peek_past_spaces();
        let rest = &self.text.as_bytes()[self.at..];
        if !matches!(rest, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
            return self.scan_without_numbers();
        }
        self.start = self.at;
        let lexeme = self.number();
        self.end = self.at;
        lexeme.ok_or_else(|| MarkerError::Number(self.token().into()))
    }

    /// As [`Self::scan`], but a digit is an ordinary character.
    pub fn scan_without_numbers(&mut self) -> Result<Lexeme, MarkerError> {
        let first = self.peek_past_spaces();
        self.start = self.at;
        let lexeme = match first {
            None => Ok(Lexeme::End),
            Some(c) if c == '_' || c.is_alphabetic() => {
                self.pass(|c| c == '_' || c.is_alphanumeric());
                Ok(Lexeme::Identifier)
            }
            Some('"' | '`') => {
                let end = crate::syntax::literal_end(self.text, self.at);
                self.at = end.unwrap_or(self.text.len());
                let literal = &self.text[self.start..self.at];
                match end {
                    None => Err(MarkerError::Unterminated),
                    _ if literal.contains('\\') && unquote(literal).is_none() => {
                        Err(MarkerError::Escape)
                    }
                    _ => Ok(Lexeme::Quoted),
                }
            }
            Some(character) => {
                self.at += character.len_utf8();
                Ok(Lexeme::Char(character))
            }
        };
        self.end = self.at;
        lexeme
    }

    /// A Go number literal; `None` if it is ill-formed.
    fn number(&mut self) -> Option<Lexeme> {
        let has_zero = self.eat(&['0']).is_some();
        let prefix = if has_zero { self.eat(&['x', 'X', 'o', 'O', 'b', 'B']) } else { None };
        let is_digit = |c: char| c.is_digit(if prefix == Some('x') { 16 } else { 10 });
        let digits_start = self.at;
        self.pass(|c| is_digit(c) || c == '_');
        let has_point = self.eat(&['.']).is_some();
        self.pass(|c| is_digit(c) || c == '_');
        let digits = &self.text[digits_start..self.at];
        let exponent = self.eat(&['e', 'E', 'p', 'P']);
        let exponent_is_whole = exponent.is_none() || {
            self.eat(&['+', '-']);
            self.pass(|c| c.is_ascii_digit() || c == '_') > 0
        };
        let radix = match prefix {
            Some('x') => 16,
            Some('b') => 2,
            _ if has_zero => 8,
            _ => 10,
        };
        let is_float = has_point || exponent.is_some();
        let is_sound = match (prefix, exponent) {
            _ if !is_float => digits.chars().all(|c| c == '_' || c.is_digit(radix)),
            (None, None | Some('e')) | (Some('x'), Some('p')) => exponent_is_whole,
            _ => false,
        };
        let mut after_separators = self.text[self.start..self.at].split('_').skip(1);
        let is_whole = (prefix.is_none() || digits.contains(is_digit))
            && after_separators.all(|part| part.starts_with(is_digit));
        (is_sound && is_whole).then_some(if is_float { Lexeme::Float } else { Lexeme::Integer })
    }

    pub fn expect(&mut self, wanted: Lexeme, what: &'static str) -> Result<(), MarkerError> {
        if self.scan()? == wanted { Ok(()) } else { Err(self.unexpected(what)) }
    }

    pub fn unexpected(&self, wanted: &'static str) -> MarkerError {
        MarkerError::Expected { wanted, found: self.token().into() }
    }
}
