//! Type inference, and the checks of literals that follow it.
//!
//! Upstream: cel-go's `cel/env.go` (`Check`).

mod checker;
mod literals;
mod releases;
mod types;
mod unify;

use smallvec::SmallVec;
pub use types::{NoObjects, ObjectId, ObjectTypes, Opaque, Type};

use crate::library::Overload;
use crate::{Ast, CelProgram, Environment, EvalError, ExprId, Issues, Sizes, cost, eval};

/// An expression in which every part has a type and every name a meaning.
#[derive(Clone, Debug)]
pub struct CheckedExpression {
    environment: Environment,
    ast: Ast,
    types: Vec<Type>,
    meanings: Vec<ExprMeaning>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum ExprMeaning {
    #[default]
    AsWritten,
    /// A name, perhaps a dotted one, of a variable.
    Variable(Box<str>),
    /// A name of a type.
    Type(&'static str),
    /// The overloads that fit the argument types; never empty.
    Overloads(SmallVec<[&'static Overload; 2]>),
}

pub(crate) fn check(
    environment: Environment,
    ast: Ast,
    variables: &[(&str, Type)],
    objects: &dyn ObjectTypes,
) -> Result<CheckedExpression, Issues> {
    let (types, meanings, issues) = checker::infer(environment, &ast, variables, objects);
    Issues::unless_any(ast.source(), issues)?;
    let checked = CheckedExpression { environment, ast, types, meanings };
    if environment != Environment::flux() {
        Issues::unless_any(checked.ast.source(), literals::issues(&checked, objects))?;
    }
    Ok(checked)
}

impl CheckedExpression {
    pub fn ast(&self) -> &Ast {
        &self.ast
    }

    pub fn result_type(&self) -> &Type {
        self.type_of(self.ast.root())
    }

    pub fn type_of(&self, id: ExprId) -> &Type {
        &self.types[id.index()]
    }

    /// Whether any variable of this name is read, including a loop variable.
    pub fn mentions(&self, variable: &str) -> bool {
        self.meanings
            .iter()
            .any(|meaning| matches!(meaning, ExprMeaning::Variable(name) if **name == *variable))
    }

    /// The worst case, as the environment's server estimates it. Sums saturate.
    pub fn max_cost(&self, sizes: &dyn Sizes) -> u64 {
        cost::estimate(self, sizes)
    }

    /// Fails if a literal pattern is invalid, or the conversion of a literal always fails.
    pub fn program(&self) -> Result<CelProgram, EvalError> {
        eval::plan(self.environment, &self.ast, Some(self))
    }

    pub(crate) fn environment(&self) -> Environment {
        self.environment
    }

    pub(crate) fn meaning(&self, id: ExprId) -> &ExprMeaning {
        &self.meanings[id.index()]
    }

    /// The overloads that a call may run, and the expressions that it hands them.
    pub(crate) fn resolved_call(
        &self,
        id: ExprId,
        call: &crate::Call,
    ) -> (&[&'static Overload], SmallVec<[ExprId; 4]>) {
        match self.meaning(id) {
            ExprMeaning::Overloads(overloads) if !overloads[0].is_method => {
                (overloads, call.args.clone())
            }
            ExprMeaning::Overloads(overloads) => (overloads, call.operands().collect()),
            _ => (&[], call.args.clone()),
        }
    }
}
