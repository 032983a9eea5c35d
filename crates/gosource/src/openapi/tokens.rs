//! Go source as tokens with matched brackets, which is all the syntax that literals need. A syntax tree
//! of a generated file would cost far more than the rest of an audit.

use std::ops::Range;

use crdvet_document::{Fault, limits};

use crate::syntax::{is_word, literal_end, unquote};

#[derive(Clone, Copy)]
pub(super) struct GoToken {
    start: u32,
    end: u32,
    /// For a bracket, how many tokens away its partner is.
    reach: u32,
}

pub(super) fn tokenize(text: &str) -> Result<Vec<GoToken>, Fault> {
    let bytes = text.as_bytes();
    let (mut tokens, mut open, mut at) = (Vec::<GoToken>::new(), Vec::new(), 0);
    while let Some(&byte) = bytes.get(at) {
        let (start, mut reach) = (at, 0);
        let unclosed = |what| Fault::syntax(start, format!("{what} not terminated"));
        at += 1;
        match (byte, bytes.get(at)) {
            (b' ' | b'\t' | b'\n' | b'\r', _) => continue,
            (b'/', Some(b'/')) => {
                at = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |found| at + found);
                continue;
            }
            (b'/', Some(b'*')) => {
                at += 3 + text[at + 1..].find("*/").ok_or_else(|| unclosed("comment"))?;
                continue;
            }
            (b'`', _) => {
                at = literal_end(text, start).ok_or_else(|| unclosed("raw string literal"))?
            }
            (b'"' | b'\'', _) => {
                at = literal_end(text, start).ok_or_else(|| unclosed("string literal"))?
            }
            (b'(' | b'[' | b'{', _) => open.push(tokens.len()),
            (b')' | b']' | b'}', _) => {
                let matches =
                    |&opener: &usize| closer(bytes[tokens[opener].start as usize]) == byte;
                let unexpected =
                    || Fault::syntax(start, format!("unexpected {}", char::from(byte)));
                let opener = open.pop().filter(matches).ok_or_else(unexpected)?;
                reach = (tokens.len() - opener) as u32;
                tokens[opener].reach = reach;
            }
            _ if is_word(byte) => at += bytes[at..].iter().take_while(|&&b| is_word(b)).count(),
            _ => {}
        }
        if tokens.len() > limits::NODES {
            return Err(Fault::too_many_nodes(start));
        }
        tokens.push(GoToken { start: start as u32, end: at as u32, reach });
    }
    match open.last() {
        None => Ok(tokens),
        Some(&opener) => {
            let wanted = char::from(closer(bytes[tokens[opener].start as usize]));
            Err(Fault::syntax(text.trim_end().len(), format!("unexpected EOF, expected {wanted}")))
        }
    }
}

fn closer(opener: u8) -> u8 {
    if opener == b'(' { b')' } else { opener + 2 }
}

/// A run of tokens with balanced brackets: a file, a body, an expression.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'s> {
    source: &'s str,
    tokens: &'s [GoToken],
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s str, tokens: &'s [GoToken]) -> Self {
        Self { source, tokens }
    }

    pub fn len(self) -> usize {
        self.tokens.len()
    }

    /// The text of one token; empty past the end.
    pub fn word(self, index: usize) -> &'s str {
        self.tokens.get(index).map_or("", |t| &self.source[t.start as usize..t.end as usize])
    }

    pub fn span(self) -> Range<usize> {
        match (self.tokens.first(), self.tokens.last()) {
            (Some(first), Some(last)) => first.start as usize..last.end as usize,
            _ => 0..0,
        }
    }

    pub fn text(self) -> &'s str {
        &self.source[self.span()]
    }

    pub fn part(self, range: Range<usize>) -> Self {
        Self { tokens: self.tokens.get(range).unwrap_or_default(), ..self }
    }

    pub fn after(self, index: usize) -> Self {
        self.part(index + 1..self.len())
    }

    /// The positions of the tokens that are inside no bracket, closers left out.
    pub fn outermost(self) -> impl Iterator<Item = usize> {
        let within = move |index: usize| (index < self.len()).then_some(index);
        std::iter::successors(within(0), move |&at| within(at + self.tokens[at].reach as usize + 1))
    }

    /// What lies inside the bracket that opens at `index`.
    pub fn inside(self, index: usize) -> Self {
        self.part(index + 1..index + self.tokens.get(index).map_or(0, |t| t.reach as usize))
    }

    pub fn find(self, word: &str) -> Option<usize> {
        self.outermost().find(|&index| self.word(index) == word)
    }

    /// For `T{..}` with `}`, or `f(..)` with `)`: what comes before the brackets, and their inside.
    pub fn ending_in(self, closer: &str) -> Option<(Self, Self)> {
        let last = self.len().checked_sub(1).filter(|&last| self.word(last) == closer)?;
        let opener = last.checked_sub(self.tokens[last].reach as usize)?;
        Some((self.part(0..opener), self.inside(opener)))
    }

    pub fn last_word(self) -> &'s str {
        self.word(self.len().wrapping_sub(1))
    }

    /// The parts between commas.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        let commas = self.outermost().filter(move |&index| self.word(index) == ",");
        let parts = commas
            .chain([self.len()])
            .scan(0, move |start, end| Some(self.part(std::mem::replace(start, end + 1)..end)));
        parts.filter(|part| part.len() > 0)
    }

    /// The `key: value` elements of a composite literal; none for any other expression.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> {
        let elements = self.ending_in("}").into_iter().flat_map(|(_, inside)| inside.elements());
        elements.filter_map(|element| {
            let colon = element.find(":")?;
            Some((element.part(0..colon), element.after(colon)))
        })
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.fields().find(|(key, _)| key.text() == name).map(|(_, value)| value)
    }

    /// Of a function's body, the expression in the last `return`.
    pub fn last_result(self) -> Option<Self> {
        Some(self.after(self.outermost().filter(|&at| self.word(at) == "return").last()?))
    }

    /// The value of a string literal, or of a sum of them.
    pub fn string(self) -> Option<String> {
        let mut value = unquote(self.word(0))?;
        for plus in (1..self.len()).step_by(2) {
            value += &unquote(self.word(plus + 1)).filter(|_| self.word(plus) == "+")?;
        }
        Some(value)
    }
}
