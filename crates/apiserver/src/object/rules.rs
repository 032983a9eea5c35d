//! Runs the CEL rules of a schema on an object.
//!
//! Upstream: apiextensions-apiserver's `apiserver/schema/cel/validation.go`
//! (`validateExpressions`).

use std::cell::OnceCell;
use std::ops::ControlFlow::{self, Break, Continue};

use crdvet_cel::{CelProgram, EvalError, Evaluation, ShortcutResult, Value as CelValue, same_text};
use crdvet_golang::strconv::quote;
use crdvet_schema::{Keyword, Release, Type};
use serde_json::Value;

use super::normalize::step_into;
use super::pairing::{OldItems, is_unchanged};
use super::report::joined;
use super::{ServerStep, Violation, ViolationLog, WarningKind};
use crate::cause::Complaint;
use crate::cel::{Brackets, Programs, View, resolve_field_path, shape};
use crate::compiled::{Compiled, CompiledRule, SpecId};
use crate::trail::Trail;

/// What all the rules of one request may cost together.
pub(crate) const REQUEST_BUDGET: u64 = 10_000_000;
const CALL_LIMIT: u64 = 1_000_000;
const MAX_MESSAGE_BYTES: usize = 5 << 10;
const STOPPING: &str = "no further validation rules will be run";

/// Runs every rule. Returns the remaining budget, or `None` if a cost limit stopped the run.
pub(crate) fn check_rules(
    object: &Value,
    old: Option<&Value>,
    ratchets: bool,
    budget: u64,
    report: &mut ViolationLog<'_>,
) -> Option<u64> {
    let mut runner = RuleRunner { report, budget, affix_cost: 0, ratchets };
    let root =
        Correlated { id: Compiled::ROOT, new: object, old, unchanged: OnceCell::from(false) };
    let is_complete = runner.visit(&root, None, &Trail::ROOT).is_continue();
    // Releases count costs differently, which shows only where one of them reaches a limit.
    let highest_cost = budget - runner.budget + runner.affix_cost;
    runner.report.is_release_specific |= !is_complete || highest_cost >= CALL_LIMIT.min(budget);
    is_complete.then_some(runner.budget)
}

/// A value, and the value at the same place in the old object.
pub(super) struct Correlated<'v> {
    pub id: SpecId,
    pub new: &'v Value,
    pub old: Option<&'v Value>,
    pub unchanged: OnceCell<bool>,
}

struct RuleRunner<'r, 'a> {
    report: &'r mut ViolationLog<'a>,
    budget: u64,
    /// The sum of [`Evaluation::affix_cost`].
    affix_cost: u64,
    ratchets: bool,
}

/// One rule at one value.
#[derive(Clone, Copy)]
struct RuleRun<'a> {
    rule: &'a CompiledRule,
    index: usize,
    pair: &'a Correlated<'a>,
    /// The nearest value, from this one upwards, that has an old value. Ratcheting compares that pair.
    anchor: Option<&'a Correlated<'a>>,
    at: &'a Trail<'a>,
}

impl RuleRunner<'_, '_> {
    fn visit(
        &mut self,
        pair: &Correlated<'_>,
        anchor: Option<&Correlated<'_>>,
        at: &Trail<'_>,
    ) -> ControlFlow<()> {
        let spec = &self.report.schema[pair.id];
        if !spec.holds.rules || spec.view == View::Hidden || pair.new.is_null() {
            return Continue(());
        }
        let anchor = if pair.old.is_some() { Some(pair) } else { anchor };
        for (index, rule) in spec.rules.iter().enumerate() {
            let run = RuleRun { rule, index, pair, anchor, at };
            if index == 0 && self.budget == 0 {
                return self.out_of_budget(run);
            }
            if !self.passes_by_shortcut(rule, pair) {
                self.run(run)?;
            }
        }
        let child = |id, new, old| Correlated { id, new, old, unchanged: OnceCell::new() };
        match (pair.new, spec.items) {
            (Value::Array(items), Some(id)) if self.report.schema[id].view != View::Hidden => {
                let old_items = OldItems::new(spec, pair.old);
                for (index, item) in items.iter().enumerate() {
                    self.visit(
                        &child(id, item, old_items.partner(item)),
                        anchor,
                        &at.index(index),
                    )?;
                }
            }
            (Value::Object(members), _) if !spec.ruled.is_empty() || spec.values().is_some() => {
                // Few fields have rules below them, and comparing names is cheaper than a property
                // lookup.
                const FEW: usize = 8;
                let may_have_rules = |name: &str| {
                    spec.values().is_some()
                        || spec.ruled.len() > FEW
                        || spec.ruled.iter().any(|&at| same_text(&spec.properties[at].0, name))
                };
                for (name, member) in members.iter().filter(|(name, _)| may_have_rules(name)) {
                    let Some((id, inner)) = step_into(spec, name, at) else { continue };
                    let mut pair = child(id, member, pair.old.and_then(|old| old.get(name)));
                    if at.is_root() && matches!(name.as_str(), "apiVersion" | "kind") {
                        pair.unchanged = OnceCell::from(false);
                    }
                    self.visit(&pair, anchor, &inner)?;
                }
            }
            _ => {}
        }
        Continue(())
    }

