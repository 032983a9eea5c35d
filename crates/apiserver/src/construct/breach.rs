//! Objects that fail one chosen constraint.

use crdvet_document::FieldPath;
use crdvet_schema::{Keyword, Type};
use serde_json::{Value, json};

use super::values::{MOST_CHARACTERS, MOST_ITEMS, number};
use super::{Constructor, Hints, Rejection, SearchBudget, submit, value_at};
use crate::{Bound, Cause, Constraint, ServerStep};

/// Once an object fails the constraint and others too, this many more are tried for a cleaner one.
const EXTRA_TRIES: usize = 40;

/// An object that the server refuses because of a constraint.
pub struct Breach {
    pub object: Value,
    /// For a transition rule, the accepted object that the update starts from.
    pub old: Option<Value>,
    pub cause: Cause,
    pub rejection: Rejection,
}

impl Constructor<'_> {
    /// Prefers an object that fails nothing else.
    pub fn breaking(&self, constraint: Constraint) -> Option<Breach> {
        let path = self.path_to(constraint.spec);
        let base = self.reaching(&path)?;
        let hints = Hints::for_constraint(self.schema(), constraint);
        if hints.mentions("oldSelf") {
            return self.breaking_change(constraint, &base, &path, hints);
        }
        let offenders = self.offenders(constraint, value_at(&base, path.steps())?);
        let direct = offenders.into_iter().map(|value| {
            if path.is_empty() {
                return value;
            }
            let mut object = base.clone();
            self.place(&mut object, path.steps(), Some(value));
            object
        });
        let is_searched = matches!(
            constraint.keyword,
            Keyword::Validations | Keyword::AllOf | Keyword::AnyOf | Keyword::OneOf | Keyword::Not
        );
        let searched =
            is_searched.then(|| self.variations(&base, &path, &hints)).into_iter().flatten();
        self.first_breach(constraint, None, direct.chain(searched), &SearchBudget::default())
    }

    /// A transition rule may need the old object to have the fields that it names.
    fn breaking_change(
        &self,
        constraint: Constraint,
        base: &Value,
        path: &FieldPath,
        hints: Hints,
    ) -> Option<Breach> {
        const OLD_OBJECTS: usize = 6;
        const CHANGES_OF_EACH: usize = 83;
        let budget = SearchBudget::default();
        let hints = hints.or_all_members(&self.schema()[constraint.spec]);
        let others = self
            .variations(base, path, &hints)
            .take(EXTRA_TRIES)
            .take_while(|old| budget.spend(old));
        let accepted = |old: Value| Some((submit(self.resource, &old, None).ok()?, old));
        let olds = std::iter::once(base.clone()).chain(others).filter_map(accepted);
        olds.take(OLD_OBJECTS).find_map(|(stored, old)| {
            let changes = self.variations(&old, path, &hints).take(CHANGES_OF_EACH);
            let breach = self.first_breach(constraint, Some(&stored), changes, &budget)?;
            Some(Breach { old: Some(old), ..breach })
        })
    }

    fn first_breach(
        &self,
        constraint: Constraint,
        old: Option<&Value>,
        objects: impl Iterator<Item = Value>,
        budget: &SearchBudget,
    ) -> Option<Breach> {
        let mut best: Option<Breach> = None;
        let mut tries_left = usize::MAX;
        let causes = |rejection: &Rejection| {
            rejection
                .refusal
                .violations
                .iter()
                .filter(|violation| violation.check != ServerStep::RulesSkipped)
                .count()
        };
        for object in objects.take_while(|object| budget.spend(object)) {
            if tries_left == 0 || best.as_ref().is_some_and(|best| causes(&best.rejection) == 1) {
                break;
            }
            tries_left -= 1;
            let Err(rejection) = submit(self.resource, &object, old) else { continue };
            let mut violations = rejection.refusal.violations.iter();
            let Some(violation) = violations.find(|violation| {
                violation.constraint == Some(constraint) && violation.check != ServerStep::RuleError
            }) else {
                continue;
            };
            if best.as_ref().is_none_or(|best| causes(&rejection) < causes(&best.rejection)) {
                tries_left = tries_left.min(EXTRA_TRIES);
                best =
                    Some(Breach { object, old: None, cause: violation.cause.clone(), rejection });
            }
        }
        best
    }

    /// Replacements for `current` that just violate a keyword. Rules and junctors get none: they need a
    /// search.
    pub fn offenders(&self, constraint: Constraint, current: &Value) -> Vec<Value> {
        let (id, spec) = (constraint.spec, &self.schema()[constraint.spec]);
        let size = |limit: Option<i64>, step: i64, most| {
            limit?.checked_add(step).filter(|n| (0..=most).contains(n))
        };
        let string = |limit, step| {
            size(limit, step, MOST_CHARACTERS).map(|n| self.string_of(id, n as usize))
        };
        let collection =
            |limit, step| size(limit, step, MOST_ITEMS).map(|n| self.collection(id, n as usize));
        let stride = spec.limits.multiple_of.unwrap_or(1.0);
        let past = |bound: Option<Bound>, direction: f64| {
            bound.map(|bound| {
                number(if bound.exclusive { bound.value } else { bound.value + direction * stride })
            })
        };
        let changed = |change: &dyn Fn(&mut serde_json::Map<String, Value>)| {
            let mut members = current.as_object()?.clone();
            change(&mut members);
            Some(Value::Object(members))
        };
        let limits = &spec.limits;
        let offender = match constraint.keyword {
            Keyword::Required => {
                changed(&|members| drop(members.remove(&*spec.required[constraint.index])))
            }
            Keyword::AdditionalProperties => {
                changed(&|members| drop(members.insert("unknown".into(), json!("a"))))
            }
            Keyword::Minimum => past(limits.minimum, -1.0),
            Keyword::Maximum => past(limits.maximum, 1.0),
            Keyword::MultipleOf => current
                .as_f64()
                .map(|value| number(value + if stride > 1.0 { 1.0 } else { stride / 2.0 })),
            Keyword::MinLength => string(limits.min_length, -1),
            Keyword::MaxLength => string(limits.max_length, 1),
            Keyword::MinItems => collection(limits.min_items, -1),
            Keyword::MaxItems => collection(limits.max_items, 1),
            Keyword::MinProperties => collection(limits.min_properties, -1),
            Keyword::MaxProperties => collection(limits.max_properties, 1),
            Keyword::ListType | Keyword::ListMapKeys => {
                spec.items.map(|item| json!([self.value(item, 0), self.value(item, 0)]))
            }
            Keyword::Type | Keyword::IntOrString => {
                Some(if spec.declared_type == Some(Type::Boolean) { json!(1) } else { json!(true) })
            }
            Keyword::Enum | Keyword::Pattern | Keyword::Format => {
                return self.unknown_values(constraint, current);
            }
            _ => None,
        };
        offender.into_iter().collect()
    }

    /// Values of the right type that an enum, a pattern or a format is unlikely to know.
    fn unknown_values(&self, constraint: Constraint, current: &Value) -> Vec<Value> {
        let spec = &self.schema()[constraint.spec];
        let largest =
            spec.allowed.iter().filter_map(Value::as_i64).max().unwrap_or(i64::from(i32::MAX));
        match current {
            Value::Bool(value) => vec![json!(!value)],
            Value::Number(_) if !spec.int_or_string || constraint.keyword == Keyword::Enum => {
                vec![json!(largest.saturating_add(1))]
            }
            _ => {
                let least = spec.limits.min_length.unwrap_or(0).clamp(1, MOST_CHARACTERS) as usize;
                let marks =
                    ["!", " ", "a", "A", "0", "-", "/", "\n"].map(|mark| mark.repeat(least));
                let first =
                    if constraint.keyword == Keyword::Enum { "Unsupported" } else { "not valid!" };
                [first.to_owned()]
                    .into_iter()
                    .chain(marks)
                    .chain([String::new()])
                    .map(Value::from)
                    .collect()
            }
        }
    }
}
