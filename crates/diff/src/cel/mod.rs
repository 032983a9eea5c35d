//! What can be shown about CEL rules from their text alone. Failing to show something proves nothing.

mod guarantees;
mod implication;

use crdvet_cel::{Ast, Environment, Expr, ExprId, RuleAge, operator};
use crdvet_schema::Release;

pub(crate) use guarantees::{Guarantees, Inequality};

/// A parsed rule.
pub(crate) struct RuleAst(Ast);

impl RuleAst {
    pub fn parse(text: &str) -> Option<Self> {
        let environment = Environment::kubernetes(Release::NEWEST.minor().into(), RuleAge::Stored);
        environment.parse(text).ok().map(Self)
    }

    fn root(&self) -> Term<'_> {
        Term { ast: &self.0, id: self.0.root() }
    }

    fn uses_old_self(&self) -> bool {
        self.root().mentions("oldSelf")
    }
}

/// Whether a rule compares a value with its old self.
pub(crate) fn is_transition_rule(text: &str) -> bool {
    text.contains("oldSelf") && RuleAst::parse(text).is_some_and(|rule| rule.uses_old_self())
}

/// A part of a rule.
#[derive(Clone, Copy)]
struct Term<'r> {
    ast: &'r Ast,
    id: ExprId,
}

impl<'r> Term<'r> {
    fn expr(self) -> &'r Expr {
        &self.ast[self.id]
    }

    fn at(self, id: ExprId) -> Self {
        Self { id, ..self }
    }

    fn children(self) -> Vec<Self> {
        self.ast.written_children(self.id).into_iter().map(|id| self.at(id)).collect()
    }

    fn mentions(self, variable: &str) -> bool {
        matches!(self.expr(), Expr::Ident(name) if **name == *variable)
            || self.children().into_iter().any(|child| child.mentions(variable))
    }

    /// The operands, a method's target first, if this calls the function or operator.
    fn call<const N: usize>(self, function: &str) -> Option<[Self; N]> {
        let Expr::Call(call) = self.expr() else { return None };
        let operands =
            (call.function == function).then(|| call.operands().map(|id| self.at(id)))?;
        operands.collect::<Vec<_>>().try_into().ok()
    }

    /// The terms of a chain of `&&` or of `||`; otherwise just this one.
    fn joined_by(self, function: &str) -> Vec<Self> {
        match self.call::<2>(function) {
            Some(sides) => sides.into_iter().flat_map(|side| side.joined_by(function)).collect(),
            None => vec![self],
        }
    }

    /// The variable and the fields of `a.b.c`.
    fn selection(self) -> Option<Vec<&'r str>> {
        match self.expr() {
            Expr::Ident(name) => Some(vec![name]),
            Expr::Select { operand, field } => self.at(*operand).selection_of(field),
            _ => None,
        }
    }

    fn selection_of(self, field: &'r str) -> Option<Vec<&'r str>> {
        let mut path = self.selection()?;
        path.push(field);
        Some(path)
    }

    /// What `has(a.b.c)` tests.
    fn presence(self) -> Option<Vec<&'r str>> {
        let Expr::Has { operand, field } = self.expr() else { return None };
        self.at(*operand).selection_of(field)
    }

    /// What `!has(a.b.c)` tests.
    fn absence(self) -> Option<Vec<&'r str>> {
        self.call::<1>(operator::NOT)?[0].presence()
    }
}
