//! A second, faster way to run the rules that CRDs mostly have: logic, comparisons and loops over fields of
//! `self` that are objects, lists, strings, integers and bools.
//!
//! It reads the JSON directly, with all types resolved beforehand, and builds no [`crate::Value`]. It
//! returns the machine's result and cost, or gives up on any error and near any limit. A rule that
//! fails is always run again by the machine.

mod plan;
mod run;

use std::cmp::Ordering;
use std::sync::Arc;

use crdvet_golang::regexp::Pattern;

pub use run::ShortcutResult;

use crate::Shape;
use crate::cost::Charge;

/// A [`crate::CelProgram`] that gives a bool, fitted to the shape of its one variable.
#[derive(Debug)]
pub struct Shortcut {
    root: BoolTerm,
    slot: usize,
}

/// Slots for `self` and for loop variables.
const MOST_SLOTS: usize = 16;

#[derive(Debug)]
enum BoolTerm {
    Constant(bool),
    Read(Route),
    /// The object, its field, and what the field must be if it is set.
    Has(Route, Box<str>, Arc<Shape>),
    Not(Box<BoolTerm>),
    Logical {
        decisive: bool,
        terms: Vec<BoolTerm>,
    },
    Choice(Box<Choice<BoolTerm>>),
    SameBools {
        negated: bool,
        operands: Box<[BoolTerm; 2]>,
    },
    SameTexts {
        negated: bool,
        operands: Box<[TextTerm; 2]>,
    },
    Order(fn(Ordering) -> bool, Box<[IntTerm; 2]>),
    Member(TextTerm, Vec<Box<str>>),
    Search(Box<TextSearch>),
    /// `all` if `decisive` is false, `exists` if it is true.
    Quantify {
        decisive: bool,
        over: Box<Sweep>,
    },
    ExistsOne(Box<Sweep>),
}

#[derive(Debug)]
enum IntTerm {
    Constant(i64),
    Read(Route),
    ListSize(Route),
    TextSize(TextTerm),
    /// `filter(...).size()`.
    Count(Box<Sweep>),
    Sum(Box<[IntTerm; 2]>),
    Choice(Box<Choice<IntTerm>>),
}

#[derive(Debug)]
enum TextTerm {
    Constant(Box<str>),
    Read(Route),
}

/// From a variable to a part of it.
#[derive(Debug)]
struct Route {
    slot: usize,
    hops: Vec<Hop>,
    cost: u64,
}

#[derive(Debug)]
enum Hop {
    Field(Box<str>),
    Item(usize),
}

#[derive(Debug)]
struct Choice<T> {
    condition: BoolTerm,
    then: T,
    otherwise: T,
}

/// A test of each item of a list.
#[derive(Debug)]
struct Sweep {
    list: Route,
    slot: usize,
    test: BoolTerm,
}

/// A search of a text for a constant.
#[derive(Debug)]
struct TextSearch {
    text: TextTerm,
    wanted: Box<str>,
    /// In characters.
    wanted_size: u64,
    how: SearchKind,
    charge: Charge,
}

#[derive(Debug)]
enum SearchKind {
    Prefix,
    Suffix,
    Part,
    Pattern(Pattern),
}
