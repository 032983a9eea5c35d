//! Questions that the server is never asked: about one part of an object, or about a changed schema.

use std::cell::OnceCell;

use serde_json::Value;

use super::normalize::apply_defaults;
use super::rules::{Correlated, OldSelf, evaluate};
use super::{Resource, check_values};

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
        if value.is_null()
            || programs.uses_old_self && !rule.optional_old_self && old.is_none_or(Value::is_null)
        {
            return (RuleVerdict::Holds, 0);
        }
        let pair = Correlated { id, new: value, old, unchanged: OnceCell::new() };
        let old_self = if rule.optional_old_self { OldSelf::Optional } else { OldSelf::Plain };
        let evaluation = evaluate(&self.schema, program, &pair, old_self);
        let verdict = match evaluation.result {
            Ok(result) if result.as_bool() == Some(true) => RuleVerdict::Holds,
            Ok(_) => RuleVerdict::IsFalse,
            Err(_) => RuleVerdict::EndsInError,
        };
        (verdict, evaluation.cost)
    }
}

#[cfg(test)]
mod tests {
    use crdvet_document::Tree;
    use crdvet_schema::{Crd, Release};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_null_old_value_counts_as_absent() {
        let rules = json!([{"rule": "self == oldSelf"}, {"rule": "!oldSelf.hasValue()", "optionalOldSelf": true}]);
        let site = json!({"type": "string", "nullable": true, "x-kubernetes-validations": rules});
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"site": site}}});
        let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "spec": {"versions": [{"name": "v1", "schema": schema}]}});
        let tree = Tree::read(crd.to_string().into());
        let crd = Crd::new(tree.document(0).unwrap());
        let resource = Resource::from_crd(crd.version("v1").unwrap(), Release::NEWEST);
        let id = resource.schema().root().property("site").unwrap();
        let verdicts = |old: Value| {
            let run = |rule| resource.run_rule((id, rule), &json!("a"), Some(&old)).0;
            Vec::from_iter(resource.schema()[id].rules.iter().map(run))
        };
        assert_eq!(verdicts(Value::Null), [RuleVerdict::Holds; 2]);
        assert_eq!(verdicts(json!("b")), [RuleVerdict::IsFalse; 2]);
    }
}
