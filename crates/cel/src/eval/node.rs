//! The parts of a program.
//!
//! Upstream: cel-go's `interpreter/interpretable.go` (`Interpretable`).

use crdvet_golang::regexp::Pattern;
use foldhash::HashSet;
use smallvec::SmallVec;

use crate::cost::Charge;
use crate::library::regex::Search;
use crate::library::{Message, Overload};
use crate::value::{Field, Key};
use crate::{EvalError, MacroKind, Value};

#[derive(Debug)]
pub(super) enum Node {
    Constant(Value<'static>),
    /// An unchecked call of a function that does not exist, after these operands.
    Unknown(Vec<Node>, EvalError),
    Path(Box<Path>),
    Not(Box<Node>),
    /// `&&` if `decisive` is false, `||` if it is true.
    Logical {
        decisive: bool,
        terms: Vec<Node>,
    },
    Equals {
        negated: bool,
        operands: Box<[Node; 2]>,
    },
    /// `in` a literal list of scalars.
    Member(Box<Node>, HashSet<Key<'static>>),
    /// `or`, or `orValue` if it `unwraps`. Unless it `is_strict`, it passes on what is no optional.
    Fallback {
        unwraps: bool,
        is_strict: bool,
        operands: Box<[Node; 2]>,
    },
    Call(Box<Call>),
    List(Vec<Element>),
    Map(Vec<(Node, Element)>),
    /// Each field with its name as a string.
    Message(Message, Vec<(Value<'static>, Element)>),
    Loop(Box<Loop>),
    /// Puts the first node's value in the slot for the second to read.
    Bind(usize, Box<[Node; 2]>),
}

/// A value and the selections from it. cel-go charges for these as a whole.
#[derive(Debug)]
pub(super) struct Path {
    pub start: Start,
    pub steps: Vec<Step>,
    /// Unchecked, `a.b` and `a.b.c` may be variables themselves: their slots, one for each step.
    pub dotted: Vec<usize>,
    /// `has(...)`: the last step is only looked for.
    pub is_test: bool,
}

#[derive(Debug)]
pub(super) enum Start {
    /// With the variable's name.
    Slot(usize, Box<str>),
    Conditional([Node; 3]),
    Computed(Node),
}

#[derive(Debug)]
pub(super) struct Step {
    pub selector: Selector,
    pub is_optional: bool,
}

#[derive(Debug)]
pub(super) enum Selector {
    Field(Field),
    Index(Node),
}

#[derive(Debug)]
pub(super) struct Call {
    pub callee: Callee,
    pub args: Vec<Node>,
    pub charge: Charge,
}

#[derive(Debug)]
pub(super) enum Callee {
    Overloads(SmallVec<[&'static Overload; 2]>),
    Pattern(Search, Pattern),
}

#[derive(Debug)]
pub(super) struct Element {
    pub value: Node,
    pub is_optional: bool,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub kind: MacroKind,
    pub range: Node,
    /// Where the index or key goes, and where the item or value.
    pub key_slot: usize,
    pub value_slot: Option<usize>,
    pub filter: Option<Node>,
    pub body: Node,
}
