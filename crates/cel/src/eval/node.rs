//! The parts of a program.
//!
//! Upstream: cel-go's `interpreter/interpretable.go` (`Interpretable`).

use crdvet_golang::regexp::Pattern;
use foldhash::HashSet;
use smallvec::SmallVec;

use crate::cost::Charge;
use crate::library::regex::PatternSearch;
use crate::library::{Message, Overload};
use crate::value::{Field, ScalarKey};
use crate::{EvalError, MacroKind, Value};

#[derive(Debug)]
pub(super) enum PlanNode {
    Constant(Value<'static>),
    /// An unchecked call of a function that does not exist, after these operands.
    Unknown(Vec<PlanNode>, EvalError),
    Path(Box<PlannedPath>),
    Not(Box<PlanNode>),
    /// `&&` if `decisive` is false, `||` if it is true.
    Logical {
        decisive: bool,
        terms: Vec<PlanNode>,
    },
    Equals {
        negated: bool,
        operands: Box<[PlanNode; 2]>,
    },
    /// `in` a literal list of scalars.
    Member(Box<PlanNode>, HashSet<ScalarKey<'static>>),
    /// `or`, or `orValue` if it `unwraps`. Unless it `is_strict`, a non-optional operand is returned as
    /// it is.
    Fallback {
        unwraps: bool,
        is_strict: bool,
        operands: Box<[PlanNode; 2]>,
    },
    Call(Box<PlannedCall>),
    List(Vec<PlannedElement>),
    Map(Vec<(PlanNode, PlannedElement)>),
    /// Each field with its name as a string.
    Message(Message, Vec<(Value<'static>, PlannedElement)>),
    Loop(Box<Loop>),
    /// Puts the first node's value in the slot for the second to read.
    Bind(usize, Box<[PlanNode; 2]>),
}

/// A value and the selections from it. cel-go charges for these as a whole.
#[derive(Debug)]
pub(super) struct PlannedPath {
    pub start: Start,
    pub steps: Vec<PathStep>,
    /// Unchecked, `a.b` and `a.b.c` may be variables themselves: their slots, one for each step.
    pub dotted: Vec<usize>,
    /// `has(...)`: the last step is only looked for.
    pub is_test: bool,
}

#[derive(Debug)]
pub(super) enum Start {
    /// With the variable's name.
    Slot(usize, Box<str>),
    Conditional([PlanNode; 3]),
    Computed(PlanNode),
}

#[derive(Debug)]
pub(super) struct PathStep {
    pub selector: StepSelector,
    pub is_optional: bool,
}

#[derive(Debug)]
pub(super) enum StepSelector {
    Field(Field),
    Index(PlanNode),
}

#[derive(Debug)]
pub(super) struct PlannedCall {
    pub callee: Callee,
    pub args: Vec<PlanNode>,
    pub charge: Charge,
}

#[derive(Debug)]
pub(super) enum Callee {
    Overloads(SmallVec<[&'static Overload; 2]>),
    Pattern(PatternSearch, Pattern),
}

#[derive(Debug)]
pub(super) struct PlannedElement {
    pub value: PlanNode,
    pub is_optional: bool,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub kind: MacroKind,
    pub range: PlanNode,
    /// Where the index or key goes, and where the item or value.
    pub key_slot: usize,
    pub value_slot: Option<usize>,
    pub filter: Option<PlanNode>,
    pub body: PlanNode,
}
