//! One entry of `healthCheckExprs` as its rules see it, and the wording that they share.

use std::ops::Range;

use crdvet_cel::{Ast, ExprId};
use crdvet_document::Node;
use crdvet_health::{CheckList, Expression, HealthCheck, Stage};
use crdvet_schema::{Crd, Version};
use serde_json::Value;

use crate::probe::{FieldSlots, FieldUsage, Goal, search};
use crate::{Draft, Findings};

/// The expressions of one entry, read against its CRD where that is at hand.
pub(crate) struct ParsedEntry<'a> {
    pub(super) entry: HealthCheck<'a>,
    /// An earlier entry of its list has the same group and kind.
    pub(super) is_repeat: bool,
    pub(super) kind: KindMatch<'a>,
    pub(super) version: Option<Version<'a>>,
    pub(super) slots: FieldSlots<'a>,
    /// What each expression that Flux can run looks at.
    pub(super) usages: Vec<(Stage, FieldUsage)>,
    /// The other expressions.
    pub(super) unusable: Vec<(Stage, Unusable)>,
}

/// What the CRDs at hand say of an entry's `apiVersion` and kind.
#[derive(Clone, Copy)]
pub(super) enum KindMatch<'a> {
    Served,
    /// The kind's CRD does not serve the version.
    OtherVersion(&'a Crd<'a>),
    /// The group has CRDs, and none of this kind. `meant` is one that it is a slip for.
    NotInGroup {
        meant: Option<&'a str>,
    },
    /// The group has no CRD, or the entry is for all its kinds.
    Unknown,
}

/// Why an expression cannot be run. An offset is a byte of its text.
pub(super) enum Unusable {
    Uncompiled {
        offset: usize,
        message: String,
        misuses_has: bool,
    },
    UnknownFunction {
        offset: usize,
        name: String,
        /// As for a call with no operands, Flux cannot even compile it.
        stalls: bool,
    },
    /// Flux's `postBuild`, or a chart that passes its values through `tpl`, has yet to fill it in.
    Templated,
}

impl ParsedEntry<'_> {
    /// `None` if there is none, or it is too long to be run on many samples.
    pub(super) fn expression(&self, stage: Stage) -> Option<Expression> {
        const LONGEST: usize = 4_000;
        Some(self.entry.text(stage))
            .filter(|text| text.len() <= LONGEST)
            .and_then(Expression::compile)
    }

    /// Searches for a sample object that `is_wanted` accepts.
    pub(super) fn find(&self, mut goal: Goal, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        [1, 2].into_iter().find_map(|most_items| {
            goal.most_items = most_items;
            search(|choices| {
                Some(self.slots.sample(&goal, choices))
                    .filter(|sample| !repeats_a_condition(sample) && is_wanted(sample))
            })
        })
    }
}

fn repeats_a_condition(sample: &Value) -> bool {
    let conditions = &sample["status"]["conditions"];
    !conditions[0]["type"].is_null() && conditions[0]["type"] == conditions[1]["type"]
}

/// What an expression gives on a sample, or Flux's error.
pub(super) fn run(expression: &Expression, sample: &Value) -> Result<bool, String> {
    expression.holds_within(sample, 10_000)
}

pub(super) const STALLS: &str = "Flux stalls at once with the reason InvalidCELExpression";

/// What goes wrong if this stage's expression never holds, or breaks.
pub(super) fn consequence(stage: Stage) -> &'static str {
    match stage {
        Stage::Current => "Flux can wait for a healthy object until its timeout",
        Stage::Failed => "Flux can miss a failure, or wait until its timeout",
        Stage::InProgress => "Flux can judge the object too early, or wait until its timeout",
    }
}

/// A finding on one of an entry's keys, or else on the entry.
pub(super) fn add<'f>(
    findings: &'f mut Findings<'_>,
    entry: HealthCheck<'_>,
    key: &str,
    headline: String,
) -> Draft<'f> {
    findings.add(node(entry, key), headline).field(field(entry, key))
}

/// A finding on a part of an expression.
pub(super) fn add_within<'f>(
    findings: &'f mut Findings<'_>,
    (entry, stage): (HealthCheck<'_>, Stage),
    part: Range<usize>,
    headline: String,
) -> Draft<'f> {
    findings
        .add_within(node(entry, stage.as_str()), part, headline)
        .field(field(entry, stage.as_str()))
}

/// An expression and all its parts as they were typed, each with how many loops enclose it.
pub(super) fn parts(ast: &Ast) -> impl Iterator<Item = (ExprId, usize)> {
    let mut pending = vec![(ast.root(), 0)];
    std::iter::from_fn(move || {
        let (id, depth) = pending.pop()?;
        let is_inside = |child| ast.written(id).is_some_and(|call| call.target != child);
        let children = ast.written_children(id).into_iter().rev();
        pending.extend(children.map(|child| (child, depth + usize::from(is_inside(child)))));
        Some((id, depth))
    })
}

fn node<'t>(entry: HealthCheck<'t>, key: &str) -> Node<'t> {
    entry.0.get(key).unwrap_or(entry.0)
}

/// Names the entry by its kind, which outlasts its position.
fn field(entry: HealthCheck<'_>, key: &str) -> String {
    let name = if entry.kind().is_empty() { entry.group() } else { entry.kind() };
    format!("{}[{name}].{key}", CheckList::KEY)
}
