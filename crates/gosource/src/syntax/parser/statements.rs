//! Blocks and statements.

use super::{Parsed, Parser};
use crate::syntax::Bracket::Curly;
use crate::syntax::Keyword::{self, Default as DefaultCase};
use crate::syntax::TokenKind::{self, Close, Colon, End, Identifier, Open, Semicolon};
use crate::syntax::{
    Assignment, Block, Branch, Case, Communication, Expr, ExprKind, Operator, Statement,
    StatementKind, SyntaxFault,
};

/// What stands between `if`, `for` or `switch` and the block, as statements that semicolons separate.
type Header<'t> = Vec<Option<Box<Statement<'t>>>>;

impl<'t> Parser<'t> {
    pub(super) fn block(&mut self) -> Parsed<Block<'t>> {
        let was_in_header = std::mem::take(&mut self.is_in_header);
        self.open(Curly)?;
        let block = self.statements()?;
        self.close(Curly)?;
        self.is_in_header = was_in_header;
        Ok(block)
    }

    /// Up to the end of a block or a case.
    fn statements(&mut self) -> Parsed<Block<'t>> {
        let mut statements = Vec::new();
        loop {
            match self.token.kind {
                Close(_) | End | TokenKind::Keyword(Keyword::Case | DefaultCase) => {
                    return Ok(Block { statements });
                }
                Semicolon => self.advance()?,
                _ => {
                    let start = self.token.start;
                    let kind = self.nested(Self::statement)?;
                    if !matches!(kind, StatementKind::Label(_)) && !self.is_at_statement_end() {
                        return Err(self.unexpected("the end of the statement"));
                    }
                    statements.push(Statement { kind, span: self.since(start) });
                }
            }
        }
    }

    fn is_at_statement_end(&self) -> bool {
        matches!(self.token.kind, Semicolon | Close(Curly))
    }

    fn statement(&mut self) -> Parsed<StatementKind<'t>> {
        let keyword = match self.token.kind {
            TokenKind::Keyword(keyword) => keyword,
            Open(Curly) => return self.block().map(StatementKind::Block),
            Identifier if self.lookahead().next() == Colon => {
                let (label, _) = self.name()?;
                return self.advance().map(|()| StatementKind::Label(label));
            }
            _ => return self.simple_statement(),
        };
        match keyword {
            Keyword::Const => self.specs(Self::value_spec).map(StatementKind::Constants),
            Keyword::Var => self.specs(Self::value_spec).map(StatementKind::Variables),
            Keyword::Type => self.specs(Self::type_spec).map(StatementKind::Types),
            Keyword::Go => self.expression_after_keyword().map(StatementKind::Go),
            Keyword::Defer => self.expression_after_keyword().map(StatementKind::Defer),
            Keyword::Return => self.return_statement(),
            Keyword::Break | Keyword::Continue | Keyword::Goto | Keyword::Fallthrough => {
                self.jump(keyword)
            }
            Keyword::If => self.if_statement(),
            Keyword::For => self.for_statement(),
            Keyword::Switch => self.switch_statement(),
            Keyword::Select => self.select_statement(),
            _ => self.simple_statement(),
        }
    }

    fn expression_after_keyword(&mut self) -> Parsed<Expr<'t>> {
        self.advance()?;
        self.expression()
    }

    fn return_statement(&mut self) -> Parsed<StatementKind<'t>> {
        self.advance()?;
        let values = if self.is_at_statement_end() { Vec::new() } else { self.expressions()? };
        Ok(StatementKind::Return(values))
    }

    fn jump(&mut self, keyword: Keyword) -> Parsed<StatementKind<'t>> {
        self.advance()?;
        let label = if self.is_at(Identifier) { Some(self.name()?.0) } else { None };
        Ok(StatementKind::Jump { keyword, label })
    }

    /// In a header it also reads a range clause, as a [`StatementKind::Range`] with no body yet.
    fn simple_statement(&mut self) -> Parsed<StatementKind<'t>> {
        let is_at_range =
            |parser: &Self| parser.is_in_header && parser.is_at(TokenKind::Keyword(Keyword::Range));
        let range = |parser: &mut Self, targets, declares| {
            let over = parser.expression_after_keyword()?;
            Ok(StatementKind::Range { targets, declares, over, body: Block::default() })
        };
        if is_at_range(self) {
            return range(self, Vec::new(), false);
        }
        let targets = self.expressions()?;
        let assignment = match self.token.kind {
            TokenKind::Assign => Assignment::Plain,
            TokenKind::Define => Assignment::Declaring,
            TokenKind::AssignWith(operator) => Assignment::With(operator),
            _ => return self.operand_statement(targets),
        };
        self.advance()?;
        if is_at_range(self) {
            return range(self, targets, assignment == Assignment::Declaring);
        }
        Ok(StatementKind::Assign { targets, assignment, values: self.expressions()? })
    }

    /// The rest of a simple statement that is no assignment.
    fn operand_statement(&mut self, operands: Vec<Expr<'t>>) -> Parsed<StatementKind<'t>> {
        let Ok([operand]) = <[_; 1]>::try_from(operands) else {
            return Err(self.unexpected(":= or ="));
        };
        Ok(match self.token.kind {
            TokenKind::Increment => self.advance().map(|()| StatementKind::Increment(operand))?,
            TokenKind::Decrement => self.advance().map(|()| StatementKind::Decrement(operand))?,
            TokenKind::Operator(Operator::Arrow) => {
                StatementKind::Send { channel: operand, value: self.expression_after_keyword()? }
            }
            _ => StatementKind::Expression(operand),
        })
    }

    fn spanned_simple_statement(&mut self) -> Parsed<Statement<'t>> {
        let start = self.token.start;
        let kind = self.simple_statement()?;
        Ok(Statement { kind, span: self.since(start) })
    }

    /// Passes the keyword, and reads at least one part and at most `most`.
    fn header(&mut self, most: usize) -> Parsed<Header<'t>> {
        self.advance()?;
        self.is_in_header = true;
        let mut parts = Vec::new();
        loop {
            let is_given = !matches!(self.token.kind, Semicolon | Open(Curly));
            parts.push(if is_given { Some(self.spanned_simple_statement()?.into()) } else { None });
            if parts.len() == most || !self.eat(Semicolon)? {
                break;
            }
        }
        self.is_in_header = false;
        Ok(parts)
    }

    fn if_statement(&mut self) -> Parsed<StatementKind<'t>> {
        let mut branches = Vec::new();
        loop {
            let mut header = self.header(2)?;
            let condition = expression_of(header.pop().flatten())?;
            let condition = condition.ok_or_else(|| self.unexpected("a condition"))?;
            branches.push(Branch { init: header.pop().flatten(), condition, body: self.block()? });
            if !self.eat(TokenKind::Keyword(Keyword::Else))? {
                return Ok(StatementKind::If { branches, otherwise: None });
            }
            if !self.is_at(TokenKind::Keyword(Keyword::If)) {
                return Ok(StatementKind::If { branches, otherwise: Some(self.block()?) });
            }
        }
    }

    fn for_statement(&mut self) -> Parsed<StatementKind<'t>> {
        let mut header = self.header(3)?;
        if header.len() == 2 {
            return Err(self.unexpected(";"));
        }
        let body = self.block()?;
        let post = if header.len() == 3 { header.pop().flatten() } else { None };
        let (middle, init) = (header.pop().flatten(), header.pop().flatten());
        match middle.map(|statement| *statement) {
            Some(Statement {
                kind: StatementKind::Range { targets, declares, over, .. }, ..
            }) => Ok(StatementKind::Range { targets, declares, over, body }),
            middle => {
                let condition = expression_of(middle.map(Box::new))?;
                Ok(StatementKind::For { init, condition, post, body })
            }
        }
    }

    fn switch_statement(&mut self) -> Parsed<StatementKind<'t>> {
        let mut header = self.header(2)?;
        let (mut guard, init) = (header.pop().flatten(), header.pop().flatten());
        let cases = self.clauses(Self::expressions)?.into_iter();
        let cases =
            cases.map(|(values, body)| Case { values: values.unwrap_or_default(), body }).collect();
        let mut binding = None;
        if let Some(Statement { kind, .. }) = guard.as_deref_mut()
            && let StatementKind::Assign { targets, assignment: Assignment::Declaring, values } =
                kind
            && let ([target], [value]) = (&targets[..], &values[..])
            && matches!(value.kind, ExprKind::Assertion { asserted: None, .. })
        {
            binding = target.name();
            *kind = StatementKind::Expression(values.remove(0));
        }
        Ok(match expression_of(guard)? {
            Some(Expr { kind: ExprKind::Assertion { operand, asserted: None }, .. }) => {
                StatementKind::TypeSwitch { init, binding, subject: operand, cases }
            }
            subject => StatementKind::Switch { init, subject, cases },
        })
    }

    fn select_statement(&mut self) -> Parsed<StatementKind<'t>> {
        self.advance()?;
        let clauses = self.clauses(Self::spanned_simple_statement)?.into_iter();
        let communications = clauses.map(|(statement, body)| Communication { statement, body });
        Ok(StatementKind::Select(communications.collect()))
    }

    /// The block of `switch` or `select`. `head` reads what follows `case`.
    fn clauses<T>(
        &mut self,
        head: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<(Option<T>, Block<'t>)>> {
        let mut clauses = Vec::new();
        self.open(Curly)?;
        while !self.eat(Close(Curly))? {
            let head = if self.eat(TokenKind::Keyword(DefaultCase))? {
                None
            } else {
                self.expect(TokenKind::Keyword(Keyword::Case), "case, default or }")?;
                Some(head(self)?)
            };
            self.expect(Colon, ":")?;
            clauses.push((head, self.statements()?));
        }
        Ok(clauses)
    }
}

/// The part of a header that must be an expression.
fn expression_of(part: Option<Box<Statement<'_>>>) -> Parsed<Option<Expr<'_>>> {
    match part.map(|statement| *statement) {
        None => Ok(None),
        Some(Statement { kind: StatementKind::Expression(value), .. }) => Ok(Some(value)),
        Some(Statement { span, .. }) => {
            Err(SyntaxFault::new(span.start, "unexpected statement, expected an expression"))
        }
    }
}
