//! Witnesses of the mutants of one CEL rule.
//!
//! The search changes the fields that the rule names, and runs the rule and its mutants on the changed value
//! alone. Only where they disagree is a whole object judged. A value on which the rule has a new cost has
//! taken a new branch, so later changes start from it too. The values do not depend on the mutants, so a
//! starting suite has tried all that a later run does from a constructed object.

use std::cell::LazyCell;

use crdvet_apiserver::construct::{SearchBudget, submit, value_at};
use crdvet_apiserver::{CompiledRule, Constraint, Resource, RuleVerdict, ServerStep};
use foldhash::HashSet;
use serde_json::Value;

use super::idle::{Effect, accepts, shows_change};
use super::moves::Moves;
use super::{REPAIR_BUDGET, Witness, WitnessFinder};
use crate::new_case::Requests;
use crate::site::Site;
use crate::{Mutant, NewCase, Purpose};

/// Counted in values, as [`SearchBudget`] does.
const SEARCH_BUDGET: usize = 12_000;
const RANDOM_CHANGES_PER_PLACE: usize = 30;
/// How many objects that other rules refuse are kept for each mutant, in case no clean one turns up.
const FALLBACKS: usize = 2;

/// An object to create, or to update an old one with.
#[derive(Clone)]
struct Trial {
    old: Option<Value>,
    object: Value,
}

/// A mutant that the search is for.
struct Quarry<'m> {
    mutant: &'m Mutant,
    rule: CompiledRule,
    witness: Option<NewCase>,
    fallbacks: Vec<Trial>,
    effect: Effect,
}

struct RuleSearch<'a> {
    finder: &'a WitnessFinder<'a>,
    resource: &'a Resource,
    site: &'a Site,
    constraint: Constraint,
    rule: &'a CompiledRule,
    quarries: Vec<Quarry<'a>>,
    /// The trials that took a new branch.
    seeds: Vec<Trial>,
    branches: HashSet<(RuleVerdict, u64)>,
    tried: HashSet<(Option<Value>, Value)>,
}

impl WitnessFinder<'_> {
    pub(super) fn rule_witnesses(
        &self,
        constraint: Constraint,
        mutants: &[Mutant],
    ) -> Vec<Witness> {
        let resource = self.recorder.resource();
        let quarries = mutants.iter().filter_map(|mutant| {
            Some(Quarry {
                mutant,
                rule: mutant.changed_rule(resource)?,
                witness: None,
                fallbacks: Vec::new(),
                effect: Effect::NotSeen,
            })
        });
        let mut search = RuleSearch {
            finder: self,
            resource,
            site: &mutants[0].site,
            constraint,
            rule: &resource.schema()[constraint.spec].rules[constraint.index],
            quarries: quarries.collect(),
            seeds: Vec::new(),
            branches: HashSet::default(),
            tried: HashSet::default(),
        };
        search.explore();
        search.use_fallbacks();
        let witness =
            |quarry: Quarry<'_>| Witness::of(quarry.witness, || quarry.effect == Effect::Masked);
        search.quarries.into_iter().map(witness).collect()
    }
}

