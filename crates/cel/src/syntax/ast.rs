//! The tree of a parsed expression.
//!
//! Upstream: cel-go's `common/ast/expr.go`.

use std::borrow::Cow;
use std::ops::{Index, Range};

use smallvec::SmallVec;

/// A parsed expression. Macros are expanded; [`Ast::written`] shows them as they were typed.
#[derive(Clone, Debug)]
pub struct Ast {
    pub(super) source: String,
    pub(super) nodes: Vec<AstNode>,
    pub(super) root: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub(super) u32);

#[derive(Clone, Debug)]
pub(super) struct AstNode {
    pub expr: Expr,
    pub written: Option<Box<MacroCall>>,
    pub place: SourceRange,
}

/// Byte offsets: the whole of an expression, and the token that an error points at.
#[derive(Clone, Copy, Debug)]
pub(super) struct SourceRange {
    pub start: u32,
    pub point: u32,
    pub end: u32,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Literal(Literal),
    Ident(Box<str>),
    Select {
        operand: ExprId,
        field: Box<str>,
    },
    /// `has(operand.field)`.
    Has {
        operand: ExprId,
        field: Box<str>,
    },
    /// A function, a method or an [`operator`].
    Call(Call),
    List(Vec<Element>),
    Map(Vec<LiteralEntry>),
    /// `Name{field: value}`.
    Message(Box<str>, Vec<Initializer>),
    Comprehension(Box<Comprehension>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Box<str>),
    Bytes(Box<[u8]>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: Cow<'static, str>,
    /// What stands before the dot; in `sets.contains(a, b)` that is the name `sets`.
    pub target: Option<ExprId>,
    pub args: SmallVec<[ExprId; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub value: ExprId,
    /// Written `?value`.
    pub optional: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct LiteralEntry {
    pub key: ExprId,
    pub value: ExprId,
    /// Written `?key: value`.
    pub optional: bool,
}

/// One field of a message.
#[derive(Clone, Debug)]
pub struct Initializer {
    pub field: Box<str>,
    /// The byte offset of its colon, which an error points at.
    pub offset: usize,
    /// Optional if it is written `?field: value`.
    pub element: Element,
}

/// The loop that a macro expands to.
#[derive(Clone, Debug)]
pub struct Comprehension {
    pub range: ExprId,
    pub variables: SmallVec<[Box<str>; 2]>,
    pub accumulator: Box<str>,
    pub init: ExprId,
    pub condition: ExprId,
    pub step: ExprId,
    pub result: ExprId,
}

/// `target.kind(variables, filter, body)`.
#[derive(Clone, Debug)]
pub struct MacroCall {
    pub kind: MacroKind,
    pub target: ExprId,
    /// One, or the index or key and then the value.
    pub variables: SmallVec<[Box<str>; 2]>,
    /// The extra predicate of `map` and the transforms. That of `filter` is its body.
    pub filter: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    /// `map` and `transformList`.
    Map,
    TransformMap,
    TransformMapEntry,
    OptMap,
    OptFlatMap,
    SortBy,
}

/// The names under which operators are called.
pub mod operator {
    pub const CONDITIONAL: &str = "_?_:_";
    pub const AND: &str = "_&&_";
    pub const OR: &str = "_||_";
    pub const NOT: &str = "!_";
    pub const NEGATE: &str = "-_";
    pub const EQUALS: &str = "_==_";
    pub const NOT_EQUALS: &str = "_!=_";
    pub const LESS: &str = "_<_";
    pub const LESS_EQUALS: &str = "_<=_";
    pub const GREATER: &str = "_>_";
    pub const GREATER_EQUALS: &str = "_>=_";
    pub const IN: &str = "@in";
    pub const ADD: &str = "_+_";
    pub const SUBTRACT: &str = "_-_";
    pub const MULTIPLY: &str = "_*_";
    pub const DIVIDE: &str = "_/_";
    pub const MODULO: &str = "_%_";
    pub const INDEX: &str = "_[_]";
    pub const OPTIONAL_INDEX: &str = "_[?_]";
    /// Its second argument is the field's name, as a string literal.
    pub const OPTIONAL_SELECT: &str = "_?._";
    pub const NOT_STRICTLY_FALSE: &str = "@not_strictly_false";
    pub const MAP_INSERT: &str = "cel.@mapInsert";
    pub const SORT_BY_KEYS: &str = "@sortByAssociatedKeys";
}

impl Ast {
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn root(&self) -> ExprId {
        self.root
    }

    /// The macro call that this expression is the expansion of.
    pub fn written(&self, id: ExprId) -> Option<&MacroCall> {
        self.nodes[id.index()].written.as_deref()
    }

    /// The byte at which cel-go reports an error in this expression: its operator, dot or bracket.
    pub fn offset(&self, id: ExprId) -> usize {
        self.nodes[id.index()].place.point as usize
    }

    pub fn span(&self, id: ExprId) -> Range<usize> {
        let place = self.nodes[id.index()].place;
        place.start as usize..place.end as usize
    }

    pub fn text(&self, id: ExprId) -> &str {
        &self.source[self.span(id)]
    }

    pub fn string_literal(&self, id: ExprId) -> Option<&str> {
        match &self[id] {
            Expr::Literal(Literal::String(text)) => Some(text),
            _ => None,
        }
    }

    /// The parts of an expression as it was typed, from left to right.
    pub fn written_children(&self, id: ExprId) -> SmallVec<[ExprId; 4]> {
        match self.written(id) {
            Some(call) => {
                [Some(call.target), call.filter, Some(call.body)].into_iter().flatten().collect()
            }
            None => self[id].children(),
        }
    }

    /// The name at the start of `a.b.c`.
    pub fn leading_name(&self, mut id: ExprId) -> Option<&str> {
        loop {
            match &self[id] {
                Expr::Ident(name) => return Some(name),
                Expr::Select { operand, .. } => id = *operand,
                _ => return None,
            }
        }
    }

    /// `a.b.c` as one name, less any leading dot.
    pub fn dotted_name(&self, id: ExprId) -> Option<String> {
        match &self[id] {
            Expr::Ident(name) => Some(name.trim_start_matches('.').to_owned()),
            Expr::Select { operand, field } => Some(self.dotted_name(*operand)? + "." + field),
            _ => None,
        }
    }

    /// The dotted function that a call such as `sets.contains(a, b)` may mean.
    pub fn dotted_function(&self, call: &Call) -> Option<String> {
        const NAMESPACES: [&str; 8] =
            ["base64", "format", "ip", "jsonpatch", "lists", "optional", "sets", "strings"];
        let Expr::Ident(name) = &self[call.target?] else { return None };
        let name = name.trim_start_matches('.');
        NAMESPACES.contains(&name).then(|| format!("{name}.{}", call.function))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ExprId> + use<> {
        (0..self.nodes.len() as u32).map(ExprId)
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }
}

impl Index<ExprId> for Ast {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.nodes[id.index()].expr
    }
}

impl ExprId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Expr {
    /// The parts of the expanded form.
    pub fn children(&self) -> SmallVec<[ExprId; 4]> {
        match self {
            Self::Literal(_) | Self::Ident(_) => SmallVec::new(),
            Self::Message(_, fields) => fields.iter().map(|field| field.element.value).collect(),
            Self::Select { operand, .. } | Self::Has { operand, .. } => {
                smallvec::smallvec![*operand]
            }
            Self::Call(call) => call.operands().collect(),
            Self::List(elements) => elements.iter().map(|element| element.value).collect(),
            Self::Map(entries) => {
                entries.iter().flat_map(|entry| [entry.key, entry.value]).collect()
            }
            Self::Comprehension(comprehension) => {
                let Comprehension { range, init, condition, step, result, .. } = **comprehension;
                smallvec::smallvec![range, init, condition, step, result]
            }
        }
    }
}

impl Call {
    /// The target, if any, and then the arguments.
    pub fn operands(&self) -> impl Iterator<Item = ExprId> {
        self.target.into_iter().chain(self.args.iter().copied())
    }
}
