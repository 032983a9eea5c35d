//! What is inside one action.

use std::ops::Range;

use super::lexer::{Action, Token, Word};
use super::{Function, MAX_NESTING, Operand, Pipeline, SyntaxError, Term};

type Parsed<T> = Result<T, SyntaxError>;

pub(super) struct ActionParser<'t> {
    text: &'t str,
    tokens: Vec<Token<'t>>,
    next: usize,
    open_parentheses: usize,
    pub span: Range<usize>,
}

impl<'t> ActionParser<'t> {
    /// `None` for a comment.
    pub fn new(text: &'t str, Action { tokens, span, .. }: Action<'t>) -> Option<Self> {
        (!tokens.is_empty()).then_some(Self { text, tokens, next: 0, open_parentheses: 0, span })
    }

    fn ahead(&self, distance: usize) -> &Token<'t> {
        &self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> &Word<'t> {
        &self.ahead(0).word
    }

    fn take(&mut self, word: &Word<'_>) -> bool {
        let is_next = self.peek() == word;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn take_keyword(&mut self, keyword: &str) -> bool {
        self.take(&Word::Name(keyword))
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.span.clone(), message)
    }

    fn unexpected(&self, context: &str) -> SyntaxError {
        self.error(format!(
            "unexpected \"{}\" in {context}",
            self.text[self.ahead(0).span.clone()].trim()
        ))
    }

    pub fn finish(&self, context: &str) -> Parsed<()> {
        if *self.peek() == Word::End { Ok(()) } else { Err(self.unexpected(context)) }
    }

    pub fn template_name(&mut self) -> Parsed<String> {
        let name = match self.peek() {
            Word::Quoted(name) => name.clone(),
            Word::Raw(name) => (*name).to_owned(),
            _ => return Err(self.unexpected("template clause")),
        };
        self.next += 1;
        Ok(name)
    }

    /// Reads up to the end of the action or of the parentheses. `scope` gains what it declares.
    pub fn pipeline(&mut self, context: &str, scope: &mut Vec<&'t str>) -> Parsed<Pipeline> {
        let (declared, assigns) = self.declaration(context);
        scope.extend(&declared);
        let closer = if self.open_parentheses > 0 { Word::Sign(')') } else { Word::End };
        let mut commands = Vec::<Vec<Operand>>::new();
        while !self.take(&closer) {
            let command = self.command(scope)?;
            let is_constant = command[0].fields.is_empty()
                && !matches!(
                    command[0].term,
                    Term::Variable(_) | Term::Function(_) | Term::Parenthesized(_)
                );
            if is_constant && !commands.is_empty() {
                return Err(self.error(format!(
                    "non executable command in pipeline stage {}",
                    commands.len() + 1
                )));
            }
            commands.push(command);
        }
        if commands.is_empty() {
            return Err(self.error(format!("missing value for {context}")));
        }
        let variables = declared.into_iter().map(str::to_owned).collect();
        Ok(Pipeline { variables, assigns, commands, span: self.span.clone() })
    }

    fn declaration(&mut self, context: &str) -> (Vec<&'t str>, bool) {
        let (names, length) = match [0, 1, 2].map(|distance| &self.ahead(distance).word) {
            [Word::Variable(key), Word::Sign(','), Word::Variable(element)]
                if context == "range" =>
            {
                (vec![*key, *element], 3)
            }
            [Word::Variable(only), ..] => (vec![*only], 1),
            _ => return (Vec::new(), false),
        };
        let assigns = match self.ahead(length).word {
            Word::Declare => false,
            Word::Sign('=') => true,
            _ => return (Vec::new(), false),
        };
        self.next += length + 1;
        (names, assigns)
    }

    /// It has at least one operand.
    fn command(&mut self, scope: &mut Vec<&'t str>) -> Parsed<Vec<Operand>> {
        let mut operands = vec![self.operand(scope)?];
        while !self.take(&Word::Sign('|')) && !matches!(self.peek(), Word::End | Word::Sign(')')) {
            if !self.ahead(0).follows_space {
                return Err(self.unexpected("operand"));
            }
            operands.push(self.operand(scope)?);
        }
        Ok(operands)
    }

    fn operand(&mut self, scope: &mut Vec<&'t str>) -> Parsed<Operand> {
        let mut fields = Vec::new();
        let Token { word, span, .. } = self.ahead(0).clone();
        let term = match word {
            Word::Dot => Term::Dot,
            Word::Field(name) => {
                fields.push(name.to_owned());
                Term::Dot
            }
            Word::Integer(number) => Term::Integer(number),
            Word::Float(number) => Term::Float(number),
            Word::Quoted(text) => Term::Quoted(text),
            Word::Raw(_) => Term::Raw(span.start + 1..span.end - 1),
            Word::Name("nil") => Term::Nil,
            Word::Name(truth @ ("true" | "false")) => Term::Bool(truth == "true"),
            Word::Name(name) => Term::Function(
                Function::named(name)
                    .ok_or_else(|| self.error(format!("function \"{name}\" not defined")))?,
            ),
            Word::Variable(name) if scope.contains(&name) => Term::Variable(name.to_owned()),
            Word::Variable(name) => {
                return Err(self.error(format!("undefined variable \"{name}\"")));
            }
            Word::Sign('(') if self.open_parentheses == MAX_NESTING => {
                return Err(SyntaxError::too_deep(span));
            }
            Word::Sign('(') => {
                (self.next, self.open_parentheses) = (self.next + 1, self.open_parentheses + 1);
                let inner = self.pipeline("parenthesized pipeline", scope)?;
                (self.next, self.open_parentheses) = (self.next - 1, self.open_parentheses - 1);
                Term::Parenthesized(inner)
            }
            Word::End if self.open_parentheses > 0 => return Err(self.error("unclosed left paren")),
            Word::End | Word::Declare | Word::Sign(_) => return Err(self.unexpected("command")),
        };
        self.next += 1;
        let has_fields = !fields.is_empty()
            || matches!(term, Term::Variable(_) | Term::Function(_) | Term::Parenthesized(_));
        while let Token { word: Word::Field(name), follows_space: false, .. } = self.ahead(0) {
            if !has_fields {
                return Err(self.error("unexpected . after term"));
            }
            fields.push((*name).to_owned());
            self.next += 1;
        }
        Ok(Operand { term, fields })
    }
}
