//! Decides whether a change that has no witness is idle, or was just not shown.
//!
//! The schema at the mutant's place is asked alone. If it tells some value from the mutant, the change is
//! real, even though no whole object with that value was found.

use crdvet_apiserver::construct::{number, value_at};
use crdvet_apiserver::{Resource, RuleVerdict, SpecId};
use crdvet_schema::{Keyword, Type};
use serde_json::{Value, json};

use super::{Values, WitnessFinder};
use crate::new_case::Requests;
use crate::{Mutant, Mutation, NewCase, Purpose};

/// What the search has seen of a change to a CEL rule. The greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// No value got to the changed part in a way that decides the rule.
    NotSeen,
    /// Some did, but other constraints give them the same fate either way.
    Masked,
    /// One did that nothing else at this place is known to refuse.
    Real,
}

/// Whether the verdicts of a rule and of its mutant on one value show that it got to the change.
/// `is_valid` says whether the value meets the schema's keywords.
pub(super) fn shows_change(
    mutation: &Mutation,
    (original, mutant): (RuleVerdict, RuleVerdict),
    is_valid: impl FnOnce() -> bool,
) -> bool {
    let are_opposite =
        original != mutant && ![original, mutant].contains(&RuleVerdict::EndsInError);
    match mutation {
        // A guard such as `has(self.a)` is idle if the rule ends in an error without it, or `a` is required.
        Mutation::RuleEdited { edit, .. } if matches!(&*edit.replacement, "true" | "false") => {
            original != mutant
        }
        // `== 0` may be idle beside `minimum: 1`, which says nothing about `== 1`.
        Mutation::RuleEdited { .. } => are_opposite && is_valid(),
        // The keywords may imply a whole rule.
        _ => are_opposite,
    }
}

impl WitnessFinder<'_> {
    /// For a mutant that changes no rule.
    pub(super) fn is_idle(&self, mutant: &Mutant) -> bool {
        let Some(current) = self.accepted_value(&mutant.site.path) else { return false };
        let values = match &mutant.mutation {
            Mutation::Bound { keyword: Keyword::Minimum | Keyword::Maximum, from, to } => {
                [*from, *to].map(number).to_vec()
            }
            Mutation::Bound { keyword, from, to } => {
                let Some(values) = self.sizes_between(mutant, *keyword, *from, *to) else {
                    return false;
                };
                values
            }
            Mutation::EnumValueRemoved(value) => vec![value.clone()],
            Mutation::Type(_) => Values::new(&self.constructor, mutant.site.id).fractions(),
            Mutation::MadeRequired(name) => {
                let mut without = current;
                without.as_object_mut().map(|members| members.remove(&**name));
                vec![without]
            }
            Mutation::MadeSet => Vec::from_iter(current.get(0).map(|item| json!([item, item]))),
            Mutation::Pattern(_) => self.values_to_refuse(mutant),
            // Every likely offender was tried in an accepted object, and every member left out of an apply.
            Mutation::KeywordRemoved(
                Keyword::Pattern | Keyword::Format | Keyword::Enum | Keyword::MapType,
            ) => Vec::new(),
            _ => return false,
        };
        let (original, id) = (self.recorder.resource(), mutant.site.id);
        self.resources.with(mutant, None, |mutated| {
            values.iter().all(|value| accepts(original, id, value) == accepts(mutated, id, value))
        })
    }

    /// Values of the one size that only the bound or only the mutant allows. `None` if it would prove
    /// nothing that they are all refused: a format or a rule may take values that cannot be constructed.
    fn sizes_between(
        &self,
        mutant: &Mutant,
        keyword: Keyword,
        from: f64,
        to: f64,
    ) -> Option<Vec<Value>> {
        let (resource, id) = (self.recorder.resource(), mutant.site.id);
        let spec = &resource.schema()[id];
        let size = if super::keywords::is_upper(keyword) { from.max(to) } else { from.min(to) };
        let has_only_keywords = spec.rules.is_empty() && spec.string_format().is_none();
        let has_few_values = size == 0.0 || size == 1.0 && keyword == Keyword::MinLength;
        let reaches_bound =
            || self.of_size(mutant, from).iter().any(|value| accepts(resource, id, value));
        let values = self.of_size(mutant, size);
        (!values.is_empty() && (has_only_keywords || has_few_values || reaches_bound()))
            .then_some(values)
    }

    /// The last resort for a change that is not idle: an object that is refused either way, in other words.
    pub fn refusal_witness(&self, mutant: &Mutant) -> Option<NewCase> {
        let (site, resource) = (&*mutant.site, self.recorder.resource());
        if self.is_too_large(site) {
            return None;
        }
        let bound = self.changed_constraint(mutant);
        let ((path, field), value) = match &mutant.mutation {
            Mutation::Bound { .. } => {
                let offender = self.constructor.offenders(bound?, &Value::Null).pop()?;
                ((site.path.clone(), site.field.clone()), Some(offender))
            }
            Mutation::MadeRequired(name) => (site.member(name), None),
            // Where unknown fields are kept, a field's schema only refuses values.
            Mutation::FieldRemoved(name) => {
                let schema = resource.schema();
                let declared = schema[schema[site.id].property(name)?].declared_type;
                let wrong = if declared == Some(Type::Boolean) { json!(1) } else { json!(true) };
                (site.member(name), Some(wrong))
            }
            _ => return None,
        };
        let object = self.placing(&path, value.as_ref())?;
        let purpose = Purpose::Value { field, value: value_at(&object, path.steps()).cloned() };
        let aimed = |failed| bound.is_none_or(|bound| bound == failed);
        let case = self.recorder.record(purpose, Requests::storing(resource, object), aimed)?;
        self.resources.with(mutant, None, |mutated| !case.passes_on(mutated)).then_some(case)
    }
}

/// Whether a value meets the keywords of a schema, and its rules that need no old value.
pub(super) fn accepts(resource: &Resource, id: SpecId, value: &Value) -> bool {
    let value = resource.with_defaults(id, value.clone());
    resource.keywords_accept(id, &value)
        && resource.schema()[id].rules.iter().all(|rule| {
            resource.is_transition_rule(id, rule)
                || resource.run_rule((id, rule), &value, None).0 == RuleVerdict::Holds
        })
}