    /// If the shortcut shows that the rule holds, charges for it and returns `true`.
    #[inline]
    fn passes_by_shortcut(&mut self, rule: &CompiledRule, pair: &Correlated<'_>) -> bool {
        let programs = rule.programs(self.report.schema, pair.id);
        let Some(shortcut) = &programs.shortcut else { return false };
        let Some(ShortcutResult { holds, cost, affix_cost }) =
            shortcut.evaluate(pair.new, CALL_LIMIT)
        else {
            return false;
        };
        self.affix_cost += affix_cost;
        self.report.is_release_specific |= programs.is_release_specific;
        // In debug builds, every test that runs a rule also checks the shortcut against the machine.
        debug_assert!(
            programs.rule.as_ref().is_ok_and(|program| {
                let full = evaluate(self.report.schema, program, pair, OldSelf::Unbound);
                (full.cost, full.affix_cost) == (cost, affix_cost)
                    && full.result.is_ok_and(|value| value.as_bool() == Some(holds))
            }),
            "the shortcut departs from the machine on `{}`",
            rule.text
        );
        holds && self.spend(cost)
    }

    #[inline(never)]
    fn run(&mut self, run: RuleRun<'_>) -> ControlFlow<()> {
        let RuleRun { rule, pair, .. } = run;
        let programs = rule.programs(self.report.schema, pair.id);
        let program = match &programs.rule {
            Ok(program) => program,
            Err(_) if rule.text.trim().is_empty() => return Continue(()),
            Err(detail) => {
                self.report.is_release_specific = true;
                return self.broke(
                    run,
                    ServerStep::RuleError,
                    format!("rule compile error: {detail}"),
                );
            }
        };
        if programs.uses_old_self && !rule.optional_old_self && pair.old.is_none_or(Value::is_null)
        {
            self.report.is_release_specific |= programs.needs_recent_release;
            return Continue(());
        }
        self.report.is_release_specific |= programs.is_release_specific;
        let old_self = if rule.optional_old_self { OldSelf::Optional } else { OldSelf::Plain };
        let Evaluation { result, cost, affix_cost, .. } =
            evaluate(self.report.schema, program, pair, old_self);
        self.affix_cost += affix_cost;
        if !self.spend(cost) {
            return self.out_of_budget(run);
        }
        if result.as_ref().is_ok_and(|value| value.as_bool() == Some(true)) {
            return Continue(());
        }
        let name = if rule.message.is_empty() { rule.text.trim() } else { rule.message.trim() };
        match result {
            Ok(_) => self.failed(run, programs, name),
            Err(cause) if cause.is_cost_limit() => {
                let detail = format!(
                    "'{cause}': {STOPPING} due to call cost exceeds limit for rule: {name}"
                );
                self.broke(run, ServerStep::RuleCost, detail)
            }
            // The server also recognises this error by the start of its text.
            Err(cause) if cause.to_string().starts_with("no such overload") => {
                let mismatch = "call arguments did not match a supported operator, function or macro signature";
                self.broke(
                    run,
                    ServerStep::RuleError,
                    format!("'{cause}': {mismatch} for rule: {name}"),
                )
            }
            Err(cause) => {
                self.broke(run, ServerStep::RuleError, format!("{cause} evaluating rule: {name}"))
            }
        }
    }

    fn spend(&mut self, cost: u64) -> bool {
        self.budget.checked_sub(cost).map(|left| self.budget = left).is_some()
    }

    fn out_of_budget(&mut self, run: RuleRun<'_>) -> ControlFlow<()> {
        self.broke(
            run,
            ServerStep::RuleCost,
            format!("validation failed due to running out of cost budget, {STOPPING}"),
        )
    }

    /// Reports a rule that ended in an error. Ratcheting never forgives that.
    fn broke(&mut self, run: RuleRun<'_>, check: ServerStep, detail: String) -> ControlFlow<()> {
        let constraint =
            self.report.schema.constraint(run.pair.id, Keyword::Validations, run.index);
        self.report.add(check, run.at, Complaint::invalid(self.type_name(run), detail), constraint);
        if check == ServerStep::RuleCost { Break(()) } else { Continue(()) }
    }

