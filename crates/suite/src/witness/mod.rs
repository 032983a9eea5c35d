//! Searches for a case that passes on a CRD and fails on one of its mutants.

mod keywords;
mod moves;
mod rules;
mod values;

use crdvet_apiserver::construct::{Constructor, SearchBudget, size, value_at};
use crdvet_apiserver::{CompiledRule, Constraint, SpecId};
use crdvet_document::FieldPath;
use foldhash::HashMap;
use serde_json::Value;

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

pub(crate) struct WitnessFinder<'r> {
    pub constructor: Constructor<'r>,
    pub recorder: &'r Recorder<'r>,
    pub resources: MutantResources<'r>,
    constraints: HashMap<SpecId, Vec<Constraint>>,
}

impl<'r> WitnessFinder<'r> {
    pub fn new(recorder: &'r Recorder<'r>) -> Self {
        let resource = recorder.resource();
        let mut constraints = HashMap::<_, Vec<_>>::default();
        for constraint in resource.schema().constraints() {
            constraints.entry(constraint.spec).or_default().push(constraint);
        }
        let (constructor, resources) = (Constructor::new(resource), MutantResources::new(resource));
        Self { constructor, recorder, resources, constraints }
    }

    /// Whether two mutants change the same CEL rule.
    pub fn share_a_search(a: &Mutant, b: &Mutant) -> bool {
        a.mutation.rule_index().is_some() && a.source == b.source && a.site.id == b.site.id
    }

    /// One for each of the mutants, which must share a search. Several may get the same case.
    pub fn witnesses(&self, mutants: &[Mutant]) -> Vec<Option<NewCase>> {
        if mutants.first().is_some_and(|first| self.is_too_large(&first.site)) {
            return vec![None; mutants.len()];
        }
        match mutants.first().and_then(|first| self.changed_constraint(first)) {
            Some(rule) if mutants[0].mutation.rule_index().is_some() => {
                self.rule_witnesses(rule, mutants)
            }
            _ => mutants.iter().map(|mutant| self.keyword_witness(mutant)).collect(),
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
        let base = is_set.then(|| self.constructor.reaching(path)).flatten();
        let mut object = base.or_else(|| self.constructor.reaching(&parent))?;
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
