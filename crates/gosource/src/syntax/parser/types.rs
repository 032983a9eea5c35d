//! Types, fields and signatures.

use super::{Lookahead, MAX_COPIED_BYTES, Parsed, Parser};
use crate::syntax::Bracket::{Curly, Round, Square};
use crate::syntax::Keyword::{Chan, Func, Interface, Map, Struct};
use crate::syntax::Operator::{Arrow, Pipe, Star, Tilde};
use crate::syntax::TokenKind::{
    self, Close, Comma, Dot, Ellipsis, Identifier, Keyword, Literal, Open, Operator,
};
use crate::syntax::{
    FieldDecl, JsonTag, LiteralKind, Parameter, Signature, Span, TypeExpr, TypeName, unquote,
};

impl Parser<'_> {
    pub(super) fn optional_type(&mut self) -> Parsed<Option<TypeExpr>> {
        starts_type(self.token.kind).then(|| self.type_expr()).transpose()
    }

    pub(super) fn type_expr(&mut self) -> Parsed<TypeExpr> {
        self.nested(|parser| match parser.token.kind {
            Identifier => Ok(TypeExpr::Named(parser.type_name()?.0)),
            kind if starts_type(kind) => parser.type_literal(),
            _ => Err(parser.unexpected("a type")),
        })
    }

    fn boxed_type(&mut self) -> Parsed<Box<TypeExpr>> {
        self.type_expr().map(Box::new)
    }

    /// With the offset where the name ends, before any type arguments.
    fn type_name(&mut self) -> Parsed<(TypeName, usize)> {
        let (mut qualifier, mut name) = (None, self.name()?.0);
        if self.eat(Dot)? {
            (qualifier, name) = (Some(name.to_owned()), self.name()?.0);
        }
        let (name_end, mut arguments) = (self.previous.end, Vec::new());
        if self.eat(Open(Square))? {
            self.comma_list(Square, |parser| {
                parser.type_expr().map(|argument| arguments.push(argument))
            })?;
        }
        Ok((TypeName { qualifier, name: name.to_owned(), arguments }, name_end))
    }

    fn type_literal(&mut self) -> Parsed<TypeExpr> {
        let first = self.token.kind;
        self.advance()?;
        Ok(match first {
            Operator(Star) => TypeExpr::Pointer(self.boxed_type()?),
            Open(Square) if self.eat(Close(Square))? => TypeExpr::Slice(self.boxed_type()?),
            Open(Square) => {
                if !self.eat(Ellipsis)? {
                    self.inner_expression()?;
                }
                self.close(Square)?;
                TypeExpr::Array(self.boxed_type()?)
            }
            Keyword(Map) => {
                self.open(Square)?;
                let key = self.boxed_type()?;
                self.close(Square)?;
                TypeExpr::Map(key, self.boxed_type()?)
            }
            Keyword(Struct) => {
                let mut fields = Vec::new();
                self.line_list(Curly, |parser| parser.add_fields(&mut fields))?;
                TypeExpr::Struct(fields)
            }
            Keyword(Interface) => {
                self.line_list(Curly, Self::interface_element)?;
                TypeExpr::Interface
            }
            Keyword(Func) => self.signature().map(|_| TypeExpr::Other)?,
            Keyword(Chan) => {
                self.eat(Operator(Arrow))?;
                self.type_expr().map(|_| TypeExpr::Other)?
            }
            Operator(Arrow) => {
                self.expect(Keyword(Chan), "chan")?;
                self.type_expr().map(|_| TypeExpr::Other)?
            }
            _ => {
                let inner = self.type_expr()?;
                self.close(Round)?;
                inner
            }
        })
    }

    /// `A, B int` is two fields that start at one place.
    fn add_fields(&mut self, fields: &mut Vec<FieldDecl>) -> Parsed<()> {
        let start = self.token.start;
        let mut ahead = self.lookahead();
        let second = ahead.next();
        if !self.is_at(Identifier) || second != Comma && !is_type_after_name(second, ahead) {
            let (definition, span) = self.embedded_type()?;
            fields.push(FieldDecl { name: None, definition, json: self.json_tag()?, span });
            return Ok(());
        }
        let names = self.names()?;
        let copies =
            self.shared_by(names.len(), |parser| Ok((parser.type_expr()?, parser.json_tag()?)))?;
        fields.extend(names.into_iter().zip(copies).map(|((name, span), (definition, json))| {
            FieldDecl { name: Some(name.to_owned()), definition, json, span: start..span.end }
        }));
        Ok(())
    }

    fn embedded_type(&mut self) -> Parsed<(TypeExpr, Span)> {
        let start = self.token.start;
        let is_pointer = self.eat(Operator(Star))?;
        let (name, name_end) = self.type_name()?;
        let named = TypeExpr::Named(name);
        Ok((if is_pointer { TypeExpr::Pointer(Box::new(named)) } else { named }, start..name_end))
    }

    fn json_tag(&mut self) -> Parsed<Option<JsonTag>> {
        let literal = &self.text[self.token.span()];
        let has_tag = self.eat(Literal(LiteralKind::String))?;
        Ok(has_tag.then(|| JsonTag::find(&unquote(literal)?)).flatten())
    }

    /// A method, or a set of types.
    fn interface_element(&mut self) -> Parsed<()> {
        if self.is_at(Identifier) && self.lookahead().next() == Open(Round) {
            self.advance()?;
            return self.signature().map(drop);
        }
        self.constraint()
    }

    fn constraint(&mut self) -> Parsed<()> {
        loop {
            self.eat(Operator(Tilde))?;
            self.type_expr()?;
            if !self.eat(Operator(Pipe))? {
                return Ok(());
            }
        }
    }

    /// Their names.
    pub(super) fn type_parameters(&mut self) -> Parsed<Vec<String>> {
        let mut names = Vec::new();
        self.open(Square)?;
        self.comma_list(Square, |parser| {
            names.extend(parser.names()?.into_iter().map(|(name, _)| name.to_owned()));
            parser.constraint()
        })?;
        Ok(names)
    }

    pub(super) fn signature(&mut self) -> Parsed<Signature> {
        let (parameters, is_variadic) = self.parameters()?;
        let results = if self.is_at(Open(Round)) {
            self.parameters()?.0
        } else {
            let result = self.optional_type()?;
            Vec::from_iter(result.map(|definition| Parameter { name: None, definition }))
        };
        Ok(Signature { parameters, results, is_variadic })
    }

    /// Also says whether the last one is variadic.
    pub(super) fn parameters(&mut self) -> Parsed<(Vec<Parameter>, bool)> {
        let (mut parameters, mut is_variadic) = (Vec::<Parameter>::new(), false);
        // In `(a, b int)`, `a` reads as a type until `b int` shows that it is a name.
        let mut first_unnamed = 0;
        self.open(Round)?;
        self.comma_list(Round, |parser| {
            let mut ahead = parser.lookahead();
            let mut names = Vec::new();
            if parser.is_at(Identifier) && is_type_after_name(ahead.next(), ahead) {
                for earlier in parameters.drain(first_unnamed..) {
                    let TypeExpr::Named(TypeName { qualifier: None, name, .. }) =
                        earlier.definition
                    else {
                        return Err(parser.unexpected("a type"));
                    };
                    names.push(Some(name));
                }
                names.push(Some(parser.name()?.0.to_owned()));
                first_unnamed += names.len();
            } else {
                names.push(None);
            }
            is_variadic = parser.eat(Ellipsis)?;
            let copies = parser.shared_by(names.len(), Self::type_expr)?;
            parameters.extend(names.into_iter().zip(copies).map(|(name, written)| {
                let definition =
                    if is_variadic { TypeExpr::Slice(written.into()) } else { written };
                Parameter { name, definition }
            }));
            Ok(())
        })?;
        Ok((parameters, is_variadic))
    }

    /// Parses what several names share, and gives a copy for each.
    fn shared_by<T: Clone>(
        &mut self,
        names: usize,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<std::iter::RepeatN<T>> {
        let (start, copied_before) = (self.token.start, self.copied_bytes);
        let shared = parse(self)?;
        let size = self.since(start).len() + self.copied_bytes - copied_before;
        self.count_copy(size.saturating_mul(names - 1))?;
        Ok(std::iter::repeat_n(shared, names))
    }

    pub(super) fn count_copy(&mut self, bytes: usize) -> Parsed<()> {
        self.copied_bytes = self.copied_bytes.saturating_add(bytes);
        if self.copied_bytes > MAX_COPIED_BYTES {
            return Err(self.limit("these names share more text than crdvet reads"));
        }
        Ok(())
    }
}

fn starts_type(kind: TokenKind) -> bool {
    matches!(
        kind,
        Identifier
            | Operator(Star | Arrow)
            | Open(Square | Round)
            | Keyword(Map | Struct | Interface | Func | Chan)
    )
}

/// Whether the token after a name starts a type. It does in `a [N]T`, and does not in `A[T]`.
fn is_type_after_name(second: TokenKind, mut ahead: Lookahead<'_>) -> bool {
    match second {
        Open(Square) => starts_type(ahead.next_after_brackets(Square)),
        _ => second == Ellipsis || starts_type(second),
    }
}
