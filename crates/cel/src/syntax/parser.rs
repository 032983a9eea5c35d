//! Parses tokens by recursive descent.
//!
//! Upstream: cel-go's `parser/gen/CEL.g4`, `parser/parser.go`.

use smallvec::{SmallVec, smallvec};

use super::ast::{AstNode, SourceRange};
use super::builder::AstBuilder;
use super::lexer::{self, CelToken, CelTokenKind};
use super::recovery::{Cursor, starts_expression};
use super::{MAX_NESTING, Stop, literal, macros};
use crate::environment::CelGo;
use crate::escape::is_reserved;
use crate::{
    Call, Element, Environment, Expr, ExprId, Initializer, Issue, Literal, LiteralEntry, operator,
};

pub(super) fn parse<'s>(
    environment: Environment,
    text: &'s str,
    issues: &'s mut Vec<Issue>,
) -> Result<(Vec<AstNode>, ExprId), Stop> {
    let tokens = lexer::tokens(text, environment.is_at_least(33), issues);
    let tree = AstBuilder::with_capacity(tokens.len());
    let cursor = Cursor::new(text, tokens, issues);
    let mut parser = CelParser { environment, cursor, tree, nesting: 0, brackets: 0 };
    let root = parser.expression().and_then(|root| {
        parser.cursor.require(&[CelTokenKind::End])?;
        Ok(root)
    });
    parser.cursor.issues.append(&mut parser.tree.issues);
    Ok((parser.tree.nodes, root?))
}

struct CelParser<'s> {
    environment: Environment,
    cursor: Cursor<'s>,
    tree: AstBuilder,
    nesting: u16,
    /// How many calls and parentheses are open.
    brackets: u16,
}

type ParsedExpr = Result<ExprId, Stop>;
type Arguments = SmallVec<[ExprId; 4]>;

const OR_LEVEL: u8 = 1;
const AND_LEVEL: u8 = 2;

/// A binary operator's precedence and name.
fn binary_operator(kind: CelTokenKind) -> Option<(u8, &'static str)> {
    Some(match kind {
        CelTokenKind::Or => (OR_LEVEL, operator::OR),
        CelTokenKind::And => (AND_LEVEL, operator::AND),
        CelTokenKind::Equals => (3, operator::EQUALS),
        CelTokenKind::NotEquals => (3, operator::NOT_EQUALS),
        CelTokenKind::Less => (3, operator::LESS),
        CelTokenKind::LessEquals => (3, operator::LESS_EQUALS),
        CelTokenKind::Greater => (3, operator::GREATER),
        CelTokenKind::GreaterEquals => (3, operator::GREATER_EQUALS),
        CelTokenKind::In => (3, operator::IN),
        CelTokenKind::Plus => (4, operator::ADD),
        CelTokenKind::Minus => (4, operator::SUBTRACT),
        CelTokenKind::Star => (5, operator::MULTIPLY),
        CelTokenKind::Slash => (5, operator::DIVIDE),
        CelTokenKind::Percent => (5, operator::MODULO),
        _ => return None,
    })
}

