//! `cel/unguarded-field`.

use std::sync::Arc;

use crdvet_cel::{CelProgram, EvalResult, Expr, ExprId, Shape, Value, unescape};
use crdvet_schema::{Keyword, Keywords, Schema};
use serde_json::Value as Json;

use super::zero_value::with_zero_value;
use super::{ENVIRONMENT, Validation};
use crate::hooks::Check;
use crate::probe::{
    Declaration, FieldSlotId, FieldSlots, FieldUsage, Goal, SlotRef, Variables, search,
};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "cel/unguarded-field",
    level: Level::Warning,
    page: include_str!("unguarded_field.md"),
    check: Check::Field(Keywords::of(&[Keyword::Validations]), check),
};

/// Bounds the work on one schema: the fields tried in a rule, and the other rules asked about a sample.
const MOST_FIELDS: usize = 4;
const MOST_NEIGHBOURS: usize = 32;
const LONGEST_RULE: usize = 10_000;
const COST_LIMIT: u64 = 10_000;

fn check(findings: &mut Findings<'_>, schema: Schema<'_>) {
    let is_scalar = schema.children().all(Schema::in_junctor);
    if is_scalar {
        return;
    }
    for rule in Validation::all_of(schema).filter(|rule| rule.text.len() <= LONGEST_RULE) {
        let Some(ast) = rule.parse() else { continue };
        let Some((mut slots, self_slot)) = FieldSlots::around(schema) else { continue };
        let usage = FieldUsage::of(ast, Variables::SelfAt(self_slot), &mut slots);
        // A rule that reads an undeclared field does not compile, which is reported already.
        if slots.undeclared_count() > 0 {
            continue;
        }
        for access in usage.suspects(&slots).into_iter().take(MOST_FIELDS) {
            let Some(any) = witness(&mut slots, (rule, None), self_slot, access.field) else {
                continue;
            };
            // If the rule also refuses each such object with a zero value there, only the message is amiss.
            let harmful = match with_zero_value(&usage.ast, access.expr) {
                Some(text) => witness(&mut slots, (rule, Some(&text)), self_slot, access.field),
                None => Some(any.clone()),
            };
            report(findings, rule, (&usage, access.expr), harmful.as_ref().unwrap_or(&any))
                .level(if harmful.is_some() { Level::Warning } else { Level::Note })
                .field(slots.path(access.field.slot));
            break;
        }
    }
}

/// An object or an update that passes the other rules, and makes this one fail with "no such key".
#[derive(Clone)]
struct Counterexample {
    value: String,
    old_value: Option<String>,
    error: String,
}

