//! Finds the phrases of a generator's templates in the Go that it wrote, whatever the layout and the comments.

use crdvet_gosource::syntax::{Function, GoFile, Lexer, Span, TokenKind, unquote};

/// The tokens of a part of a file.
pub(super) struct Phrases<'t>(Vec<Word<'t>>);

#[derive(Clone)]
pub(super) struct Word<'t> {
    pub text: &'t str,
    pub span: Span,
}

impl<'t> Phrases<'t> {
    pub fn of_file(file: &'t GoFile) -> Self {
        Self::within(file, file.clause..file.text.len())
    }

    /// Its signature and its body.
    pub fn of_function(file: &'t GoFile, function: &Function) -> Self {
        Self::within(file, function.span.clone())
    }

    pub fn within(file: &'t GoFile, span: Span) -> Self {
        let tokens = Lexer::within(&file.text, span).tokens();
        let code = tokens.filter(|token| token.kind != TokenKind::Comment);
        Self(
            code.map(|token| Word { text: &file.text[token.span()], span: token.span() }).collect(),
        )
    }

    pub fn words(&self) -> &[Word<'t>] {
        &self.0
    }

    /// Each place where the tokens are those of `pattern`, in which spaces part them. `_` stands for any
    /// token, and so does `$`, whose token is returned.
    pub fn all<const CAPTURES: usize>(&self, pattern: &str) -> Vec<[Word<'t>; CAPTURES]> {
        let pattern: Vec<_> = pattern.split(' ').collect();
        let fits =
            |(word, part): (&Word<'_>, &&str)| matches!(*part, "$" | "_") || word.text == *part;
        let found =
            self.0.windows(pattern.len()).filter(|words| words.iter().zip(&pattern).all(fits));
        let captures = found.filter_map(|words| {
            let captured = words.iter().zip(&pattern).filter(|(_, part)| **part == "$");
            captured.map(|(word, _)| word.clone()).collect::<Vec<_>>().try_into().ok()
        });
        captures.collect()
    }

    /// The one capture, at the first such place.
    pub fn first(&self, pattern: &str) -> Option<Word<'t>> {
        self.all(pattern).into_iter().map(|[word]| word).next()
    }

    /// The first capture that is a string literal.
    pub fn string(&self, pattern: &str) -> Option<(String, Span)> {
        self.all(pattern).into_iter().find_map(|[word]| word.string())
    }
}

impl Word<'_> {
    /// `None` unless it is a string literal.
    pub fn string(&self) -> Option<(String, Span)> {
        let value = self.text.starts_with(['"', '`']).then(|| unquote(self.text))??;
        Some((value, self.span.clone()))
    }
}
