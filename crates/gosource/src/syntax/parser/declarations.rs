//! The package clause, and the declarations of a file.

use serde_json::Value;

use super::{Parsed, Parser};
use crate::syntax::Bracket::{Curly, Round, Square};
use crate::syntax::TokenKind::{self, Assign, Close, Comma, End, Identifier, Open, Semicolon};
use crate::syntax::comments::Between;
use crate::syntax::{
    Constant, Expr, ExprKind, Function, GoFile, Import, Keyword, LiteralKind, Operator, Receiver,
    SyntaxFault, TypeDecl, TypeExpr, TypeName, ValueSpec, Variables, unquote,
};

impl<'t> Parser<'t> {
    pub(super) fn file(mut self) -> Parsed<GoFile> {
        let mut file = GoFile { clause: self.token.start, ..GoFile::default() };
        self.expect(TokenKind::Keyword(Keyword::Package), "package")?;
        file.package = self.name()?.0.to_owned();
        let mut takes_trailing = false;
        loop {
            if !self.is_at(Semicolon) {
                return Err(self.unexpected("the end of the declaration"));
            }
            self.advance_over(Between { is_top_level: true, takes_trailing })?;
            if self.is_at(End) {
                break;
            }
            takes_trailing = !self.is_at(TokenKind::Keyword(Keyword::Func))
                && self.lookahead().next() != Open(Round);
            self.declaration(&mut file)?;
        }
        Ok(GoFile { comments: self.comments.groups, markers_in_code: self.markers_in_code, ..file })
    }

    fn declaration(&mut self, file: &mut GoFile) -> Parsed<()> {
        match self.token.kind {
            TokenKind::Keyword(Keyword::Import) => file.imports.extend(self.specs(Self::import)?),
            TokenKind::Keyword(Keyword::Type) => file.types.extend(self.specs(Self::type_spec)?),
            TokenKind::Keyword(Keyword::Var) => file.variables.extend(self.specs(Self::variables)?),
            TokenKind::Keyword(Keyword::Const) => {
                let specs = self.specs(Self::value_spec)?;
                self.add_constants(&specs, &mut file.constants)?;
            }
            TokenKind::Keyword(Keyword::Func) => file.functions.push(self.function()?),
            _ => return Err(self.unexpected("a declaration")),
        }
        Ok(())
    }

    /// Reads a keyword, and one specification or a group of them. `spec` is told where the comments
    /// above its specification end.
    pub(super) fn specs<T>(&mut self, spec: fn(&mut Self, usize) -> Parsed<T>) -> Parsed<Vec<T>> {
        let keyword = self.token.start;
        self.advance()?;
        if !self.is_at(Open(Round)) {
            return Ok(vec![spec(self, keyword)?]);
        }
        let mut specs = Vec::new();
        self.line_list(Round, |parser| {
            spec(parser, parser.token.start).map(|spec| specs.push(spec))
        })?;
        Ok(specs)
    }

    fn import(&mut self, _: usize) -> Parsed<Import> {
        let mut name = None;
        if matches!(self.token.kind, Identifier | TokenKind::Dot) {
            name = Some(self.text[self.token.span()].to_owned());
            self.advance()?;
        }
        let path = unquote(&self.text[self.token.span()]);
        let path = path.ok_or_else(|| self.unexpected("an import path"))?;
        self.advance()?;
        Ok(Import { name, path })
    }

    pub(super) fn type_spec(&mut self, start: usize) -> Parsed<TypeDecl> {
        let (name, name_span) = self.name()?;
        let is_generic = self.is_at(Open(Square)) && self.opens_type_parameters();
        let parameters = if is_generic { self.type_parameters()? } else { Vec::new() };
        let is_alias = self.eat(Assign)?;
        let definition = self.type_expr()?;
        Ok(TypeDecl { name: name.to_owned(), name_span, is_alias, parameters, definition, start })
    }

    /// Tells `type A[T any] …` from the array `type A [N]T`.
    fn opens_type_parameters(&self) -> bool {
        use TokenKind::{Keyword as AnyKeyword, Operator as AnyOperator};
        let is_no_length = |kind| {
            matches!(kind, Comma | AnyKeyword(_) | Open(Square) | AnyOperator(Operator::Tilde))
        };
        let mut ahead = self.lookahead();
        if ahead.next() != Identifier {
            return false;
        }
        // `[P *C]` and `[P (C)]` are lengths, unless a later token rules that out.
        let mut kind = match ahead.next() {
            AnyOperator(Operator::Star) => ahead.next(),
            Open(Round) => ahead.next_after_brackets(Round),
            kind => {
                return is_no_length(kind)
                    || matches!(kind, Identifier | AnyOperator(Operator::Arrow));
            }
        };
        loop {
            kind = match kind {
                _ if is_no_length(kind) => return true,
                Close(_) | End => return false,
                Open(bracket) => ahead.next_after_brackets(bracket),
                _ => ahead.next(),
            };
        }
    }