    fn type_name(&self, run: RuleRun<'_>) -> &'static str {
        self.report.schema[run.pair.id].declared_type.map_or("", Type::as_str)
    }

    fn failed(&mut self, run: RuleRun<'_>, programs: &Programs, name: &str) -> ControlFlow<()> {
        let (schema, rule) = (self.report.schema, run.rule);
        let mut message =
            if rule.message.is_empty() { format!("failed rule: {name}") } else { name.to_owned() };
        if let Some(program) = &programs.message {
            // The server binds `oldSelf` for a message only if some rule of the schema uses it.
            let spec = &schema[run.pair.id];
            let uses_old = |rule: &CompiledRule| rule.programs(schema, run.pair.id).uses_old_self;
            let binds_old =
                *spec.has_transition_rule.get_or_init(|| spec.rules.iter().any(uses_old));
            let old_self = if binds_old { OldSelf::Plain } else { OldSelf::Unbound };
            let Evaluation { result, cost, affix_cost, .. } =
                evaluate(schema, program, run.pair, old_self);
            self.affix_cost += affix_cost;
            let stop = if !self.spend(cost) {
                Some(format!(
                    "messageExpression evaluation failed due to running out of cost budget, {STOPPING}"
                ))
            } else if result.as_ref().is_err_and(|cause| cause.is_cost_limit()) {
                let source = quote(&rule.message_expression);
                Some(format!(
                    "{STOPPING} due to call cost exceeds limit for messageExpression: {source}"
                ))
            } else {
                None
            };
            if let Some(detail) = stop {
                self.refuse(
                    run,
                    programs,
                    ServerStep::RuleCost,
                    Complaint::invalid(self.type_name(run), detail),
                );
                return Break(());
            }
            let text =
                result.as_ref().ok().and_then(|value| value.as_str()).unwrap_or_default().trim();
            if (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && !text.contains('\n') {
                message = text.to_owned();
            }
        }
        let shows_value = schema.release >= Release::V1_35;
        let omits_value = shows_value && matches!(self.type_name(run), "object" | "array");
        let value = if shows_value && !omits_value {
            run.pair.new.clone()
        } else {
            self.type_name(run).into()
        };
        let complaint = match rule.reason.as_str() {
            "FieldValueForbidden" => Complaint::forbidden(message),
            "FieldValueRequired" => Complaint::required(message),
            "FieldValueDuplicate" => Complaint::duplicate(value),
            _ => Complaint::invalid(value, message),
        };
        self.refuse(
            run,
            programs,
            ServerStep::Rule,
            if omits_value { complaint.without_value() } else { complaint },
        );
        Continue(())
    }

    /// Reports a false rule at its `fieldPath`; as a warning, if the value has not changed.
    fn refuse(
        &mut self,
        run: RuleRun<'_>,
        programs: &Programs,
        check: ServerStep,
        complaint: Complaint,
    ) {
        let (schema, base) = (self.report.schema, self.report.base);
        let target =
            resolve_field_path(&run.rule.field_path, (schema, run.pair.id), Brackets::Allowed);
        let (field, path) = match target.ok().filter(|target| !target.path.is_empty()) {
            Some(target) => {
                (run.at.field(&target.printed).below(base), joined(&run.at.path(), &target.path))
            }
            None => (run.at.below(base), run.at.path()),
        };
        let cause = complaint.at(field, schema.release);
        let unchanged = |pair: &Correlated<'_>| {
            *pair.unchanged.get_or_init(|| {
                pair.old.is_some_and(|old| is_unchanged(schema, pair.id, pair.new, old))
            })
        };
        if self.ratchets && !programs.uses_old_self && run.anchor.is_some_and(unchanged) {
            self.report.warn(WarningKind::Ratcheted, path, cause.to_string());
        } else {
            let constraint = schema.constraint(run.pair.id, Keyword::Validations, run.index);
            self.report
                .violations
                .push(Violation { constraint, ..Violation::new(cause, check, path) });
        }
    }
}

/// cel-go's type adapter rewords an error inside an optional `oldSelf` like this.
fn as_adapted(error: EvalError) -> EvalError {
    format!("unsupported conversion to ref.Val: (*errors.errorString){error}").into()
}

/// How an expression sees `oldSelf`.
#[derive(Clone, Copy)]
pub(super) enum OldSelf {
    Unbound,
    Plain,
    Optional,
}

pub(super) fn evaluate<'v>(
    schema: &'v Compiled,
    program: &'v CelProgram,
    pair: &Correlated<'v>,
    old_self: OldSelf,
) -> Evaluation<'v> {
    let shape = shape(schema, pair.id);
    let old = || pair.old.filter(|old| !old.is_null()).map(|old| CelValue::view(old, shape));
    let variable = |name: &str| match (name, old_self) {
        ("self", _) => Some(CelValue::view(pair.new, shape)),
        (_, OldSelf::Unbound) => None,
        (_, OldSelf::Plain) => old(),
        (_, OldSelf::Optional) => {
            Some(Ok(CelValue::optional_data(old().map(|old| old.map_err(as_adapted)))))
        }
    };
    program.evaluate(variable, CALL_LIMIT)
}
