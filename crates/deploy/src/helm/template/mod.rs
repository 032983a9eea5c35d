//! The syntax of Go's templates (text/template/parse).

mod blocks;
mod lexer;
mod pipelines;

use std::ops::Range;
use std::rc::Rc;

pub(super) use blocks::parse;

use super::functions::Function;

/// Real templates nest a few deep. The parser and the executor recurse.
const MAX_NESTING: usize = 64;

pub(super) struct Template {
    pub body: List,
    /// Those of `define` and `block`.
    pub definitions: Vec<(String, Rc<List>)>,
}

#[derive(Default)]
pub(super) struct List {
    pub nodes: Vec<Node>,
    /// Its text, or that of a block in it, has the line `kind: CustomResourceDefinition`.
    pub has_crd: bool,
}

pub(super) enum Node {
    Text(Range<usize>),
    Action(Pipeline),
    /// `if` or `with`, each `else if` or `else with`, and the last `else`.
    Choice(Vec<Branch>, List),
    Range(Branch, List),
    Call {
        name: String,
        argument: Option<Pipeline>,
        span: Range<usize>,
    },
    Break,
    Continue,
}

pub(super) struct Branch {
    pub pipeline: Pipeline,
    /// It is a `with`.
    pub sets_dot: bool,
    pub body: List,
}

pub(super) struct Pipeline {
    pub variables: Vec<String>,
    /// It has `=`, and not `:=`.
    pub assigns: bool,
    pub commands: Vec<Vec<Operand>>,
    /// That of the whole action.
    pub span: Range<usize>,
}

/// A term, and the fields after it.
pub(super) struct Operand {
    pub term: Term,
    pub fields: Vec<String>,
}

pub(super) enum Term {
    Dot,
    Nil,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Quoted(String),
    /// The text between backquotes.
    Raw(Range<usize>),
    Variable(String),
    Function(Function),
    Parenthesized(Pipeline),
}

#[derive(Debug)]
pub(super) struct SyntaxError {
    pub span: Range<usize>,
    pub message: String,
    /// The template may be sound, but is beyond what crdvet reads.
    pub is_limit: bool,
}

impl SyntaxError {
    fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), is_limit: false }
    }

    fn too_deep(span: Range<usize>) -> Self {
        Self {
            is_limit: true,
            ..Self::new(span, format!("it nests deeper than {MAX_NESTING} levels"))
        }
    }
}

/// The offsets of the lines that say `kind: CustomResourceDefinition`, and are no item of a list.
pub(super) fn crd_kind_lines(text: &str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), "CustomResourceDefinition").filter_map(|at| {
        let key = text[..at].trim_end_matches(['"', '\'', ' ']).strip_suffix("kind:")?;
        let before = key.trim_end_matches(' ');
        (before.is_empty() || before.ends_with('\n')).then_some(key.len())
    })
}
