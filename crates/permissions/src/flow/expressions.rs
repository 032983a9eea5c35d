//! Expressions, other than calls and composite literals.

use crdvet_gosource::syntax::{Expr, ExprKind, LiteralKind, Operator, unquote};

use super::Frame;
use crate::guard::Guard;
use crate::index::{Imported, Member};
use crate::libraries::Handle;
use crate::shape::{Selected, Shape};
use crate::value::{Atom, Value};

/// Deeper code is not read, so that the stack is bounded.
const DEEPEST: usize = 160;
/// A longer string is a message, and names no flag and no kind.
const LONGEST_NAME: usize = 80;
/// How many values in a row may promote a field or a method from another.
pub(super) const MOST_PROMOTIONS: usize = 3;

impl<'a, 'p: 'a> Frame<'a, 'p> {
    /// The caller takes one from the depth again, if this says yes.
    pub(super) fn descend(&mut self) -> bool {
        let may_descend = self.analysis.depth < DEEPEST;
        self.analysis.depth += usize::from(may_descend);
        self.analysis.is_cut_short |= !may_descend;
        may_descend
    }

    /// The right side of an assignment to `count` targets.
    pub(super) fn values(&mut self, expressions: &'a [Expr<'a>], count: usize) -> Vec<Value> {
        let mut values = match expressions {
            [only] if count > 1 && only.call().is_some() => self.results(only),
            _ => expressions.iter().map(|expression| self.value(expression)).collect(),
        };
        values.resize_with(count.max(values.len()), Value::opaque);
        values
    }

    pub(crate) fn value(&mut self, expression: &'a Expr<'a>) -> Value {
        if !self.descend() {
            return Value::opaque();
        }
        let value = match &expression.kind {
            ExprKind::Name(name) => self.name(name),
            ExprKind::Literal(LiteralKind::String, literal) => self.string(literal),
            ExprKind::Literal(..) | ExprKind::Type(_) => Value::opaque(),
            ExprKind::Composite { .. } => self.composite(expression, Shape::Open),
            ExprKind::Function { signature, body } => {
                self.closure(expression.span.start, signature, body)
            }
            ExprKind::Selector { operand, name } => self.selector(expression, operand, name),
            ExprKind::Index { operand, .. } | ExprKind::Slice { operand, .. } => {
                self.element(operand)
            }
            ExprKind::Assertion { operand, asserted } => {
                let value = self.value(operand);
                let asserted = asserted.as_ref();
                let shape = asserted.map_or(Shape::Open, |it| self.analysis.shape(self.file, it));
                self.narrowed(&value, shape)
            }
            ExprKind::Call { .. } => {
                self.results(expression).into_iter().next().unwrap_or_else(Value::opaque)
            }
            ExprKind::Unary { operator, operand } => self.unary(*operator, operand),
            ExprKind::Binary { operator, operands } => self.binary(*operator, operands),
        };
        self.analysis.depth -= 1;
        value
    }

    fn name(&mut self, name: &str) -> Value {
        match name {
            _ if let Some(local) = self.local(name) => self.read_local(local),
            "nil" => Value::default(),
            "true" | "false" => Atom::Bool(name == "true").into(),
            _ => self.value_of_member(self.analysis.index.member(self.file, name)),
        }
    }

    fn string(&mut self, literal: &str) -> Value {
        let text = Some(literal).filter(|it| it.len() <= LONGEST_NAME).and_then(unquote);
        text.map_or_else(Value::opaque, |text| Atom::Text(self.analysis.text(&text)).into())
    }

    fn element(&mut self, container: &'a Expr<'a>) -> Value {
        let mut value = self.value(container);
        self.inspect(&value);
        // A map of booleans is a set, and may lack the key.
        if value.atoms().any(|atom| matches!(atom, Atom::Bool(_) | Atom::Text(_))) {
            value.add(Atom::Opaque, Guard::ALWAYS);
        }
        value
    }

    fn unary(&mut self, operator: Operator, operand: &'a Expr<'a>) -> Value {
        let value = self.value(operand);
        match operator {
            Operator::Not => self.truth(&value).negated().into(),
            Operator::Ampersand => {
                // Whoever gets the address of a switch may set it.
                let is_local = operand.name().is_some_and(|name| self.local(name).is_some());
                let unset = if is_local { Atom::Bool(false) } else { Atom::Unwritten };
                if value == unset.into() {
                    self.assign(operand, Atom::UnknownSetting.into());
                }
                value
            }
            Operator::Star | Operator::Arrow => value,
            _ => Value::opaque(),
        }
    }

    /// The package that an expression names, unless a variable hides it.
    pub(super) fn import(&self, qualifier: &Expr<'_>) -> Option<Imported<'p>> {
        let name = qualifier.name()?;
        self.analysis.index.import(self.file, name).filter(|_| self.local(name).is_none())
    }

    /// The declaration of the project that `name` or `package.name` stands for.
    pub(super) fn member(&self, expression: &Expr<'_>) -> Option<Member<'p>> {
        match &expression.kind {
            ExprKind::Name(name) if self.local(name).is_none() => {
                self.analysis.index.member(self.file, name)
            }
            ExprKind::Selector { operand, name } => match self.import(operand)? {
                Imported::Project(package) => self.analysis.index.member_of(package, name),
                Imported::Library(_) => None,
            },
            _ => None,
        }
    }

    fn value_of_member(&mut self, member: Option<Member<'p>>) -> Value {
        match member {
            Some(Member::Function(id)) => Atom::Function(id).into(),
            Some(Member::Variable(id, position)) => self.read_variable(id, position),
            Some(Member::Constant(constant)) => {
                let text = constant.value.as_ref().and_then(|value| value.as_str());
                text.map_or_else(Value::opaque, |text| Atom::Text(self.analysis.text(text)).into())
            }
            Some(Member::Type(_)) | None => Value::opaque(),
        }
    }

    fn selector(&mut self, whole: &Expr<'_>, operand: &'a Expr<'a>, name: &str) -> Value {
        match self.import(operand) {
            Some(Imported::Project(package)) => {
                self.value_of_member(self.analysis.index.member_of(package, name))
            }
            Some(Imported::Library(path)) => self.library_value(path, name, whole.span.clone()),
            None => {
                let owner = self.value(operand);
                self.field_of(&owner, name, MOST_PROMOTIONS)
            }
        }
    }

    fn field_of(&mut self, owner: &Value, name: &str, promotions: usize) -> Value {
        let mut all = Value::default();
        for (atom, guard) in owner.entries() {
            let value = match atom {
                Atom::Instance(id) => match self.analysis.select(id, name) {
                    Selected::Field(field) => self.read_field(field),
                    Selected::Method(method) => {
                        self.analysis.guards.guarded(Atom::Function(method).into(), guard)
                    }
                    Selected::Promoted(_) if promotions == 0 => Value::opaque(),
                    Selected::Promoted(fields) => {
                        let embedded = self.read_fields(&fields);
                        self.field_of(&embedded, name, promotions - 1)
                    }
                },
                Atom::Object(_) | Atom::Untyped(..) if name == "Items" => atom.into(),
                Atom::UnknownSetting if owner.atoms().count() == 1 => atom.into(),
                Atom::UnknownSetting => continue,
                Atom::Group(group) if name == "Group" => Atom::Text(group).into(),
                Atom::Handle(Handle::Options, _) if is_group_of_options(name) => atom.into(),
                _ => Value::opaque(),
            };
            all.join(&value);
        }
        if owner.is_empty() { Value::opaque() } else { all }
    }

    pub(crate) fn read_fields(&mut self, fields: &[crate::value::FieldId]) -> Value {
        let mut all = Value::default();
        for field in fields {
            all.join(&self.read_field(*field));
        }
        all
    }

    /// For a type in the place of an expression.
    pub(super) fn shape_of_expression(&mut self, written: &Expr<'_>) -> Shape {
        match &written.kind {
            ExprKind::Type(written) => self.analysis.shape(self.file, written),
            ExprKind::Unary { operand, .. } | ExprKind::Index { operand, .. } => {
                self.shape_of_expression(operand)
            }
            _ => written.qualified_name().map_or(Shape::Open, |(qualifier, name)| {
                self.analysis.shape_of_name(self.file, qualifier, name)
            }),
        }
    }

    /// A new value of a type, which may be a type parameter.
    pub(super) fn new_value(&mut self, written: &Expr<'_>) -> Value {
        let bare = match &written.kind {
            ExprKind::Unary { operand, .. } => operand,
            _ => written,
        };
        if let Some(parameter) = bare.name().and_then(|name| self.local(name)) {
            return self.locals[parameter].value.clone();
        }
        let shape = self.shape_of_expression(written);
        self.zero(shape, written.span.start).or_opaque()
    }
}

fn is_group_of_options(field: &str) -> bool {
    matches!(field, "Cache" | "Client" | "Metrics")
}
