//! What the readers of committed files share.

use std::collections::BTreeSet;

use crdvet_gosource::syntax::{
    Block, Expr, ExprKind, Function, GoFile, Node, Operator, Span, TypeExpr,
};

use super::types::GoType;

/// A generated file, and the package that it is in.
#[derive(Clone, Copy)]
pub(super) struct Written<'w> {
    pub file: &'w GoFile,
    pub import_path: &'w str,
}

impl<'w> Written<'w> {
    /// The package of a name that has this qualifier.
    pub fn package_of(self, qualifier: Option<&'w str>) -> &'w str {
        qualifier.map_or(self.import_path, |name| self.file.imported_as(name).unwrap_or(name))
    }

    /// Its names are not resolved, so it is only good for comparing.
    pub fn type_of(self, written: &'w TypeExpr) -> GoType {
        let inner = |inner| self.type_of(inner).into();
        match written {
            TypeExpr::Named(name) => self.named(name.qualifier.as_deref(), &name.name),
            TypeExpr::Pointer(pointee) => GoType::Pointer(inner(pointee)),
            TypeExpr::Slice(item) => GoType::Slice(inner(item)),
            TypeExpr::Array(item) => GoType::Array(inner(item)),
            TypeExpr::Map(key, value) => GoType::Map(inner(key), inner(value)),
            TypeExpr::Struct(_) => GoType::Struct(None),
            TypeExpr::Interface | TypeExpr::Other => GoType::Other,
        }
    }

    pub fn type_in_code(self, expression: &'w Expr<'w>) -> Option<GoType> {
        match &expression.kind {
            ExprKind::Type(written) => Some(self.type_of(written)),
            ExprKind::Index { operand, .. } => self.type_in_code(operand),
            ExprKind::Unary { operator: Operator::Star, operand } => {
                Some(GoType::Pointer(self.type_in_code(operand)?.into()))
            }
            _ => expression.qualified_name().map(|(qualifier, name)| self.named(qualifier, name)),
        }
    }

    fn named(self, qualifier: Option<&'w str>, name: &str) -> GoType {
        (GoType::predeclared(name).filter(|_| qualifier.is_none()))
            .unwrap_or_else(|| GoType::without_source(self.package_of(qualifier), name))
    }

    /// What a parameter points at.
    pub fn parameter(self, function: &'w Function, index: usize) -> Option<GoType> {
        match &function.signature.parameters.get(index)?.definition {
            TypeExpr::Pointer(pointee) => Some(self.type_of(pointee)),
            _ => None,
        }
    }

    /// The functions of other packages that it names and that start so, each after its package.
    pub fn imported_functions(self, prefix: &str) -> BTreeSet<(&'w str, &'w str)> {
        let text = &self.file.text;
        let is_outside_name = |c: char| !c.is_alphanumeric() && c != '_';
        let selector = format!(".{prefix}");
        let dots = memchr::memmem::find_iter(text.as_bytes(), &selector);
        let functions = dots.filter_map(|dot| {
            let qualifier = text[..dot].rsplit(is_outside_name).next()?;
            let name = text[dot + 1..].split(is_outside_name).next()?;
            Some((self.file.imported_as(qualifier)?, name))
        });
        functions.collect()
    }
}

/// The function of this name that is no method.
pub(super) fn function<'f>(file: &'f GoFile, name: &str) -> Option<&'f Function> {
    file.functions.iter().find(|function| function.name == name && function.receiver.is_none())
}

/// From `func` to the end of its name.
pub(super) fn heading(function: &Function) -> Span {
    function.span.start..function.name_span.end
}

/// Each call in a block, as its function and its arguments, in the order of the source.
pub(super) fn calls<'b, 't>(block: &'b Block<'t>) -> Vec<(&'b Expr<'t>, &'b [Expr<'t>])> {
    let mut calls = Vec::new();
    block.walk(&mut |node| {
        if let Node::Expr(expression) = node {
            calls.extend(expression.call());
        }
    });
    calls
}

/// `x` of `&x`, of `*x` and of `x`.
pub(super) fn without_indirection<'e, 't>(expression: &'e Expr<'t>) -> &'e Expr<'t> {
    match &expression.kind {
        ExprKind::Unary { operator: Operator::Ampersand | Operator::Star, operand } => operand,
        _ => expression,
    }
}

/// The two sides of a comparison with this operator.
pub(super) fn sides<'e, 't>(
    condition: &'e Expr<'t>,
    wanted: Operator,
) -> Option<(&'e Expr<'t>, &'e Expr<'t>)> {
    match &condition.kind {
        ExprKind::Binary { operator, operands } if *operator == wanted => match &operands[..] {
            [left, right] => Some((left, right)),
            _ => None,
        },
        _ => None,
    }
}
