//! Composite literals, and the zero values of types.

use crdvet_gosource::syntax::{Element, Expr, ExprKind, TypeExpr};

use super::Frame;
use crate::guard::Guard;
use crate::libraries::{Cluster, Handle, LibraryType};
use crate::shape::Shape;
use crate::table::TypeId;
use crate::value::{Atom, Value};

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(super) fn zero(&mut self, shape: Shape, offset: usize) -> Value {
        match shape {
            Shape::Bool => Atom::Bool(false).into(),
            Shape::Text => Atom::Text(self.analysis.text("")).into(),
            Shape::Library(LibraryType::Untyped(form)) => {
                Atom::Untyped(self.origin(offset), form).into()
            }
            Shape::Library(LibraryType::Handle(Handle::Options)) => {
                Atom::Handle(Handle::Options, Cluster::Own).into()
            }
            Shape::Open | Shape::Library(LibraryType::Handle(_) | LibraryType::Other) => {
                Value::default()
            }
            _ => self.analysis.typed(Value::opaque(), shape),
        }
    }

    /// `outer` is the shape of the list that it is in, which holds where it has no type of its own.
    pub(super) fn composite(&mut self, literal: &'a Expr<'a>, outer: Shape) -> Value {
        let ExprKind::Composite { of_type, elements } = &literal.kind else {
            return self.value(literal);
        };
        let shape = of_type.as_ref().map_or(outer, |written| self.shape_of_expression(written));
        let is_list = match of_type.as_deref() {
            Some(written) => self.is_list_type(written),
            None => elements.iter().any(|element| is_untyped_literal(&element.value)),
        };
        match shape {
            Shape::Struct(id) if !is_list => self.struct_literal(id, elements),
            Shape::Library(library) if !is_list => self.library_literal(library, literal),
            _ => self.list(shape, elements),
        }
    }

    fn is_list_type(&self, written: &Expr<'_>) -> bool {
        let definition = match (&written.kind, self.member(written)) {
            (ExprKind::Type(written), _) => &**written,
            (_, Some(crate::index::Member::Type(id))) => {
                &self.analysis.index.declaration(id).1.definition
            }
            _ => return false,
        };
        matches!(definition, TypeExpr::Slice(_) | TypeExpr::Array(_) | TypeExpr::Map(..))
    }

    fn struct_literal(&mut self, owner: TypeId, elements: &'a [Element<'a>]) -> Value {
        for (position, element) in elements.iter().enumerate() {
            let value = self.value(&element.value);
            let mut fields = self.analysis.index.fields(owner);
            let field = match element.key.as_ref().and_then(Expr::name) {
                Some(name) => fields.find(|(_, field)| field.go_name() == name),
                None => fields.nth(position),
            };
            if let Some((field, _)) = field {
                self.write_field(field, value);
            }
        }
        Atom::Instance(owner).into()
    }

    fn list(&mut self, shape: Shape, elements: &'a [Element<'a>]) -> Value {
        let mut all = Value::default();
        if self.descend() {
            for element in elements {
                all.join(&self.composite(&element.value, shape));
            }
            self.analysis.depth -= 1;
        }
        match shape {
            Shape::Defined(id) => _ = all.add(Atom::Instance(id), Guard::ALWAYS),
            // Others may be added through a pointer.
            Shape::Struct(_) | Shape::Library(LibraryType::Object(_)) if all.is_empty() => {
                return self.analysis.typed(all, shape);
            }
            _ => {}
        }
        all
    }
}

fn is_untyped_literal(expression: &Expr<'_>) -> bool {
    matches!(expression.kind, ExprKind::Composite { of_type: None, .. })
}
