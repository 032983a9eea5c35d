//! A cursor over tokens that words syntax errors as ANTLR does, and recovers from the simple ones.
//!
//! Upstream: cel-go's `parser/parser.go` (`recoveryLimitErrorStrategy`).

use super::Stop;
use super::lexer::{CelToken, CelTokenKind};
use crate::Issue;

pub(super) struct Cursor<'s> {
    source: &'s str,
    tokens: Vec<CelToken>,
    next: usize,
    /// ANTLR says nothing more until it has matched a token again.
    is_recovering: bool,
    pub issues: &'s mut Vec<Issue>,
}

const PRIMARY_STARTS: [CelTokenKind; 14] = [
    CelTokenKind::Name,
    CelTokenKind::String,
    CelTokenKind::Int,
    CelTokenKind::OpenParen,
    CelTokenKind::OpenBracket,
    CelTokenKind::OpenBrace,
    CelTokenKind::Dot,
    CelTokenKind::Minus,
    CelTokenKind::True,
    CelTokenKind::False,
    CelTokenKind::Null,
    CelTokenKind::Double,
    CelTokenKind::Uint,
    CelTokenKind::Bytes,
];

pub(super) fn starts_expression(kind: CelTokenKind) -> bool {
    PRIMARY_STARTS.contains(&kind) || kind == CelTokenKind::Not
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s str, tokens: Vec<CelToken>, issues: &'s mut Vec<Issue>) -> Self {
        Self { source, tokens, next: 0, is_recovering: false, issues }
    }

    pub fn ahead(&self, distance: usize) -> CelToken {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    pub fn kind(&self) -> CelTokenKind {
        self.ahead(0).kind
    }

    pub fn text(&self, token: CelToken) -> &'s str {
        &self.source[token.start as usize..token.end as usize]
    }

    /// Where the last token taken ends.
    pub fn end(&self) -> u32 {
        self.next.checked_sub(1).map_or(0, |last| self.tokens[last].end)
    }

    pub fn take(&mut self) -> CelToken {
        let token = self.ahead(0);
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        self.is_recovering = false;
        token
    }

    pub fn take_if(&mut self, kind: CelTokenKind) -> Option<CelToken> {
        (self.kind() == kind).then(|| self.take())
    }

    /// Takes a token of this kind. It is reported as missing if the one that is there `may_follow` it.
    pub fn expect(
        &mut self,
        kind: CelTokenKind,
        may_follow: impl Fn(CelTokenKind) -> bool,
    ) -> Result<(), Stop> {
        if self.kind() != kind && self.ahead(1).kind != kind && may_follow(self.kind()) {
            self.report(format!("missing {} at {}", kind.describe(), self.quoted()));
            return Ok(());
        }
        self.require(&[kind])?;
        self.take();
        Ok(())
    }

    /// Makes sure that an expression or one of `others` comes next.
    pub fn require_expression(&mut self, others: &[CelTokenKind]) -> Result<(), Stop> {
        if starts_expression(self.kind()) || others.contains(&self.kind()) {
            return Ok(());
        }
        self.require(&[&PRIMARY_STARTS, &[CelTokenKind::Not][..], others].concat())
    }

    /// Makes sure that one of `kinds` comes next, by dropping a single token if that does it.
    pub fn require(&mut self, kinds: &[CelTokenKind]) -> Result<(), Stop> {
        if kinds.contains(&self.kind()) {
            return Ok(());
        }
        let mut sorted = kinds.to_vec();
        sorted.sort();
        let names: Vec<_> = sorted.into_iter().map(CelTokenKind::describe).collect();
        let expected = match names.as_slice() {
            [only] => only.clone(),
            several => format!("{{{}}}", several.join(", ")),
        };
        if kinds.contains(&self.ahead(1).kind) {
            self.report(format!("extraneous input {} expecting {expected}", self.quoted()));
            self.take();
            return Ok(());
        }
        self.report(format!("mismatched input {} expecting {expected}", self.quoted()));
        Err(Stop)
    }

    /// Reports that what began at `first` cannot go on with the next token.
    pub fn no_alternative(&mut self, first: CelToken) {
        let next = self.ahead(0);
        let end = if next.kind == CelTokenKind::End { self.end() } else { next.end };
        let text = &self.source[first.start as usize..end as usize];
        self.report(match text.get(1..) {
            Some(word @ ("true" | "false" | "null")) => {
                format!("mismatched input '{word}' expecting IDENTIFIER")
            }
            _ => format!("no viable alternative at input {}", quote(text)),
        });
    }

    fn report(&mut self, message: String) {
        if !self.is_recovering {
            self.issues
                .push(Issue::at(self.ahead(0).start as usize, format!("Syntax error: {message}")));
        }
        self.is_recovering = true;
    }

    fn quoted(&self) -> String {
        let token = self.ahead(0);
        quote(if token.kind == CelTokenKind::End { "<EOF>" } else { self.text(token) })
    }
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r"))
}
