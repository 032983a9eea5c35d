//! The Common Expression Language as Kubernetes and Flux run it. Internal to crdvet: no API is promised.
//!
//! An [`Environment`] parses text to an [`Ast`] and checks that to a [`CheckedExpression`], which has an
//! estimated cost. Either becomes a [`CelProgram`], which evaluates over [`Value`]s that borrow plain JSON.
//! The crate knows no schema: callers describe theirs through [`ObjectTypes`], [`Sizes`] and [`Shape`].

mod check;
mod cost;
mod environment;
mod escape;
mod eval;
mod issues;
mod library;
mod syntax;
mod value;

pub use check::{CheckedExpression, NoObjects, ObjectId, ObjectTypes, Opaque, Type};
pub use cost::{CostStep, Sizes};
pub use environment::{Environment, RuleAge};
pub use escape::{escape, is_reserved, unescape};
pub use eval::{CelProgram, Evaluation, Shortcut, ShortcutResult};
pub use issues::{Issue, IssueKind, Issues};
pub use library::{AccessCheck, Authorizer};
pub use syntax::ast::{
    Ast, Call, Comprehension, Element, Expr, ExprId, Initializer, Literal, LiteralEntry, MacroCall,
    MacroKind, operator,
};
pub use value::{
    EvalError, EvalResult, List, ListKind, ListShape, Map, Shape, ShapeKind, Text, Value, same_text,
};
