//! Questions that the server is never asked: about one part of an object, or about a changed schema.

use crdvet_cel::Value as CelValue;
use serde_json::Value;

use super::normalize::apply_defaults;
use super::rules::CALL_LIMIT;
use super::{Resource, check_values};
use crate::cel::shape;
use crate::{CompiledRule, Spec, SpecId};

/// What one CEL rule makes of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuleVerdict {
    Holds,
    IsFalse,
    EndsInError,
}

impl Resource {
    /// Asks about the resource while one of its schemas is changed. `lineage` leads from the root to
    /// that schema. `change` must add no property and no default.
    pub fn while_changed<T>(
        &mut self,
        lineage: &[SpecId],
        change: impl FnOnce(&mut Spec),
        ask: impl FnOnce(&Self) -> T,
    ) -> T {
        let replaced = self.schema.edit(lineage, change);
        let answer = ask(self);
        self.schema.restore(replaced);
        answer
    }

    pub fn without_status_subresource(&self) -> Self {
        Self { has_status: false, ..self.clone() }
    }

    /// Whether a value meets the keywords of a schema. CEL rules and list types are not asked.
    pub fn keywords_accept(&self, id: SpecId, value: &Value) -> bool {
        let mut report = self.new_log();
        check_values(id, value, None, None, &mut report);
        report.violations.is_empty()
    }

    pub fn with_defaults(&self, id: SpecId, mut value: Value) -> Value {
        apply_defaults(&self.schema, id, &mut value);
        value
    }

    /// Whether a rule would compile on a schema.
    pub fn compiles(&self, id: SpecId, rule: &CompiledRule) -> bool {
        rule.programs(&self.schema, id).rule.is_ok()
    }

    pub fn is_transition_rule(&self, id: SpecId, rule: &CompiledRule) -> bool {
        rule.programs(&self.schema, id).uses_old_self
    }

    /// Runs one rule on a value that has its defaults, and gives its cost too. The cost differs with
    /// the branches that were taken.
    pub fn run_rule(
        &self,
        (id, rule): (SpecId, &CompiledRule),
        value: &Value,
        old: Option<&Value>,
    ) -> (RuleVerdict, u64) {
        let programs = rule.programs(&self.schema, id);
        let Ok(program) = &programs.rule else { return (RuleVerdict::EndsInError, 0) };
        if value.is_null() || programs.uses_old_self && !rule.optional_old_self && old.is_none() {
            return (RuleVerdict::Holds, 0);
        }
        let shape = shape(&self.schema, id);
        let old = || old.map(|old| CelValue::view(old, shape));
        let variable = |name: &str| match name {
            "self" => Some(CelValue::view(value, shape)),
            _ if rule.optional_old_self => Some(Ok(CelValue::optional_data(old()))),
            _ => old(),
        };
        let evaluation = program.evaluate(variable, CALL_LIMIT);
        let verdict = match evaluation.result {
            Ok(result) if result.as_bool() == Some(true) => RuleVerdict::Holds,
            Ok(_) => RuleVerdict::IsFalse,
            Err(_) => RuleVerdict::EndsInError,
        };
        (verdict, evaluation.cost)
    }
}
