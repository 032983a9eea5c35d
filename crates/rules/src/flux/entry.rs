//! Parses each entry once, finds its CRD, and hands both to the rules.

use crdvet_cel::{Ast, ExprId};
use crdvet_document::Node;
use crdvet_health::{CheckList, Entry, Expression, Stage};
use crdvet_schema::{Manifest, Version};
use foldhash::HashMap;
use serde_json::Value;

use super::{
    health_expr_comparison, health_expr_field, health_expr_function, health_expr_invalid,
    health_expr_kind, health_expr_masked, health_expr_no_match, health_expr_result,
};
use crate::probe::{FieldSlots, Goal, Usage, Variables, search};
use crate::{Crds, Draft, Findings};

pub(super) fn check(findings: &mut Findings<'_>, object: Manifest<'_>, crds: &dyn Crds) {
    let mut groups = HashMap::default();
    for list in CheckList::all_in(object.node()) {
        health_expr_invalid::check_list(findings, list);
        for entry in list.entries() {
            let group = groups.entry(entry.group()).or_insert_with(|| crds.in_group(entry.group()));
            let versions = health_expr_kind::versions(findings, entry, group);
            let mut parsed = health_expr_invalid::parse(findings, entry);
            let written =
                Stage::ALL.into_iter().filter(|&stage| !entry.text(stage).is_empty()).count();
            parsed.retain(|(stage, ast)| health_expr_function::check(findings, entry, *stage, ast));

            // Of several releases of one CRD, the expressions need to suit only one.
            let usages =
                versions.into_iter().map(|version| Checks::read(entry, &parsed, Some(version)));
            let best = usages.min_by_key(|checks| checks.slots.undeclared_count());
            let checks = best.unwrap_or_else(|| Checks::read(entry, &parsed, None));
            let faults = health_expr_field::check(findings, &checks)
                + health_expr_comparison::check(findings, &checks)
                + health_expr_result::check(findings, &checks);
            if faults == 0 && parsed.len() == written {
                health_expr_no_match::check(findings, &checks);
                health_expr_masked::check(findings, &checks);
            }
        }
    }
}

/// The expressions of one entry, read against its CRD where that is at hand.
pub(super) struct Checks<'a> {
    pub entry: Entry<'a>,
    pub version: Option<Version<'a>>,
    pub slots: FieldSlots<'a>,
    pub usages: Vec<(Stage, Usage)>,
}

impl<'a> Checks<'a> {
    fn read(entry: Entry<'a>, parsed: &[(Stage, Ast)], version: Option<Version<'a>>) -> Self {
        let mut slots = FieldSlots::new(
            version.filter(|version| version.crd().prunes()).and_then(Version::schema),
        );
        let read = |(stage, ast): &(Stage, Ast)| {
            (*stage, Usage::of(ast.clone(), Variables::TopLevel, &mut slots))
        };
        let usages = parsed.iter().map(read).collect();
        Self { entry, version, slots, usages }
    }

    /// `None` if there is none, or it is too long to be run on many samples.
    pub fn expression(&self, stage: Stage) -> Option<Expression> {
        const LONGEST: usize = 4_000;
        Some(self.entry.text(stage))
            .filter(|text| text.len() <= LONGEST)
            .and_then(Expression::compile)
    }

    /// An object of which `is_wanted` holds.
    pub fn find(&self, mut goal: Goal, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        [1, 2].into_iter().find_map(|most_items| {
            goal.most_items = most_items;
            search(|dice| {
                Some(self.slots.sample(&goal, dice))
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
    entry: Entry<'_>,
    key: &str,
    headline: String,
) -> Draft<'f> {
    findings.add(node(entry, key), headline).field(field(entry, key))
}

/// A finding on a byte of an expression.
pub(super) fn add_within<'f>(
    findings: &'f mut Findings<'_>,
    (entry, stage): (Entry<'_>, Stage),
    offset: usize,
    headline: String,
) -> Draft<'f> {
    findings
        .add_within(node(entry, stage.as_str()), offset, headline)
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

fn node<'t>(entry: Entry<'t>, key: &str) -> Node<'t> {
    entry.0.get(key).unwrap_or(entry.0)
}

/// Names the entry by its kind, which outlasts its position.
fn field(entry: Entry<'_>, key: &str) -> String {
    let name = if entry.kind().is_empty() { entry.group() } else { entry.kind() };
    format!("{}[{name}].{key}", CheckList::KEY)
}
