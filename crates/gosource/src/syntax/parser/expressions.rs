//! Expressions.

use super::{Parsed, Parser};
use crate::syntax::Bracket::{Curly, Round, Square};
use crate::syntax::Keyword::{Chan, Func, Interface, Map, Struct, Type};
use crate::syntax::TokenKind::{
    Close, Colon, Comma, Dot, Ellipsis, Identifier, Keyword, Literal, Open, Operator,
};
use crate::syntax::{self, Element, Expr, ExprKind, TypeExpr};

impl<'t> Parser<'t> {
    /// One or more, with commas between them.
    pub(super) fn expressions(&mut self) -> Parsed<Vec<Expr<'t>>> {
        let mut expressions = vec![self.expression()?];
        while self.eat(Comma)? {
            expressions.push(self.expression()?);
        }
        Ok(expressions)
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr<'t>> {
        self.binary(0)
    }

    /// An expression in brackets, where a composite literal is always allowed.
    pub(super) fn inner_expression(&mut self) -> Parsed<Expr<'t>> {
        let was_in_header = std::mem::take(&mut self.is_in_header);
        let expression = self.expression();
        self.is_in_header = was_in_header;
        expression
    }

    /// Takes the operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expr<'t>> {
        let deepest_before = std::mem::replace(&mut self.deepest, self.nesting);
        let (start, mut left) = (self.token.start, self.nested(Self::unary)?);
        while let Operator(operator) = self.token.kind
            && let Some(precedence) = operator.precedence().filter(|&level| level > floor)
        {
            let mut operands = vec![left];
            while self.eat(Operator(operator))? {
                operands.push(self.nested(|parser| parser.binary(precedence))?);
            }
            left = self.expr_since(start, ExprKind::Binary { operator, operands });
            self.lengthen_chain()?;
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr<'t>> {
        let start = self.token.start;
        let operator = match self.token.kind {
            Operator(operator) if operator.is_unary() => operator,
            _ => return self.primary(),
        };
        self.advance()?;
        let operand = Box::new(self.nested(Self::unary)?);
        let kind = match (operator, &operand.kind) {
            // `<-chan T` is a type.
            (syntax::Operator::Arrow, ExprKind::Type(_)) => operand.kind,
            _ => ExprKind::Unary { operator, operand },
        };
        Ok(self.expr_since(start, kind))
    }

    /// An operand with its selectors, indices and arguments.
    fn primary(&mut self) -> Parsed<Expr<'t>> {
        let (start, mut operand) = (self.token.start, self.operand()?);
        loop {
            let suffix = match self.token.kind {
                Dot => Self::selector,
                Open(Square) => Self::index_or_slice,
                Open(Round) => Self::call,
                Open(Curly) if self.is_literal_type(&operand) => Self::typed_literal,
                _ => return Ok(operand),
            };
            self.advance()?;
            let kind = suffix(self, Box::new(operand))?;
            operand = self.expr_since(start, kind);
            self.lengthen_chain()?;
        }
    }

    fn operand(&mut self) -> Parsed<Expr<'t>> {
        let (start, text) = (self.token.start, &self.text[self.token.span()]);
        let kind = match self.token.kind {
            Identifier => self.advance().map(|()| ExprKind::Name(text))?,
            Literal(kind) => self.advance().map(|()| ExprKind::Literal(kind, text))?,
            Open(Round) => {
                self.advance()?;
                let inner = self.inner_expression()?;
                return self.close(Round).map(|()| inner);
            }
            Keyword(Func) => self.function_literal()?,
            Open(Square) | Keyword(Map | Struct | Interface | Chan) => {
                ExprKind::Type(Box::new(self.type_expr()?))
            }
            _ => return Err(self.unexpected("an expression")),
        };
        Ok(self.expr_since(start, kind))
    }

    /// Without a body, it is a type.
    fn function_literal(&mut self) -> Parsed<ExprKind<'t>> {
        self.advance()?;
        let signature = Box::new(self.signature()?);
        if !self.is_at(Open(Curly)) {
            return Ok(ExprKind::Type(Box::new(TypeExpr::Other)));
        }
        Ok(ExprKind::Function { signature, body: self.block()? })
    }

    fn selector(&mut self, operand: Box<Expr<'t>>) -> Parsed<ExprKind<'t>> {
        if !self.eat(Open(Round))? {
            return Ok(ExprKind::Selector { operand, name: self.name()?.0 });
        }
        let asserted = if self.eat(Keyword(Type))? { None } else { Some(self.type_expr()?.into()) };
        self.close(Round)?;
        Ok(ExprKind::Assertion { operand, asserted })
    }

    fn index_or_slice(&mut self, operand: Box<Expr<'t>>) -> Parsed<ExprKind<'t>> {
        let first = (!self.is_at(Colon)).then(|| self.inner_expression()).transpose()?;
        if !self.is_at(Colon) {
            let mut indices = Vec::from_iter(first);
            if self.eat(Comma)? {
                self.comma_list(Square, |parser| {
                    parser.expression().map(|index| indices.push(index))
                })?;
            } else {
                self.close(Square)?;
            }
            return Ok(ExprKind::Index { operand, indices });
        }
        let mut bounds = vec![first];
        while bounds.len() < 3 && self.eat(Colon)? {
            let is_given = !matches!(self.token.kind, Colon | Close(Square));
            bounds.push(is_given.then(|| self.inner_expression()).transpose()?);
        }
        self.close(Square)?;
        Ok(ExprKind::Slice { operand, bounds })
    }

    fn call(&mut self, function: Box<Expr<'t>>) -> Parsed<ExprKind<'t>> {
        let (mut arguments, mut spreads) = (Vec::new(), false);
        self.comma_list(Round, |parser| {
            arguments.push(parser.expression()?);
            parser.eat(Ellipsis).map(|has_dots| spreads = has_dots)
        })?;
        Ok(ExprKind::Call { function, arguments, spreads })
    }

    /// Whether a `{` after it starts a composite literal, and not a block.
    fn is_literal_type(&self, operand: &Expr<'_>) -> bool {
        match &operand.kind {
            ExprKind::Name(_) | ExprKind::Selector { .. } | ExprKind::Index { .. } => {
                !self.is_in_header
            }
            ExprKind::Type(written) => !matches!(**written, TypeExpr::Interface | TypeExpr::Other),
            _ => false,
        }
    }

    fn typed_literal(&mut self, of_type: Box<Expr<'t>>) -> Parsed<ExprKind<'t>> {
        Ok(ExprKind::Composite { of_type: Some(of_type), elements: self.elements()? })
    }

    /// After the `{` of a composite literal, through its `}`.
    fn elements(&mut self) -> Parsed<Vec<Element<'t>>> {
        let mut elements = Vec::new();
        self.comma_list(Curly, |parser| {
            let first = parser.key_or_value()?;
            elements.push(if parser.eat(Colon)? {
                Element { key: Some(first), value: parser.key_or_value()? }
            } else {
                Element { key: None, value: first }
            });
            Ok(())
        })?;
        Ok(elements)
    }

    fn key_or_value(&mut self) -> Parsed<Expr<'t>> {
        let start = self.token.start;
        if !self.eat(Open(Curly))? {
            return self.expression();
        }
        let elements = self.nested(Self::elements)?;
        Ok(self.expr_since(start, ExprKind::Composite { of_type: None, elements }))
    }

    fn expr_since(&self, start: usize, kind: ExprKind<'t>) -> Expr<'t> {
        Expr { kind, span: self.since(start) }
    }
}