impl RuleSearch<'_> {
    /// Tries each single change, then each pair of the likeliest ones, and then seeded combinations.
    fn explore(&mut self) -> Option<()> {
        let base = self.finder.reaching(&self.site.path)?;
        let is_transition = self.resource.is_transition_rule(self.site.id, self.rule);
        let moves =
            Moves::new(&self.finder.constructor, self.site, self.constraint, is_transition, &base);
        let budget = SearchBudget::of(SEARCH_BUDGET);
        let first = Trial { old: is_transition.then(|| base.clone()), object: base };
        self.attempt(first.clone(), &budget)?;
        for object in moves.systematic(&first.object) {
            if self.rule.optional_old_self {
                self.attempt(Trial { old: None, object: object.clone() }, &budget)?;
            }
            self.attempt(Trial { old: first.old.clone(), object }, &budget)?;
        }
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..RANDOM_CHANGES_PER_PLACE
            * (moves.places() + usize::from(is_transition)).saturating_sub(1)
        {
            let mut trial = random.choice(&self.seeds).unwrap_or(&first).clone();
            for _ in 0..random.usize(1..4) {
                let mut objects = Vec::from_iter(trial.old.iter_mut().chain([&mut trial.object]));
                // The old object, the new one, or both.
                if objects.len() == 2 && random.usize(..3) > 0 {
                    objects.remove(random.usize(..2));
                }
                moves.change_at_random(objects, &mut random);
            }
            self.attempt(trial, &budget)?;
        }
        Some(())
    }

    /// The value that the rule sees in an object.
    fn value_for_rule(&self, object: &Value) -> Option<Value> {
        let value = value_at(object, self.site.path.steps())?;
        Some(self.resource.with_defaults(self.site.id, value.clone()))
    }

    fn verdict(
        &self,
        rule: &CompiledRule,
        (old, value): &(Option<Value>, Value),
    ) -> (RuleVerdict, u64) {
        self.resource.run_rule((self.site.id, rule), value, old.as_ref())
    }

    fn values_of(&self, trial: &Trial) -> Option<(Option<Value>, Value)> {
        Some((
            trial.old.as_ref().and_then(|old| self.value_for_rule(old)),
            self.value_for_rule(&trial.object)?,
        ))
    }

    /// `None` ends the search.
    fn attempt(&mut self, trial: Trial, budget: &SearchBudget) -> Option<()> {
        let Some(values) = self.values_of(&trial).filter(|values| !self.tried.contains(values))
        else {
            return Some(());
        };
        let branch = self.verdict(self.rule, &values);
        let holds = branch.0 == RuleVerdict::Holds;
        let (resource, id) = (self.resource, self.site.id);
        let is_valid = LazyCell::new(|| resource.keywords_accept(id, &values.1));
        let mut told = Vec::new();
        for at in 0..self.quarries.len() {
            let quarry = &self.quarries[at];
            if quarry.witness.is_some() {
                continue;
            }
            let verdict = self.verdict(&quarry.rule, &values).0;
            if (verdict == RuleVerdict::Holds) != holds {
                told.push(at);
            }
            if shows_change(&quarry.mutant.mutation, (branch.0, verdict), || *is_valid) {
                self.note(&[at], Effect::Masked);
            }
        }
        let is_new = !self.branches.contains(&branch);
        if (is_new || !told.is_empty()) && *is_valid {
            if !told.is_empty() {
                if holds && accepts(self.resource, self.site.id, &values.1) {
                    self.note(&told, Effect::Real);
                }
                self.judge(&trial, branch.0, &told);
            }
            if is_new {
                self.branches.insert(branch);
                self.seeds.push(trial);
            }
        }
        let has_budget = budget.spend(&values.1);
        self.tried.insert(values);
        (has_budget && self.quarries.iter().any(|quarry| quarry.witness.is_none())).then_some(())
    }

    fn note(&mut self, positions: &[usize], effect: Effect) {
        for &at in positions {
            self.quarries[at].effect = effect.max(self.quarries[at].effect);
        }
    }

    /// Makes a case of a trial that no other constraint objects to. `told` are positions of quarries.
    fn judge(&mut self, trial: &Trial, verdict: RuleVerdict, told: &[usize]) {
        let Ok(stored) = trial.old.as_ref().map(|old| submit(self.resource, old, None)).transpose()
        else {
            return self.note(told, Effect::Real);
        };
        let outcome = submit(self.resource, &trial.object, stored.as_ref());
        if outcome.is_err() && verdict != RuleVerdict::Holds {
            self.note(told, Effect::Real);
        }
        let is_clean = match outcome {
            Ok(_) => verdict == RuleVerdict::Holds,
            Err(rejection) => rejection.refusal.violations.iter().all(|violation| {
                violation.constraint == Some(self.constraint) && violation.check == ServerStep::Rule
            }),
        };
        if is_clean {
            return self.offer(trial, told);
        }
        for &at in told {
            let fallbacks = &mut self.quarries[at].fallbacks;
            if fallbacks.len() < FALLBACKS {
                fallbacks.push(trial.clone());
            }
        }
    }

    /// Gives the trial's case to each of these quarries that fails it.
    fn offer(&mut self, trial: &Trial, told: &[usize]) {
        let Some(case) = self.case_of(trial) else { return };
        for &at in told {
            let quarry = &mut self.quarries[at];
            if self.finder.tells_apart(&case, quarry.mutant, Some(&quarry.rule)) {
                quarry.witness = Some(case.clone());
            }
        }
    }

    fn case_of(&self, trial: &Trial) -> Option<NewCase> {
        let checked_value = |object| value_at(object, self.site.path.steps()).cloned();
        let purpose = Purpose::Rule {
            field: self.site.field.clone(),
            old: trial.old.as_ref().and_then(checked_value),
            value: checked_value(&trial.object)?,
            message: if self.rule.message.is_empty() {
                &self.rule.text
            } else {
                &self.rule.message
            }
            .clone(),
        };
        let requests = match trial.clone() {
            Trial { old: Some(initial), object } => Requests::Update { initial, updated: object },
            Trial { old: None, object } => Requests::storing(self.resource, object),
        };
        self.finder.recorder.record(purpose, requests, |failed| failed == self.constraint)
    }

    /// A refused object may have other faults too. One that is to be accepted is repaired.
    fn use_fallbacks(&mut self) {
        for at in 0..self.quarries.len() {
            for trial in std::mem::take(&mut self.quarries[at].fallbacks) {
                if self.quarries[at].witness.is_some() {
                    break;
                }
                let holds = |rule, trial: &Trial| {
                    self.values_of(trial)
                        .map(|values| self.verdict(rule, &values).0 == RuleVerdict::Holds)
                };
                let usable = if holds(self.rule, &trial) == Some(true) {
                    let keeps = |object: &Value| {
                        let changed = Trial { old: trial.old.clone(), object: object.clone() };
                        holds(&self.quarries[at].rule, &changed) == Some(false)
                    };
                    let budget = SearchBudget::of(REPAIR_BUDGET);
                    let repaired =
                        self.finder.constructor.repair_within(trial.object.clone(), &budget, keeps);
                    repaired.map(|object| Trial { object, ..trial })
                } else {
                    Some(trial)
                };
                usable.iter().for_each(|trial| self.offer(trial, &[at]));
            }
        }
    }
}
