//! Builds objects for a schema: valid ones, and ones that fail a chosen constraint.
//!
//! It guesses, then asks the model of the server. Nothing is returned that has not been replayed, and the same
//! schema always gives the same objects.

mod breach;
mod budget;
mod hints;
mod moves;
mod values;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crdvet_document::{FieldPath, Step};
use foldhash::HashMap;
use serde_json::{Value, json};

pub use breach::Breach;
pub use budget::{SearchBudget, size};
pub use hints::Hints;
pub use moves::{Alternatives, value_at};
pub use values::number;

use crate::{
    Compiled, Refusal, Request, Resource, ServerStep, SpecId, ValidationDirective, Violation,
};

/// How many helpful changes a second attempt weighs at each step.
const REPAIR_CHOICES: usize = 12;
/// The key of the one entry that a constructed map gets.
const MAP_KEY: &str = "a";

pub struct Constructor<'r> {
    resource: &'r Resource,
    parents: OnceLock<HashMap<SpecId, (SpecId, Step)>>,
    minimal: OnceLock<Option<Value>>,
    /// The answers of [`Self::reaching`], which many constraints share.
    reached: Mutex<HashMap<FieldPath, Arc<OnceLock<Option<Value>>>>>,
}

/// Why the server does not take an object that [`submit`] sends.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub refusal: Refusal,
    /// The object itself passed, and the write of its status did not.
    pub at_status: bool,
}

/// Sends an object as a client would: a create or an update, then its `status` through the subresource.
pub fn submit(
    resource: &Resource,
    object: &Value,
    old: Option<&Value>,
) -> Result<Value, Rejection> {
    let send = |object, request, at_status| {
        let outcome = resource.judge(object, request, ValidationDirective::Ignore).outcome;
        outcome.map_err(|refusal| Rejection { refusal, at_status })
    };
    let stored = send(object.clone(), old.map_or(Request::Create, Request::Update), false)?;
    let Some(status) = object.get("status").filter(|_| resource.has_status_subresource()) else {
        return Ok(stored);
    };
    let mut with_status = stored.clone();
    with_status["status"] = status.clone();
    send(with_status, Request::UpdateStatus(&stored), true)
}

impl<'r> Constructor<'r> {
    pub fn new(resource: &'r Resource) -> Self {
        Self {
            resource,
            parents: OnceLock::new(),
            minimal: OnceLock::new(),
            reached: Mutex::default(),
        }
    }