impl CelParser<'_> {
    fn expression(&mut self) -> ParsedExpr {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.too_deep());
        }
        let start = self.cursor.ahead(0).start;
        let mut id = self.binary(OR_LEVEL)?;
        if let Some(question) = self.cursor.take_if(CelTokenKind::Question) {
            let then = self.binary(OR_LEVEL)?;
            self.cursor.expect(CelTokenKind::Colon, starts_expression)?;
            let otherwise = self.expression()?;
            id = self.tree.call(
                operator::CONDITIONAL,
                &[id, then, otherwise],
                self.place(start, question),
            );
            self.tree.link(id);
        }
        self.nesting -= 1;
        self.within_limits(id)
    }

    fn binary(&mut self, lowest: u8) -> ParsedExpr {
        let start = self.cursor.ahead(0).start;
        let mut left = self.unary()?;
        while let Some((level, name)) = binary_operator(self.cursor.kind())
            && level >= lowest
        {
            left = if level <= AND_LEVEL {
                self.logical(left, level, name)?
            } else {
                let token = self.cursor.take();
                let right = self.binary(level + 1)?;
                let id = self.tree.call(name, &[left, right], self.place(start, token));
                self.chained(id)?
            };
        }
        Ok(left)
    }

    fn logical(&mut self, first: ExprId, level: u8, function: &'static str) -> ParsedExpr {
        let kind = self.cursor.kind();
        let mut terms: Arguments = smallvec![first];
        let mut points = SmallVec::<[u32; 4]>::new();
        while let Some(token) = self.cursor.take_if(kind) {
            points.push(token.start);
            terms.push(self.binary(level + 1)?);
        }
        let id = self.tree.balanced(function, &terms, &points);
        self.within_limits(id)
    }

    fn unary(&mut self) -> ParsedExpr {
        self.cursor.require_expression(&[])?;
        let first = self.cursor.ahead(0);
        let name = match first.kind {
            CelTokenKind::Not => operator::NOT,
            CelTokenKind::Minus if !self.at_negative_number() => operator::NEGATE,
            _ => return self.member(),
        };
        let mut is_odd = false;
        while self.cursor.take_if(first.kind).is_some() {
            is_odd = !is_odd;
        }
        self.cursor.require_expression(&[])?;
        let operand = self.member()?;
        Ok(if is_odd {
            self.tree.call(name, &[operand], self.place(first.start, first))
        } else {
            operand
        })
    }

    fn member(&mut self) -> ParsedExpr {
        let start = self.cursor.ahead(0).start;
        let mut id = self.primary()?;
        loop {
            let longer = match self.cursor.kind() {
                CelTokenKind::Dot => self.after_dot(start, id)?,
                CelTokenKind::OpenBracket => self.index(start, id)?,
                _ => return Ok(id),
            };
            id = self.chained(longer)?;
        }
    }

    fn after_dot(&mut self, start: u32, operand: ExprId) -> ParsedExpr {
        let dot = self.cursor.take();
        if self.cursor.kind() != CelTokenKind::Name
            || self.cursor.ahead(1).kind != CelTokenKind::OpenParen
        {
            return Ok(self.select(start, operand, dot));
        }
        let (name, open) = (self.cursor.take(), self.cursor.take());
        let args = self.arguments()?;
        let (name, place) = (self.cursor.text(name), self.place(start, open));
        Ok(match macros::find(self.environment, name, args.len()) {
            Some(found) => macros::expand(&mut self.tree, found, operand, &args, place),
            None => self.tree.method(name.to_owned(), operand, &args, place),
        })
    }

    fn select(&mut self, start: u32, operand: ExprId, dot: CelToken) -> ExprId {
        let is_optional = self.cursor.take_if(CelTokenKind::Question).is_some();
        if !matches!(self.cursor.kind(), CelTokenKind::Name | CelTokenKind::QuotedName) {
            self.cursor.no_alternative(dot);
            return operand;
        }
        let name = self.cursor.take();
        let (field, place) =
            (self.cursor.text(name).trim_matches('`').into(), self.place(start, dot));
        if name.kind == CelTokenKind::QuotedName && self.environment.cel_go() == CelGo::Until0_26 {
            self.tree.fault(self.place(name.start, name), "unsupported syntax: '`'");
        }
        if !is_optional {
            return self.tree.add(Expr::Select { operand, field }, place);
        }
        let field = self.tree.literal(Literal::String(field), self.place(name.start, name));
        self.tree.call(operator::OPTIONAL_SELECT, &[operand, field], place)
    }

    fn index(&mut self, start: u32, operand: ExprId) -> ParsedExpr {
        let open = self.cursor.take();
        let Element { value, optional } = self.element()?;
        self.close(CelTokenKind::CloseBracket)?;
        let name = if optional { operator::OPTIONAL_INDEX } else { operator::INDEX };
        Ok(self.tree.call(name, &[operand, value], self.place(start, open)))
    }

    fn primary(&mut self) -> ParsedExpr {
        match self.cursor.kind() {
            CelTokenKind::Name | CelTokenKind::Dot => self.named(),
            CelTokenKind::OpenBracket => self.list(),
            CelTokenKind::OpenBrace => self.map(),
            CelTokenKind::OpenParen => {
                self.cursor.take();
                let inner = self.bracketed()?;
                self.close(CelTokenKind::CloseParen)?;
                Ok(inner)
            }
            _ => self.literal(),
        }
    }

    fn named(&mut self) -> ParsedExpr {
        let first = self.cursor.ahead(0);
        if self.cursor.take_if(CelTokenKind::Dot).is_some()
            && self.cursor.kind() != CelTokenKind::Name
        {
            self.cursor.no_alternative(first);
            return Err(Stop);
        }
        if self.at_message() {
            return self.message(first);
        }
        let token = self.cursor.take();
        let open = self.cursor.take_if(CelTokenKind::OpenParen);
        let args = if open.is_some() { self.arguments()? } else { Arguments::new() };
        Ok(self.name_or_call(first, token, open, args))
    }

    fn name_or_call(
        &mut self,
        first: CelToken,
        token: CelToken,
        open: Option<CelToken>,
        args: Arguments,
    ) -> ExprId {
        let word = self.cursor.text(token);
        if is_reserved(word) {
            return self
                .tree
                .fault(self.place(first.start, first), format!("reserved identifier: {word}"));
        }
        let name =
            if first.kind == CelTokenKind::Dot { format!(".{word}") } else { word.to_owned() };
        let place = self.place(first.start, open.unwrap_or(token));
        match args[..] {
            _ if open.is_none() => self.tree.add(Expr::Ident(name.into()), place),
            [argument] if name == "has" => macros::has(&mut self.tree, argument, place),
            _ => {
                self.tree.add(Expr::Call(Call { function: name.into(), target: None, args }), place)
            }
        }
    }

    /// Whether `a.b.C{` comes next.
    fn at_message(&self) -> bool {
        let kind = |distance| self.cursor.ahead(distance).kind;
        let mut next = 1;
        while kind(next) == CelTokenKind::Dot && kind(next + 1) == CelTokenKind::Name {
            next += 2;
        }
        kind(next) == CelTokenKind::OpenBrace
    }

    fn message(&mut self, first: CelToken) -> ParsedExpr {
        let mut name = String::new();
        while self.cursor.kind() != CelTokenKind::OpenBrace {
            let token = self.cursor.take();
            name.push_str(self.cursor.text(token));
        }
        let open = self.cursor.take();
        let fields = self.separated(CelTokenKind::CloseBrace, |parser| {
            let optional = parser.cursor.take_if(CelTokenKind::Question).is_some();
            parser.cursor.require(&[CelTokenKind::Name, CelTokenKind::QuotedName])?;
            let name = parser.cursor.take();
            let field = parser.cursor.text(name).trim_matches('`').into();
            parser.cursor.expect(CelTokenKind::Colon, starts_expression)?;
            let offset = parser.cursor.end().saturating_sub(1) as usize;
            let element = Element { value: parser.bracketed()?, optional };
            Ok(Initializer { field, offset, element })
        })?;
        Ok(self.tree.add(Expr::Message(name.into(), fields), self.place(first.start, open)))
    }

    fn list(&mut self) -> ParsedExpr {
        let open = self.cursor.take();
        let elements = self.separated(CelTokenKind::CloseBracket, Self::element)?;
        Ok(self.tree.add(Expr::List(elements), self.place(open.start, open)))
    }

    fn map(&mut self) -> ParsedExpr {
        let open = self.cursor.take();
        let entries = self.separated(CelTokenKind::CloseBrace, |parser| {
            let Element { value: key, optional } = parser.element()?;
            parser.cursor.expect(CelTokenKind::Colon, starts_expression)?;
            Ok(LiteralEntry { key, value: parser.bracketed()?, optional })
        })?;
        Ok(self.tree.add(Expr::Map(entries), self.place(open.start, open)))
    }

    fn element(&mut self) -> Result<Element, Stop> {
        self.cursor.require_expression(&[CelTokenKind::Question])?;
        let optional = self.cursor.take_if(CelTokenKind::Question).is_some();
        Ok(Element { value: self.bracketed()?, optional })
    }

    /// Items up to and including `close`, with an optional trailing comma.
    fn separated<T>(
        &mut self,
        close: CelTokenKind,
        mut item: impl FnMut(&mut Self) -> Result<T, Stop>,
    ) -> Result<Vec<T>, Stop> {
        let mut items = Vec::new();
        self.cursor.require_expression(&[close, CelTokenKind::Comma, CelTokenKind::Question])?;
        if self.cursor.take_if(CelTokenKind::Comma).is_none() {
            while self.cursor.kind() != close {
                items.push(item(self)?);
                self.cursor.require(&[close, CelTokenKind::Comma])?;
                self.cursor.take_if(CelTokenKind::Comma);
            }
        }
        self.close(close)?;
        Ok(items)
    }

    fn arguments(&mut self) -> Result<Arguments, Stop> {
        let mut args = Arguments::new();
        self.cursor.require_expression(&[CelTokenKind::CloseParen])?;
        if self.cursor.kind() != CelTokenKind::CloseParen {
            args.push(self.bracketed()?);
            while self.cursor.take_if(CelTokenKind::Comma).is_some() {
                args.push(self.bracketed()?);
            }
        }
        self.close(CelTokenKind::CloseParen)?;
        Ok(args)
    }

    fn literal(&mut self) -> ParsedExpr {
        let first = self.cursor.take();
        let is_negative = first.kind == CelTokenKind::Minus;
        let is_number = matches!(self.cursor.kind(), CelTokenKind::Int | CelTokenKind::Double);
        if first.kind == CelTokenKind::Not || (is_negative && !is_number) {
            self.cursor.no_alternative(first);
            return Err(Stop);
        }
        let token = if is_negative { self.cursor.take() } else { first };
        let place = self.place(first.start, first);
        let text = self.cursor.text(token);
        Ok(match literal::decode(self.environment, token.kind, text, is_negative) {
            Ok(literal) => self.tree.literal(literal, place),
            Err(message) => self.tree.fault(place, message),
        })
    }

    fn at_negative_number(&self) -> bool {
        matches!(self.cursor.ahead(1).kind, CelTokenKind::Int | CelTokenKind::Double)
    }

    fn bracketed(&mut self) -> ParsedExpr {
        self.brackets += 1;
        let inner = self.expression();
        self.brackets -= 1;
        inner
    }

    fn close(&mut self, kind: CelTokenKind) -> Result<(), Stop> {
        let is_outermost = self.brackets == 0;
        self.cursor.expect(kind, |next| next == CelTokenKind::End && is_outermost)
    }

    /// From `start` to the last token taken.
    fn place(&self, start: u32, point: CelToken) -> SourceRange {
        SourceRange { start, point: point.start, end: self.cursor.end().max(start) }
    }

    fn chained(&mut self, id: ExprId) -> ParsedExpr {
        self.tree.link(id);
        self.within_limits(id)
    }

    fn within_limits(&mut self, id: ExprId) -> ParsedExpr {
        let Some(issue) = self.tree.limit_passed(id) else { return Ok(id) };
        self.cursor.issues.push(issue);
        Err(Stop)
    }

    fn too_deep(&mut self) -> Stop {
        let message = format!("expression recursion limit exceeded: {MAX_NESTING}");
        self.cursor.issues.push(Issue::overall(message));
        Stop
    }
}
