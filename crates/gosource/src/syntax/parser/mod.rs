//! A recursive-descent parser for Go (go.dev/ref/spec). It stops at the first fault.

mod declarations;
mod expressions;
mod statements;
mod types;

use crdvet_document::limits;

use super::comments::{Between, CommentGrouper, marker_span};
use super::{Block, Bracket, Expr, GoFile, Lexer, Span, SyntaxFault, Token, TokenKind};

/// How deeply the parser recurses. Real code stays below 50.
const MAX_NESTING: usize = 128;
/// How high a tree may be. Each link of `a.b().c()` adds to that, with no recursion.
const MAX_HEIGHT: usize = 1024;
/// In `a, b T` each name gets a copy of `T`, and nesting that would double the copies each time.
const MAX_COPIED_BYTES: usize = 4 << 20;

type Parsed<T> = Result<T, SyntaxFault>;

/// All of a [`GoFile`] but its path and text.
pub(super) fn file(text: &str) -> Parsed<GoFile> {
    Parser::new(text, 0..text.len())?.file()
}

pub(super) fn body(text: &str, span: Span) -> Parsed<Block<'_>> {
    Parser::new(text, span)?.block()
}

pub(super) fn values(text: &str, span: Span) -> Parsed<Vec<Expr<'_>>> {
    let mut parser = Parser::new(text, span)?;
    let values = parser.expressions()?;
    parser.expect(TokenKind::Semicolon, "the end of the declaration")?;
    Ok(values)
}