/// With `lenient`, one that this other text of the rule does not refuse.
fn witness(
    slots: &mut FieldSlots<'_>,
    (rule, lenient): (Validation<'_>, Option<&str>),
    self_slot: FieldSlotId,
    absent: SlotRef,
) -> Option<Counterexample> {
    let parent = slots[slots[absent.slot].parent?].declared.schema()?;
    let name = slots[absent.slot].name.clone()?;
    if may_be_required(parent, &name) || matches!(slots[absent.slot].declared, Declaration::Open) {
        return None;
    }
    let neighbours = neighbours(slots, rule, self_slot, absent.slot);
    let slots = &*slots;
    let compile =
        |(rule, slot): (Validation<'_>, FieldSlotId)| RunnableRule::new(slots, rule, slot);
    let lenient = lenient.and_then(|text| compile((Validation { text, ..rule }, self_slot)));
    let (rule, mut neighbours): (_, Vec<_>) =
        (compile((rule, self_slot))?, neighbours.into_iter().filter_map(compile).collect());
    neighbours.extend(lenient);
    let (lacking, any) = (Goal::without(slots, absent.slot), Goal::with(slots, self_slot));
    let (new_goal, old_goal) = if absent.is_old { (any, lacking) } else { (lacking, any) };

    search(|choices| {
        let new = slots.sample(&new_goal, choices);
        let is_update = rule.is_transition
            && (absent.is_old || !rule.has_optional_old_self || choices.choose(2) == 1);
        let old = is_update.then(|| slots.sample(&old_goal, choices));
        let error = rule.run(slots, &new, old.as_ref())?.err()?;
        let key = error.strip_prefix("no such key: ")?;
        let refuses = |neighbour: &RunnableRule| {
            neighbour.run(slots, &new, old.as_ref()) == Some(Ok(false))
                || old
                    .as_ref()
                    .is_some_and(|old| neighbour.run(slots, old, None) == Some(Ok(false)))
        };
        let is_that_field = key == name || unescape(key).as_deref() == Some(&name);
        let shown =
            |object| Some(words::shortened(&slots.value_in(self_slot, object)?.to_string(), 120));
        let witness = || {
            Some(Counterexample {
                value: shown(&new)?,
                old_value: old.as_ref().and_then(shown),
                error: error.clone(),
            })
        };
        (is_that_field && !neighbours.iter().any(refuses)).then(witness)?
    })
}

/// Whether `minProperties` or a junctor may require the field. Samples do not model those.
fn may_be_required(parent: Schema<'_>, name: &str) -> bool {
    let counts = parent.keyword(Keyword::MinProperties).and_then(|least| least.as_i64()) > Some(0);
    const JUNCTORS: Keywords =
        Keywords::of(&[Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf, Keyword::Not]);
    let constrained = parent.ancestors().filter(|above| above.keywords().intersects(JUNCTORS));
    let mut branches = constrained.flat_map(Schema::children).filter(|child| child.in_junctor());
    counts || branches.any(|branch| branch.descendants().any(|part| part.requires(name)))
}

/// The other rules that may refuse an object for lacking the field, each with its slot.
fn neighbours<'a>(
    slots: &mut FieldSlots<'a>,
    rule: Validation<'_>,
    self_slot: FieldSlotId,
    absent: FieldSlotId,
) -> Vec<(Validation<'a>, FieldSlotId)> {
    let name = slots[absent].name.clone().unwrap_or_default();
    let escaped = crdvet_cel::escape(&name).unwrap_or_default();
    let mut found = Vec::new();
    for slot in slots.route(absent).skip(1) {
        let is_near = slot == self_slot || Some(slot) == slots[absent].parent;
        let matters = |neighbour: &Validation<'_>| {
            let text = neighbour.text;
            let is_about_field = text.contains(&name)
                || text.contains(&*escaped)
                || (is_near && text.contains("has("));
            neighbour.node.id() != rule.node.id() && text.len() <= LONGEST_RULE && is_about_field
        };
        let others =
            slots[slot].declared.schema().into_iter().flat_map(Validation::all_of).filter(matters);
        found.extend(others.take(MOST_NEIGHBOURS - found.len()).map(|neighbour| (neighbour, slot)));
    }
    for (ast, slot) in
        found.iter().filter_map(|(neighbour, slot)| Some((neighbour.parse()?, *slot)))
    {
        FieldUsage::of(ast, Variables::SelfAt(slot), slots);
    }
    found
}

struct RunnableRule {
    program: CelProgram,
    slot: FieldSlotId,
    shape: Arc<Shape>,
    is_transition: bool,
    has_optional_old_self: bool,
}

impl RunnableRule {
    fn new(slots: &FieldSlots<'_>, rule: Validation<'_>, slot: FieldSlotId) -> Option<Self> {
        Some(Self {
            program: ENVIRONMENT.unchecked_program(&rule.parse()?).ok()?,
            slot,
            shape: slots.shape(slot),
            is_transition: rule.is_transition(),
            has_optional_old_self: rule.has_optional_old_self,
        })
    }

    /// `None` where the server would not run the rule.
    fn run(
        &self,
        slots: &FieldSlots<'_>,
        new: &Json,
        old: Option<&Json>,
    ) -> Option<Result<bool, String>> {
        let view = |object| Value::view(slots.value_in(self.slot, object)?, &self.shape).ok();
        let (value, mut old_value) = (view(new)?, old.and_then(view));
        if self.has_optional_old_self {
            old_value = Some(Value::optional(old_value));
        }
        if self.is_transition && old_value.is_none() {
            return None;
        }
        let variable = |name: &str| -> Option<EvalResult<'_>> {
            match name {
                "self" => Some(Ok(value.clone())),
                "oldSelf" => old_value.clone().map(Ok),
                _ => None,
            }
        };
        let result = self.program.evaluate(variable, COST_LIMIT).result;
        Some(result.map(|value| value.as_bool() != Some(false)).map_err(|error| error.to_string()))
    }
}

fn report<'f>(
    findings: &'f mut Findings<'_>,
    rule: Validation<'_>,
    (usage, expr): (&FieldUsage, ExprId),
    Counterexample { value, old_value, error }: &Counterexample,
) -> crate::Draft<'f> {
    let ast = &usage.ast;
    let read = words::shortened(ast.text(expr), 80);
    let guard = match &ast[expr] {
        Expr::Call(index) => format!("{} in {}", ast.text(index.args[1]), ast.text(index.args[0])),
        _ => format!("has({read})"),
    };
    let case = match old_value {
        Some(old_value) => format!("an update from `{old_value}` to `{value}`"),
        None => format!("`{value}`"),
    };
    findings
        .add_within(
            rule.node,
            ast.span(expr),
            format!("a rule reads the optional `{read}` with no guard"),
        )
        .because(format!("the server refuses {case} with `{error}`"))
        .help(format!("test `{guard}` first, or require the field or give it a default"))
}
