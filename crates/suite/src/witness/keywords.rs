//! Witnesses of the mutants that change no CEL rule. Each kind has a few values that could show it.

use crdvet_apiserver::construct::value_at;
use crdvet_document::FieldPath;
use crdvet_schema::{Keyword, Type};
use serde_json::{Value, json};

use super::idle::accepts;
use super::{UNKNOWN_FIELD, Values, WitnessFinder, resize};
use crate::new_case::Requests;
use crate::{Mutant, Mutation, NewCase, Purpose};

impl WitnessFinder<'_> {
    pub(super) fn keyword_witness(&self, mutant: &Mutant) -> Option<NewCase> {
        let (site, resource) = (&*mutant.site, self.recorder.resource());
        let telling =
            |case: Option<NewCase>| case.filter(|case| self.tells_apart(case, mutant, None));
        let (path, field) = match &mutant.mutation {
            Mutation::StatusSubresourceRemoved => {
                return telling(self.status_on_create().or_else(|| self.status_on_update()));
            }
            Mutation::KeywordRemoved(Keyword::MapType) => return self.apply_witness(mutant),
            Mutation::KeywordRemoved(Keyword::PreserveUnknownFields) => site.member(UNKNOWN_FIELD),
            other => other
                .property()
                .map_or((site.path.clone(), site.field.clone()), |name| site.member(name)),
        };
        let constraint = self.changed_constraint(mutant);
        let case_of = |object: Value| {
            let value = value_at(&object, path.steps()).cloned();
            let purpose = Purpose::Value { field: field.clone(), value };
            let requests = Requests::storing(resource, object);
            telling(self.recorder.record(purpose, requests, |failed| Some(failed) == constraint))
        };
        let accepted = |value: Option<Value>| case_of(self.accepted_with(&path, value.as_ref())?);
        let refused = |value: Value| case_of(self.placing(&path, Some(&value))?);
        (self.values_to_accept(mutant).into_iter().find_map(accepted))
            .or_else(|| self.values_to_refuse(mutant).into_iter().find_map(refused))
            .or_else(|| {
                // The values above are all that a bound has, but none can replace a whole object.
                let is_exhausted =
                    matches!(mutant.mutation, Mutation::Bound { .. } | Mutation::Pattern(_));
                let constraint = constraint.filter(|_| !is_exhausted || path.is_empty())?;
                if self.examples.is_none() {
                    return case_of(self.constructor.breaking(constraint)?.object);
                }
                let offenders =
                    self.constructor.offenders(constraint, &self.accepted_value(&site.path)?);
                offenders.into_iter().find_map(|value| match site.path.is_empty() {
                    true => case_of(value),
                    false => case_of(self.placing(&site.path, Some(&value))?),
                })
            })
            .or_else(|| {
                // The thorough search, for a field that rules tie to others.
                let is_about_presence = matches!(mutant.mutation, Mutation::FieldRemoved(_));
                case_of(is_about_presence.then(|| self.reaching(&path))??)
            })
    }

    /// What the original may accept, and the mutant refuse or store otherwise. `None` leaves the field out.
    fn values_to_accept(&self, mutant: &Mutant) -> Vec<Option<Value>> {
        let (constructor, id) = (&self.constructor, mutant.site.id);
        let (values, spec) = (Values::new(constructor, id), &constructor.resource().schema()[id]);
        let present = match &mutant.mutation {
            Mutation::Default(_)
            | Mutation::KeywordRemoved(Keyword::Default)
            | Mutation::MadeRequired(_) => {
                return vec![None, Some(Value::Null)];
            }
            Mutation::Bound { keyword, from, to } if is_upper(*keyword) != (to < from) => {
                Vec::new()
            }
            Mutation::Bound { keyword, from, .. } if is_size(*keyword) => {
                let mut values = self.of_size(mutant, *from);
                values.retain(|value| {
                    constructor.resource().keywords_accept(
                        id,
                        &constructor.resource().with_defaults(id, value.clone()),
                    )
                });
                values.sort_by_cached_key(|value| !accepts(constructor.resource(), id, value));
                values
            }
            Mutation::Bound { keyword, .. } | Mutation::Exclusive { keyword, .. } => {
                if is_upper(*keyword) { values.largest() } else { values.smallest() }
            }
            Mutation::EnumValueRemoved(value) => vec![value.clone()],
            Mutation::KeywordRemoved(Keyword::Nullable) => vec![Value::Null],
            Mutation::KeywordRemoved(Keyword::PreserveUnknownFields) => vec![json!("a")],
            Mutation::Type(Type::Integer) => values.fractions(),
            Mutation::MadeSet => {
                let size = spec.limits.min_items.unwrap_or(0).clamp(2, 100) as usize;
                let items = spec.items.map(|id| Values::new(constructor, id).ordinary());
                let accepted = self.accepted_value(&mutant.site.path.clone().index(0));
                let items = items.into_iter().flatten().chain(accepted);
                items.map(|item| vec![item; size].into()).collect()
            }
            Mutation::MapKeyRemoved(key) => Vec::from_iter(self.items_that_differ_in(mutant, key)),
            Mutation::FieldRemoved(name) => spec
                .property(name)
                .map(|id| Values::new(constructor, id).ordinary())
                .unwrap_or_default(),
            _ => Vec::new(),
        };
        present.into_iter().map(Some).collect()
    }

    /// What only the mutant may accept, where any offender of the constraint would not do.
    pub(super) fn values_to_refuse(&self, mutant: &Mutant) -> Vec<Value> {
        let (constructor, id) = (&self.constructor, mutant.site.id);
        let values = Values::new(constructor, id);
        let mut candidates = match (&mutant.mutation, self.changed_constraint(mutant)) {
            (Mutation::Type(Type::Number), _) => values.fractions(),
            (Mutation::Bound { keyword, from, to }, _) if is_size(*keyword) => {
                let is_looser = is_upper(*keyword) == (to > from);
                if is_looser { self.of_size(mutant, *to) } else { Vec::new() }
            }
            (Mutation::Bound { .. }, Some(bound)) => constructor.offenders(bound, &Value::Null),
            (Mutation::Pattern(_), _) => {
                let accepted = self.accepted_value(&mutant.site.path);
                let texts = accepted.iter().filter_map(Value::as_str);
                texts
                    .flat_map(|text| [json!(format!("!{text}")), json!(format!("{text}!"))])
                    .collect()
            }
            _ => return Vec::new(),
        };
        self.resources.with(mutant, None, |mutated| {
            candidates.retain(|value| {
                mutated.keywords_accept(id, &mutated.with_defaults(id, value.clone()))
            });
        });
        candidates
    }

    /// Texts, lists or maps of a size, whether the schema takes them or not: new ones, and then an
    /// accepted one that is resized. There are none of a size that would swamp a suite.
    pub(super) fn of_size(&self, mutant: &Mutant, size: f64) -> Vec<Value> {
        let (id, size) = (mutant.site.id, size as usize);
        let spec = &self.constructor.resource().schema()[id];
        let new = Values::new(&self.constructor, id);
        let mut values = match spec.declared_type {
            Some(Type::Array | Type::Object) => new.of_size(size),
            _ => new.of_length(size),
        };
        match self.accepted_value(&mutant.site.path).filter(|_| !values.is_empty()) {
            Some(Value::String(text)) => values.extend(resize::texts(&text, size)),
            Some(Value::Array(items)) => {
                let first = || self.accepted_value(&mutant.site.path.clone().index(0));
                let items = if items.is_empty() { Vec::from_iter(first()) } else { items };
                values.extend(resize::list(spec, &items, size));
            }
            _ => {}
        }
        values.dedup();
        values
    }

    fn items_that_differ_in(&self, mutant: &Mutant, key: &str) -> Option<Value> {
        let schema = self.constructor.resource().schema();
        let items = schema[mutant.site.id].items?;
        let item = |variant| {
            let mut item = self.constructor.value(items, 0);
            let value = self.constructor.value(schema[items].property(key)?, variant);
            item.as_object_mut()?.insert(key.to_owned(), value);
            Some(item)
        };
        Some(json!([item(0)?, item(1)?]))
    }

    /// Stores a value with a member, and applies it without. An optional member is best, as that is accepted.
    fn apply_witness(&self, mutant: &Mutant) -> Option<NewCase> {
        let site = &*mutant.site;
        let spec = &self.constructor.resource().schema()[site.id];
        let mut names: Vec<_> = spec.properties.iter().map(|(name, _)| name).collect();
        names.sort_by_key(|name| spec.required.contains(name));
        let members = names.into_iter().map(|name| site.member(name).0);
        members.chain(spec.values().map(|id| self.constructor.path_to(id))).find_map(|member| {
            let initial = self.reaching(&member)?;
            let mut applied = initial.clone();
            self.constructor.place(&mut applied, member.steps(), None);
            let purpose = Purpose::Replaced { field: site.field.clone() };
            let case =
                self.recorder.record(purpose, Requests::Apply { initial, applied }, |_| true)?;
            self.tells_apart(&case, mutant, None).then_some(case)
        })
    }

    /// For a schema that has no `status`: only with the subresource is there anywhere to send one.
    fn status_on_update(&self) -> Option<NewCase> {
        let mut object = self.constructor.minimal()?.clone();
        object["status"] = json!({});
        let purpose = Purpose::Value { field: "status".to_owned(), value: Some(json!({})) };
        self.recorder
            .record(purpose, Requests::storing(self.recorder.resource(), object), |_| false)
    }

    pub fn status_on_create(&self) -> Option<NewCase> {
        let object = self.reaching(&FieldPath::default().field("status"))?;
        self.recorder.record(Purpose::StatusOnCreate, Requests::Create(object), |_| false)
    }
}

fn is_size(bound: Keyword) -> bool {
    !matches!(bound, Keyword::Minimum | Keyword::Maximum)
}

pub(super) fn is_upper(bound: Keyword) -> bool {
    matches!(
        bound,
        Keyword::Maximum | Keyword::MaxLength | Keyword::MaxItems | Keyword::MaxProperties
    )
}
