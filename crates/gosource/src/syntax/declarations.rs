//! Parses a file's skeleton with gosyn, and reads names and literals back from the source.

use gosyn::ast::{self, Declaration, Expression};
use gosyn::token::{LitKind, Operator};
use serde_json::Value;

use super::literal::{JsonTag, literal_end, unquote};
use super::outline::Outline;
use super::{
    Constant, FieldDecl, GoFile, Import, Method, Span, SyntaxFault, TypeDecl, TypeExpr, TypeName,
};

pub(super) fn parse(text: &str, outline: Outline) -> Result<GoFile, SyntaxFault> {
    let reader = SkeletonReader { text, outline: &outline };
    let parsed = gosyn::parse_source(&outline.skeleton)
        .map_err(|error| reader.fault(error.downcast_ref()))?;
    let mut file = GoFile {
        package: reader.name(&parsed.pkg_name),
        clause: outline.clause,
        ..GoFile::default()
    };
    for import in &parsed.imports {
        let name = import.name.as_ref().map(|name| reader.name(name));
        file.imports.extend(reader.string(import.path.pos).map(|path| Import { name, path }));
    }
    let mut bodies = outline.bodies.iter().cloned();
    for declaration in &parsed.decl {
        match declaration {
            Declaration::Type(group) => {
                let keyword = group.pos1.is_none().then_some(group.pos0);
                file.types.extend(group.specs.iter().map(|spec| reader.type_decl(spec, keyword)));
            }
            Declaration::Const(group) => reader.constants(&group.specs, &mut file.constants),
            Declaration::Function(function) => {
                file.methods.extend(bodies.next().and_then(|body| reader.method(function, body)));
            }
            Declaration::Variable(_) => {}
        }
    }
    Ok(GoFile { comments: outline.comments, ..file })
}

struct SkeletonReader<'a> {
    text: &'a str,
    outline: &'a Outline,
}