    pub fn resource(&self) -> &'r Resource {
        self.resource
    }

    fn schema(&self) -> &'r Compiled {
        self.resource.schema()
    }

    /// Where constructed objects hold a value of this schema: the first item of a list, the key `a` of a map.
    pub fn path_to(&self, spec: SpecId) -> FieldPath {
        let parents = self.parents.get_or_init(|| parents(self.schema()));
        let upward = std::iter::successors(parents.get(&spec), |(parent, _)| parents.get(parent));
        upward.map(|(_, step)| step.clone()).collect::<Vec<_>>().into_iter().rev().collect()
    }

    pub fn spec_at(&self, path: &[Step]) -> Option<SpecId> {
        self.schema().at(path)
    }

    /// A small object that the server accepts.
    pub fn minimal(&self) -> Option<&Value> {
        self.minimal.get_or_init(|| self.repair(self.skeleton(), |_| true)).as_ref()
    }

    fn skeleton(&self) -> Value {
        let mut object = self.value(Compiled::ROOT, 0);
        if !object.is_object() {
            object = json!({});
        }
        object["apiVersion"] = self.resource.gvk().api_version().into();
        object["kind"] = self.resource.gvk().kind.as_str().into();
        object["metadata"] = json!({"name": "example"});
        object
    }

    /// An accepted object that has some value at the path.
    pub fn reaching(&self, path: &FieldPath) -> Option<Value> {
        let mut all = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = Arc::clone(all.entry(path.clone()).or_default());
        drop(all);
        answer.get_or_init(|| self.search_reaching(path.steps())).clone()
    }

    fn search_reaching(&self, path: &[Step]) -> Option<Value> {
        let reaches = |object: &Value| value_at(object, path).is_some();
        // A required field exists wherever its parent does, so reuse the search for the parent.
        if let Some((_, parent)) = path.split_last()
            && reaches(&self.first_guess(parent)?)
        {
            let object = self.reaching(&parent.iter().cloned().collect())?;
            if reaches(&object) {
                return Some(object);
            }
        }
        self.repair(self.first_guess(path)?, reaches)
    }

    fn first_guess(&self, path: &[Step]) -> Option<Value> {
        let mut object = self.minimal().cloned().unwrap_or_else(|| self.skeleton());
        if value_at(&object, path).is_none() {
            self.place(&mut object, path, Some(self.value(self.spec_at(path)?, 0)));
        }
        Some(object)
    }

    /// An accepted variant of `base` that has `value` at the path, or lacks the field if `value` is
    /// `None`.
    pub fn with(&self, base: &Value, path: &FieldPath, value: Option<&Value>) -> Option<Value> {
        let mut object = base.clone();
        self.place(&mut object, path.steps(), value.cloned());
        let parent = path.steps().split_last().map_or(&[][..], |(_, parent)| parent);
        self.repair(object, |object| {
            value_at(object, path.steps()) == value && value_at(object, parent).is_some()
        })
    }

    /// Changes an object, one cause at a time, until the server accepts it. `keeps` must hold throughout.
    pub fn repair(&self, object: Value, keeps: impl Fn(&Value) -> bool) -> Option<Value> {
        if budget::size(&object) >= values::MOST_VALUES {
            return None;
        }
        let Err(rejection) = submit(self.resource, &object, None) else { return Some(object) };
        // In a union, the first change that helps may fill in the wrong member, and lead nowhere.
        let descend = |choices| {
            self.descend(
                object.clone(),
                rejection.clone(),
                &keeps,
                choices,
                &SearchBudget::default(),
            )
        };
        descend(1).or_else(|| descend(REPAIR_CHOICES))
    }

    /// As [`Self::repair`], for a caller that has other objects to try: it gives up early.
    pub fn repair_within(
        &self,
        object: Value,
        budget: &SearchBudget,
        keeps: impl Fn(&Value) -> bool,
    ) -> Option<Value> {
        let Err(rejection) = submit(self.resource, &object, None) else { return Some(object) };
        self.descend(object, rejection, &keeps, 1, budget)
    }

    /// At each step, takes the best of the first few changes that help.
    fn descend(
        &self,
        mut object: Value,
        mut rejection: Rejection,
        keeps: &dyn Fn(&Value) -> bool,
        choices: usize,
        budget: &SearchBudget,
    ) -> Option<Value> {
        loop {
            let violations = &rejection.refusal.violations;
            let violation = violations.iter().find(|violation| violation.constraint.is_some())?;
            let (path, mut hints) = self.around(violation)?;
            hints.add_values(value_at(&object, path.steps()).unwrap_or(&Value::Null));
            let left = |outcome: &Result<Value, Rejection>| outcome.as_ref().err().map(distance);
            let (outcome, better) = self
                .variations(&object, &path, &hints)
                .take_while(|candidate| budget.spend(candidate))
                .filter(|candidate| keeps(candidate))
                .map(|candidate| (submit(self.resource, &candidate, None), candidate))
                .filter(|(outcome, _)| left(outcome) < Some(distance(&rejection)))
                .take(choices)
                .min_by_key(|(outcome, _)| left(outcome))?;
            match outcome {
                Ok(_) => return Some(better),
                Err(next) => (object, rejection) = (better, next),
            }
        }
    }

    /// The path of the value that a violation is about, and hints for values that might pass.
    fn around(&self, violation: &Violation) -> Option<(FieldPath, Hints)> {
        let constraint = violation.constraint?;
        let steps = violation.path.steps();
        // Find the value that the constraint is on: a rule may blame a field below it.
        let owner =
            (0..=steps.len()).find(|&end| self.spec_at(&steps[..end]) == Some(constraint.spec));
        let path: FieldPath = steps[..owner.unwrap_or(steps.len())].iter().cloned().collect();
        let hints = match owner {
            Some(_) => Hints::for_constraint(self.schema(), constraint),
            None => Hints::for_branch(self.schema(), constraint.spec),
        };
        Some((path, hints))
    }
}

/// How each schema is first reached from the root.
fn parents(schema: &Compiled) -> HashMap<SpecId, (SpecId, Step)> {
    let mut parents = HashMap::default();
    let mut queue = std::collections::VecDeque::from([Compiled::ROOT]);
    while let Some(id) = queue.pop_front() {
        let spec = &schema[id];
        let properties =
            spec.properties.iter().map(|(name, child)| (*child, Step::Field(name.to_string())));
        let others = [
            spec.items.zip(Some(Step::Index(0))),
            spec.values().zip(Some(Step::Field(MAP_KEY.into()))),
        ];
        for (child, step) in properties.chain(others.into_iter().flatten()) {
            if child != Compiled::ROOT && !parents.contains_key(&child) {
                parents.insert(child, (id, step));
                queue.push_back(child);
            }
        }
    }
    parents
}

/// How far an object is from being accepted. Causes that keep the rules from running count for more.
fn distance(rejection: &Rejection) -> (bool, usize, usize) {
    let violations = &rejection.refusal.violations;
    let of_rules = violations
        .iter()
        .filter(|violation| matches!(violation.check, ServerStep::Rule | ServerStep::RuleError))
        .count();
    (!rejection.at_status, violations.len() - of_rules, of_rules)
}
