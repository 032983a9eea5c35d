//! Searches for a case that passes on a CRD and fails on one of its mutants.

mod examples;
mod idle;
mod keywords;
mod moves;
mod resize;
mod rules;
mod values;

use std::sync::{Mutex, PoisonError};

use crdvet_apiserver::construct::{Constructor, SearchBudget, size, value_at};
use crdvet_apiserver::{CompiledRule, Constraint, SpecId};
use crdvet_document::FieldPath;
use foldhash::HashMap;
use serde_json::Value;

use examples::Examples;
pub(crate) use values::Values;

use crate::mutation::MutantResources;
use crate::new_case::Recorder;
use crate::site::Site;
use crate::{Mutant, Mutation, NewCase};

/// What may be spent on making one object acceptable, in values that are judged.
const REPAIR_BUDGET: usize = 1_500;
/// Nobody would read a case whose object has more values. Nested minimum sizes soon demand that many.
const MOST_VALUES: usize = 5_000;
/// The name of a field that no schema has.
pub(crate) const UNKNOWN_FIELD: &str = "unknownField";

/// What the search for a witness of one mutant comes to.
#[derive(Clone)]
pub enum Witness {
    Found(Box<NewCase>),
    /// Accepted objects got to the changed place, and the change made no difference there.
    NoDifference,
    /// The search did not get there, or found a difference that it could not make a case of.
    NotFound,
}

impl Witness {
    pub fn case(&self) -> Option<&NewCase> {
        match self {
            Self::Found(case) => Some(case),
            Self::NoDifference | Self::NotFound => None,
        }
    }

    pub(crate) fn of(case: Option<NewCase>, is_idle: impl FnOnce() -> bool) -> Self {
        match case {
            Some(case) => Self::Found(Box::new(case)),
            None if is_idle() => Self::NoDifference,
            None => Self::NotFound,
        }
    }
}

pub(crate) struct WitnessFinder<'r> {
    pub constructor: Constructor<'r>,
    pub recorder: &'r Recorder<'r>,
    pub resources: MutantResources<'r>,
    constraints: HashMap<SpecId, Vec<Constraint>>,
    /// If there are any, searches start from these and not from constructed objects.
    examples: Option<Examples>,
    /// What the examples gave for each path.
    reached: Mutex<HashMap<FieldPath, Option<Value>>>,
}

impl<'r> WitnessFinder<'r> {
    pub fn new(recorder: &'r Recorder<'r>) -> Self {
        let resource = recorder.resource();
        let mut constraints = HashMap::<_, Vec<_>>::default();
        for constraint in resource.schema().constraints() {
            constraints.entry(constraint.spec).or_default().push(constraint);
        }
        let (constructor, resources) = (Constructor::new(resource), MutantResources::new(resource));
        Self {
            constructor,
            recorder,
            resources,
            constraints,
            examples: None,
            reached: Mutex::default(),
        }
    }

    /// Starts from those of a suite's objects that are accepted.
    pub fn starting_from(recorder: &'r Recorder<'r>, objects: &[Value]) -> Self {
        let finder = Self::new(recorder);
        Self { examples: Some(Examples::new(&finder.constructor, objects)), ..finder }
    }

    /// An accepted object that has some value at the path.
    fn reaching(&self, path: &FieldPath) -> Option<Value> {
        let Some(examples) = &self.examples else { return self.constructor.reaching(path) };
        let reached = || self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        let known = reached().get(path).cloned();
        known.unwrap_or_else(|| {
            let object = examples.reaching(&self.constructor, path.steps());
            reached().insert(path.clone(), object.clone());
            object
        })
    }

    fn accepted_value(&self, path: &FieldPath) -> Option<Value> {
        value_at(&self.reaching(path)?, path.steps()).cloned()
    }

    /// Whether two mutants change the same CEL rule.
    pub fn share_a_search(a: &Mutant, b: &Mutant) -> bool {
        a.mutation.rule_index().is_some() && a.source == b.source && a.site.id == b.site.id
    }

    /// One for each of the mutants, which must share a search. Several may get the same case.
    pub fn witnesses(&self, mutants: &[Mutant]) -> Vec<Witness> {
        if mutants.first().is_some_and(|first| self.is_too_large(&first.site)) {
            return vec![Witness::NotFound; mutants.len()];
        }
        match mutants.first().and_then(|first| self.changed_constraint(first)) {
            Some(rule) if mutants[0].mutation.rule_index().is_some() => {
                self.rule_witnesses(rule, mutants)
            }
            _ => {
                let witness =
                    |mutant| Witness::of(self.keyword_witness(mutant), || self.is_idle(mutant));
                mutants.iter().map(witness).collect()
            }
        }
    }

    pub fn constraints_of(&self, id: SpecId) -> &[Constraint] {
        self.constraints.get(&id).map_or(&[], Vec::as_slice)
    }

    fn changed_constraint(&self, mutant: &Mutant) -> Option<Constraint> {
        let changed =
            mutant.mutation.constraint(&self.recorder.resource().schema()[mutant.site.id])?;
        let mut constraints = self.constraints_of(mutant.site.id).iter().copied();
        constraints.find(|constraint| (constraint.keyword, constraint.index) == changed)
    }

    fn tells_apart(&self, case: &NewCase, mutant: &Mutant, rule: Option<&CompiledRule>) -> bool {
        // These change the words of a refusal even where another constraint makes them idle.
        let is_quoted = matches!(mutant.mutation, Mutation::Bound { .. } | Mutation::Pattern(_));
        self.resources.with(mutant, rule, |mutated| match is_quoted && case.is_refused() {
            true => case.is_accepted_by(mutated),
            false => !case.passes_on(mutated),
        })
    }

    /// An accepted object that has the parent of a path, in which the value at the path is then replaced.
    /// With `None` it is removed.
    pub fn placing(&self, path: &FieldPath, value: Option<&Value>) -> Option<Value> {
        let mut parent = path.clone();
        parent.pop()?;
        let is_set = value.is_some_and(|value| !value.is_null());
        let base = is_set.then(|| self.reaching(path)).flatten();
        let mut object = base.or_else(|| self.reaching(&parent))?;
        self.constructor.place(&mut object, path.steps(), value.cloned());
        (size(&object) <= MOST_VALUES).then_some(object)
    }

    /// Whether every object that has a value of this schema is too large for a case. The outermost
    /// list with a minimum size on the way to it is enough to tell.
    pub fn is_too_large(&self, site: &Site) -> bool {
        let schema = self.constructor.resource().schema();
        let mut lists = site.lineage.iter().filter(|&&id| schema[id].limits.min_items > Some(1));
        lists.next().is_some_and(|&id| size(&self.constructor.value(id, 0)) > MOST_VALUES)
    }

    /// As [`Self::placing`], with other fields changed until the object is accepted.
    pub fn accepted_with(&self, path: &FieldPath, value: Option<&Value>) -> Option<Value> {
        let (_, parent) = path.steps().split_last()?;
        let keeps = |object: &Value| {
            value_at(object, path.steps()) == value && value_at(object, parent).is_some()
        };
        let budget = SearchBudget::of(REPAIR_BUDGET);
        self.constructor.repair_within(self.placing(path, value)?, &budget, keeps)
    }
}