impl SkeletonReader<'_> {
    fn fault(&self, error: Option<&gosyn::Error>) -> SyntaxFault {
        let ((line, column), message) = match error {
            Some(gosyn::Error::UnexpectedToken { location, actual, .. }) => {
                (*location, if actual.is_some() { "unexpected token" } else { "unexpected EOF" })
            }
            Some(gosyn::Error::Else { location, reason, .. }) => (*location, reason.as_str()),
            _ => ((0, 0), "syntax error"),
        };
        // gosyn counts the line ends before a place, and one more at the very start of a line.
        let line_ends = line.saturating_sub(usize::from(column == 0));
        let lines = self.outline.skeleton.split_inclusive('\n').take(line_ends);
        let offset = self.outline.source_offset(lines.map(str::len).sum::<usize>() + column);
        let offset = self.text.floor_char_boundary(offset.min(self.text.trim_end().len()));
        SyntaxFault { offset, message: message.to_owned() }
    }

    fn span(&self, name: &ast::Ident) -> Span {
        let start = self.text.floor_char_boundary(self.outline.source_offset(name.pos));
        start..self.text.floor_char_boundary(start + name.name.len())
    }

    fn name(&self, name: &ast::Ident) -> String {
        self.text[self.span(name)].to_owned()
    }

    fn string(&self, position: usize) -> Option<String> {
        let start = self.outline.source_offset(position);
        unquote(self.text.get(start..literal_end(self.text, start)?)?)
    }

    fn type_decl(&self, spec: &ast::TypeSpec, keyword: Option<usize>) -> TypeDecl {
        let parameters = spec.params.list.iter().flat_map(|parameter| &parameter.name);
        TypeDecl {
            name: self.name(&spec.name),
            name_span: self.span(&spec.name),
            is_alias: spec.alias,
            parameters: parameters.map(|name| self.name(name)).collect(),
            definition: self.type_expr(&spec.typ),
            start: self.outline.source_offset(keyword.unwrap_or(spec.name.pos)),
        }
    }

    fn type_expr(&self, expression: &Expression) -> TypeExpr {
        let boxed = |inner| Box::new(self.type_expr(inner));
        let named = |qualifier: Option<&ast::Ident>, name| {
            let qualifier = qualifier.map(|qualifier| self.name(qualifier));
            TypeExpr::Named(TypeName { qualifier, name: self.name(name), arguments: Vec::new() })
        };
        let instance = |generic, arguments: &[Expression]| match self.type_expr(generic) {
            TypeExpr::Named(name) => {
                let arguments = arguments.iter().map(|argument| self.type_expr(argument)).collect();
                TypeExpr::Named(TypeName { arguments, ..name })
            }
            _ => TypeExpr::Other,
        };
        match expression {
            Expression::Ident(name) => named(None, name),
            Expression::Selector(selector) => match &*selector.x {
                Expression::Ident(qualifier) => named(Some(qualifier), &selector.sel),
                _ => TypeExpr::Other,
            },
            Expression::Index(index) => match &*index.index {
                Expression::List(arguments) => instance(&index.left, arguments),
                argument => instance(&index.left, std::slice::from_ref(argument)),
            },
            Expression::IndexList(list) => instance(&list.left, &list.indices),
            Expression::Paren(inner) => self.type_expr(&inner.expr),
            Expression::TypePointer(pointer) => TypeExpr::Pointer(boxed(&pointer.typ)),
            Expression::Star(pointer) => TypeExpr::Pointer(boxed(&pointer.right)),
            Expression::Operation(unary) if unary.op == Operator::Star && unary.y.is_none() => {
                TypeExpr::Pointer(boxed(&unary.x))
            }
            Expression::TypeSlice(slice) => TypeExpr::Slice(boxed(&slice.typ)),
            Expression::TypeArray(array) => TypeExpr::Array(boxed(&array.typ)),
            Expression::TypeMap(map) => TypeExpr::Map(boxed(&map.key), boxed(&map.val)),
            Expression::TypeStruct(body) => {
                TypeExpr::Struct(body.fields.iter().flat_map(|field| self.fields(field)).collect())
            }
            Expression::TypeInterface(_) => TypeExpr::Interface,
            _ => TypeExpr::Other,
        }
    }

    /// `A, B int` is two fields that start at one place.
    fn fields(&self, field: &ast::Field) -> Vec<FieldDecl> {
        let tag = field.tag.as_ref().and_then(|tag| self.string(tag.pos));
        let json = tag.as_deref().and_then(JsonTag::find);
        let definition = self.type_expr(&field.typ);
        let Some(first) = field.name.first() else {
            let span = self.embedded_span(&field.typ);
            return vec![FieldDecl { name: None, definition, json, span }];
        };
        let copies = std::iter::repeat_n((definition, json), field.name.len());
        let declared = field.name.iter().zip(copies).map(|(name, (definition, json))| {
            let span = self.span(first).start..self.span(name).end;
            FieldDecl { name: Some(self.name(name)), definition, json, span }
        });
        declared.collect()
    }

    fn embedded_span(&self, expression: &Expression) -> Span {
        match expression {
            Expression::Ident(name) => self.span(name),
            Expression::Selector(name) => {
                self.embedded_span(&name.x).start..self.span(&name.sel).end
            }
            Expression::TypePointer(pointer) => {
                let name = self.embedded_span(&pointer.typ);
                self.outline.source_offset(pointer.pos).min(name.end)..name.end
            }
            Expression::Index(index) => self.embedded_span(&index.left),
            Expression::IndexList(list) => self.embedded_span(&list.left),
            _ => 0..0,
        }
    }

    fn constants(&self, specs: &[ast::ConstSpec], found: &mut Vec<Constant>) {
        // A line with no value repeats the type and value of the last one that has them.
        let mut last_with_values = None;
        for (iota, spec) in specs.iter().enumerate() {
            last_with_values = if spec.values.is_empty() { last_with_values } else { Some(spec) };
            let Some(last_with_values) = last_with_values else { continue };
            for (name, written) in spec.name.iter().zip(&last_with_values.values) {
                let (declared, value) = match written {
                    Expression::Call(call) if call.args.len() == 1 => {
                        (last_with_values.typ.as_ref().or(Some(&call.func)), &call.args[0])
                    }
                    _ => (last_with_values.typ.as_ref(), written),
                };
                found.push(Constant {
                    name: self.name(name),
                    name_span: self.span(name),
                    type_name: match declared {
                        Some(Expression::Ident(name)) => Some(self.name(name)),
                        _ => None,
                    },
                    value: self.constant_value(value, iota),
                    is_literal: matches!(written, Expression::BasicLit(_)),
                });
            }
        }
    }

    fn constant_value(&self, expression: &Expression, iota: usize) -> Option<Value> {
        match expression {
            Expression::BasicLit(literal) => match literal.kind {
                LitKind::String => self.string(literal.pos).map(Value::from),
                LitKind::Integer if literal.value == "0" || !literal.value.starts_with('0') => {
                    literal.value.parse::<i64>().ok().map(Value::from)
                }
                _ => None,
            },
            Expression::Ident(name) if name.name == "iota" => Some(iota.into()),
            _ => None,
        }
    }

    fn method(&self, function: &ast::FuncDecl, body: Span) -> Option<Method> {
        let receiver = self.type_expr(&function.recv.as_ref()?.list.first()?.typ);
        let is_on_pointer = matches!(receiver, TypeExpr::Pointer(_));
        let receiver = receiver.pointee_name()?.name.clone();
        Some(Method { receiver, is_on_pointer, name: self.name(&function.name), body })
    }
}