struct Parser<'t> {
    text: &'t str,
    lexer: Lexer<'t>,
    /// The next token, which is never a comment.
    token: Token,
    /// The last token before it that is not empty.
    previous: Span,
    token_count: usize,
    comments: CommentGrouper,
    markers_in_code: Vec<Span>,
    nesting: usize,
    /// The depth of the deepest node in the chain of operators or suffixes that is being read.
    deepest: usize,
    copied_bytes: usize,
    /// Between `if`, `for` or `switch` and its block, where `T{` does not start a literal.
    is_in_header: bool,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, span: Span) -> Parsed<Self> {
        let start = span.start;
        let mut parser = Self {
            text,
            lexer: Lexer::within(text, span),
            token: Token { kind: TokenKind::End, start, end: start, line_ends: 0 },
            previous: start..start,
            token_count: 0,
            comments: CommentGrouper::default(),
            markers_in_code: Vec::new(),
            nesting: 0,
            deepest: 0,
            copied_bytes: 0,
            is_in_header: false,
        };
        parser.advance_over(Between { is_top_level: true, takes_trailing: false })?;
        Ok(parser)
    }

    fn advance(&mut self) -> Parsed<()> {
        self.advance_over(Between::default())
    }

    fn advance_over(&mut self, mut between: Between) -> Parsed<()> {
        if self.token.end > self.token.start {
            self.previous = self.token.span();
        }
        // For go/parser, a comment trails a token only on the line where that token starts.
        if between.takes_trailing && self.text[self.previous.clone()].starts_with('`') {
            between.takes_trailing = !self.text[self.previous.clone()].contains('\n');
        }
        loop {
            self.token = self.lexer.next_token()?;
            match self.token.kind {
                TokenKind::Comment => self.comments.add(self.token, self.token_count > 0),
                // What the semicolon ends decides the roles of the comments around it.
                TokenKind::Semicolon => break,
                _ => break self.comments.close(self.token, between),
            }
        }
        self.token_count += 1;
        if self.token_count > limits::NODES {
            return Err(self.limit("this Go has more tokens than crdvet reads"));
        }
        Ok(())
    }

    fn is_at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    fn eat(&mut self, kind: TokenKind) -> Parsed<bool> {
        if self.is_at(kind) { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn expect(&mut self, kind: TokenKind, wanted: &str) -> Parsed<()> {
        if self.is_at(kind) { self.advance() } else { Err(self.unexpected(wanted)) }
    }

    fn open(&mut self, bracket: Bracket) -> Parsed<()> {
        self.expect(TokenKind::Open(bracket), bracket.opener())
    }

    fn close(&mut self, bracket: Bracket) -> Parsed<()> {
        self.expect(TokenKind::Close(bracket), bracket.closer())
    }

    fn name(&mut self) -> Parsed<(&'t str, Span)> {
        let span = self.token.span();
        self.expect(TokenKind::Identifier, "a name")?;
        Ok((&self.text[span.clone()], span))
    }

    /// One or more, with commas between them.
    fn names(&mut self) -> Parsed<Vec<(&'t str, Span)>> {
        let mut names = vec![self.name()?];
        while self.eat(TokenKind::Comma)? {
            names.push(self.name()?);
        }
        Ok(names)
    }

    /// Reads items that commas separate, after an opening bracket and through the closing one.
    fn comma_list(
        &mut self,
        bracket: Bracket,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let was_in_header = std::mem::take(&mut self.is_in_header);
        while !self.is_at(TokenKind::Close(bracket)) {
            item(self)?;
            if !self.eat(TokenKind::Comma)? {
                break;
            }
        }
        self.is_in_header = was_in_header;
        self.close(bracket)
    }

    /// Reads a bracket, the fields or specifications on the lines in it, and the closing bracket.
    fn line_list(
        &mut self,
        bracket: Bracket,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.open(bracket)?;
        while !self.is_at(TokenKind::Close(bracket)) && !self.is_at(TokenKind::End) {
            item(self)?;
            if !self.is_at(TokenKind::Semicolon) {
                break;
            }
            self.advance_over(Between { is_top_level: false, takes_trailing: true })?;
        }
        self.close(bracket)
    }

    /// Passes the bracket that is the next token, and all that is in it.
    fn skip_brackets(&mut self, bracket: Bracket) -> Parsed<()> {
        let (text, markers) = (self.text, &mut self.markers_in_code);
        self.token.end = self.lexer.skip_brackets(bracket, |comment| {
            markers.extend(marker_span(comment.start, &text[comment]))
        })?;
        self.advance()
    }

    fn lookahead(&self) -> Lookahead<'t> {
        Lookahead(self.lexer)
    }

    fn since(&self, start: usize) -> Span {
        start..self.previous.end
    }

    /// Every cycle of calls in the parser goes through this.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        self.deepest = self.deepest.max(self.nesting);
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Accounts for a new node above all of the current chain.
    fn lengthen_chain(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > MAX_HEIGHT { Err(self.too_deep()) } else { Ok(()) }
    }

    fn unexpected(&self, wanted: &str) -> SyntaxFault {
        let found = match self.token.kind {
            TokenKind::End => "EOF",
            TokenKind::Semicolon if self.token.span().is_empty() => "newline",
            TokenKind::Comma => "comma",
            TokenKind::Identifier => "name",
            TokenKind::Literal(_) => "literal",
            _ => &self.text[self.token.span()],
        };
        SyntaxFault::new(self.fault_offset(), format!("unexpected {found}, expected {wanted}"))
    }

    fn too_deep(&self) -> SyntaxFault {
        self.limit("this Go is nested more deeply than crdvet reads")
    }

    fn limit(&self, message: &str) -> SyntaxFault {
        SyntaxFault::limit(self.fault_offset(), message)
    }

    fn fault_offset(&self) -> usize {
        if self.is_at(TokenKind::End) { self.previous.end } else { self.token.start }
    }
}

/// The tokens after the next one. A fault reads as the end, as the parser will come to it.
#[derive(Clone, Copy)]
struct Lookahead<'t>(Lexer<'t>);

impl Lookahead<'_> {
    fn next(&mut self) -> TokenKind {
        loop {
            match self.0.next_token().map_or(TokenKind::End, |token| token.kind) {
                TokenKind::Comment => {}
                kind => return kind,
            }
        }
    }

    /// The token after the partner of the bracket that was just read.
    fn next_after_brackets(&mut self, bracket: Bracket) -> TokenKind {
        self.0.skip_brackets(bracket, drop).map_or(TokenKind::End, |_| self.next())
    }
}