    pub(super) fn value_spec(&mut self, _: usize) -> Parsed<ValueSpec<'t>> {
        let (names, definition) = (self.names()?, self.optional_type()?);
        let values = if self.eat(Assign)? { self.expressions()? } else { Vec::new() };
        Ok(ValueSpec { names, definition, values })
    }

    /// As [`Self::value_spec`], but it skips the values.
    fn variables(&mut self, _: usize) -> Parsed<Variables> {
        let names = self.names()?.into_iter().map(|(name, _)| name.to_owned()).collect();
        let definition = self.optional_type()?;
        if !self.eat(Assign)? {
            return Ok(Variables { names, definition, values: None });
        }
        let start = self.token.start;
        loop {
            match self.token.kind {
                Open(bracket) => self.skip_brackets(bracket)?,
                Semicolon | Close(_) | End if self.token.start == start => {
                    return Err(self.unexpected("an expression"));
                }
                Semicolon | Close(_) | End => break,
                _ => self.advance()?,
            }
        }
        Ok(Variables { names, definition, values: Some(self.since(start)) })
    }

    fn function(&mut self) -> Parsed<Function> {
        let start = self.token.start;
        self.advance()?;
        let receiver = self.is_at(Open(Round)).then(|| self.receiver()).transpose()?;
        let (name, name_span) = self.name()?;
        let type_parameters =
            if self.is_at(Open(Square)) { self.type_parameters()? } else { Vec::new() };
        let signature = self.signature()?;
        let (body_start, mut body) = (self.token.start, None);
        if self.is_at(Open(Curly)) {
            self.skip_brackets(Curly)?;
            body = Some(self.since(body_start));
        }
        let (name, span) = (name.to_owned(), self.since(start));
        Ok(Function { name, name_span, receiver, type_parameters, signature, body, span })
    }

    fn receiver(&mut self) -> Parsed<Receiver> {
        let start = self.token.start;
        let receiver = self.parameters()?.0.pop().and_then(|parameter| {
            Some(Receiver {
                type_name: parameter.definition.pointee_name()?.name.clone(),
                is_pointer: matches!(parameter.definition, TypeExpr::Pointer(_)),
                name: parameter.name,
            })
        });
        receiver.ok_or_else(|| SyntaxFault::new(start, "invalid receiver"))
    }

    fn add_constants(&mut self, specs: &[ValueSpec<'_>], found: &mut Vec<Constant>) -> Parsed<()> {
        // A line with no value repeats the type and value of the last one that has them.
        let mut last_with_values = None;
        for (iota, spec) in specs.iter().enumerate() {
            last_with_values = if spec.values.is_empty() { last_with_values } else { Some(spec) };
            let Some(ValueSpec { definition, values, .. }) = last_with_values else { continue };
            for ((name, name_span), written) in spec.names.iter().zip(values) {
                let (conversion, value) = match written.call() {
                    Some((function, [argument])) => (function.name(), argument),
                    _ => (None, written),
                };
                let type_name = match definition {
                    Some(TypeExpr::Named(TypeName { qualifier: None, name, .. })) => Some(&**name),
                    Some(_) => None,
                    None => conversion,
                };
                if spec.values.is_empty() {
                    self.count_copy(written.span.len() + type_name.map_or(0, str::len))?;
                }
                found.push(Constant {
                    name: (*name).to_owned(),
                    name_span: name_span.clone(),
                    type_name: type_name.map(str::to_owned),
                    value: constant_value(value, iota),
                    is_literal: matches!(written.kind, ExprKind::Literal(..)),
                });
            }
        }
        Ok(())
    }
}

fn constant_value(expression: &Expr<'_>, iota: usize) -> Option<Value> {
    match expression.kind {
        ExprKind::Literal(LiteralKind::String, literal) => unquote(literal).map(Value::from),
        ExprKind::Literal(LiteralKind::Integer, digits)
            if digits == "0" || !digits.starts_with('0') =>
        {
            digits.parse::<i64>().ok().map(Value::from)
        }
        ExprKind::Name("iota") => Some(iota.into()),
        _ => None,
    }
}
