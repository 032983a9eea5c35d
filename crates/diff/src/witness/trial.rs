//! The search for one witness: try an object on both CRDs, and see that this change is the cause.

use std::hash::BuildHasher;

use crdvet_apiserver::construct::{Constructor, SearchBudget, submit, value_at};
use crdvet_apiserver::{Constraint, ServerStep, SpecId, Violation};
use crdvet_document::{FieldPath, Step};
use crdvet_schema::{Edge, Keyword, Schema};
use foldhash::HashSet;
use foldhash::quality::FixedState;
use serde_json::Value;

use super::Witness;
use super::replays::Replayer;
use crate::cel::is_transition_rule;
use crate::change::{Loss, Probe, SearchTarget};
use crate::pair::Pair;

/// How many candidates that the old CRD refuses are repaired and tried again.
const REPAIRS: usize = 3;
/// Mending takes a step for each fault, and each step judges the whole object.
const MOST_MENDED_FAULTS: usize = 100;
/// How many stored objects are tried as the start of a transition.
const STARTS: usize = 6;
const TRIES_PER_START: usize = 100;

pub(super) struct Trial<'t> {
    pub sides: Pair<&'t Constructor<'t>>,
    replayers: Pair<&'t Replayer<'t>>,
    pub target: SearchTarget<'t>,
    /// Where objects hold a value of the target's schemas, and those schemas as compiled.
    pub path: FieldPath,
    pub specs: Pair<SpecId>,
    /// What the new CRD is expected to refuse by; `None` where it is expected to drop something.
    pub constraint: Option<Constraint>,
    /// The value that is dropped or refused.
    pub focus: FieldPath,
    budget: SearchBudget,
}

pub(super) struct Proof {
    pub witness: Witness,
    /// Ratcheting does not cover a rule that ends in an error.
    pub is_never_forgiven: bool,
    /// `None` if the object is refused.
    pub loss: Option<Loss>,
}

/// A name that no schema is likely to declare.
pub(super) const UNKNOWN_FIELD: &str = "undeclared";

impl<'t> Trial<'t> {
    pub fn new(
        sides: Pair<&'t Constructor<'t>>,
        replayers: Pair<&'t Replayer<'t>>,
        target: SearchTarget<'t>,
    ) -> Option<Self> {
        let path = path_to(target.old)?;
        let specs = sides.map(|side| side.spec_at(path.steps())).both()?;
        let position = |keyword, found: Option<usize>| Some((keyword, found?));
        let expected = match target.probe {
            Probe::Against(keyword) => Some((keyword, 0)),
            Probe::Omit(name) => position(
                Keyword::Required,
                target.new.required().position(|required| required == name),
            ),
            Probe::Rule(rule) => position(
                Keyword::Validations,
                target.new.list(Keyword::Validations).position(|entry| entry.id() == rule.id()),
            ),
            Probe::Set(_) | Probe::UnknownField | Probe::Null => None,
        };
        let constraint = expected.map(|(keyword, index)| Constraint {
            source: target.new.keyword_or_self(keyword).id(),
            spec: specs.new,
            keyword,
            index,
        });
        let focus = match target.probe {
            Probe::Set(name) | Probe::Omit(name) => path.clone().field(name),
            Probe::UnknownField => path.clone().field(UNKNOWN_FIELD),
            _ => path.clone(),
        };
        Some(Self {
            sides,
            replayers,
            target,
            path,
            specs,
            constraint,
            focus,
            budget: SearchBudget::default(),
        })
    }

    pub fn search(&self, base: &Value) -> Option<Proof> {
        let rule = self.rule();
        let is_transition = rule.is_some_and(|rule| is_transition_rule(&rule.text));
        if (!is_transition || rule.is_some_and(|rule| rule.optional_old_self))
            && let Some(proof) = self.first_proof(None, self.candidates(base))
        {
            return Some(proof);
        }
        let others = is_transition.then(|| self.candidates(base).take(TRIES_PER_START))?;
        let is_storable = |start: &Value| {
            self.old_accepts(start, None) && submit(self.sides.new.resource(), start, None).is_ok()
        };
        let starts = [base.clone()]
            .into_iter()
            .chain(others)
            .take_while(|start| self.budget.spend(start))
            .filter(is_storable);
        starts.take(STARTS).find_map(|start| {
            self.first_proof(Some(&start), self.candidates(&start).take(TRIES_PER_START))
        })
    }

    /// An object that reaches the place. If it can, it also meets the other changes to the CRD, so
    /// that a witness has one fault, and none that keeps the rules from running.
    pub fn base(&self) -> Option<Value> {
        let reached =
            if matches!(self.target.probe, Probe::Set(_)) { &self.focus } else { &self.path };
        let base = self.sides.old.reaching(reached)?;
        let is_worth_mending = self.harm(&base, None).is_none()
            && self.replayers.new.replay(&base, None).violations().len() <= MOST_MENDED_FAULTS;
        let keeps = |object: &Value| value_at(object, reached.steps()).is_some();
        let mended = is_worth_mending.then(|| self.sides.new.repair(base.clone(), keeps)).flatten();
        Some(
            mended
                .filter(|mended| *mended != base && self.old_accepts(mended, None))
                .unwrap_or(base),
        )
    }

    fn first_proof(
        &self,
        before: Option<&Value>,
        objects: impl Iterator<Item = Value>,
    ) -> Option<Proof> {
        let (mut refused, mut chances) = (Vec::new(), if before.is_none() { REPAIRS } else { 0 });
        // Random combinations often come to the same object.
        let (mut tried, hasher) = (HashSet::default(), FixedState::default());
        for object in objects.take_while(|object| self.budget.spend(object)) {
            let is_new = tried.insert(hasher.hash_one(&object));
            let Some(proof) = is_new.then(|| self.harm(&object, before)).flatten() else {
                continue;
            };
            if self.old_accepts(&object, before) {
                return Some(proof);
            }
            if chances > 0 {
                chances -= 1;
                refused.extend(Some(object).filter(|object| !self.fails_old_constraint(object)));
            }
        }
        refused.into_iter().find_map(|object| {
            let mended =
                self.sides.old.repair(object, |object| self.harm(object, None).is_some())?;
            self.harm(&mended, None).filter(|_| self.old_accepts(&mended, None))
        })
    }

    /// Whether the old CRD refuses an object by the old form of the changed rule or junctor. Repairing
    /// that would repeat the search that has just failed.
    fn fails_old_constraint(&self, object: &Value) -> bool {
        let Some(changed) = self.constraint else { return false };
        let outcome = submit(self.sides.old.resource(), object, None);
        let violations =
            outcome.err().into_iter().flat_map(|rejection| rejection.refusal.violations);
        let new_rules = &self.sides.new.resource().schema()[self.specs.new].rules;
        let old_rules = &self.sides.old.resource().schema()[self.specs.old].rules;
        let is_old_form = |constraint: Constraint| match constraint.keyword {
            _ if (constraint.spec, constraint.keyword) != (self.specs.old, changed.keyword) => {
                false
            }
            Keyword::Validations => {
                new_rules.iter().all(|new| new.text != old_rules[constraint.index].text)
            }
            keyword => matches!(keyword, Keyword::AnyOf | Keyword::OneOf | Keyword::Not),
        };
        violations.filter_map(|violation| violation.constraint).any(is_old_form)
    }

    /// Uses strict field validation. If the change drops a value, the old CRD must also keep that
    /// value.
    fn old_accepts(&self, object: &Value, before: Option<&Value>) -> bool {
        let replay = self.replayers.old.replay(object, before);
        let Some(Ok(stored)) = &replay.outcome else { return false };
        (self.constraint.is_some() || value_at(stored, self.focus.steps()).is_some())
            && replay.unknown_fields().is_empty()
    }

    /// What the new CRD does to an object because of this change.
    fn harm(&self, object: &Value, before: Option<&Value>) -> Option<Proof> {
        let proof = |outcome, loss| {
            let witness = Witness { object: object.clone(), before: before.cloned(), outcome };
            Proof { witness, loss, is_never_forgiven: false }
        };
        let replay = self.replayers.new.replay(object, before);
        let outcome = replay.outcome.as_ref()?;
        let mut violations = replay.violations().iter();
        if let Some(violation) = violations.find(|violation| self.is_to_blame(violation)) {
            let is_never_forgiven = violation.check == ServerStep::RuleError;
            return Some(Proof { is_never_forgiven, ..proof(violation.cause.to_string(), None) });
        }
        match self.target.probe {
            Probe::Null => {
                let effect = match value_at(outcome.as_ref().ok()?, self.focus.steps()) {
                    Some(Value::Null) => return None,
                    Some(_) => "is replaced by the default",
                    None => "is dropped",
                };
                Some(proof(format!("the null at {} {effect}", self.focus), Some(Loss::Nulls)))
            }
            Probe::Set(_) | Probe::UnknownField => {
                let lost = replay
                    .unknown_fields()
                    .iter()
                    .find(|unknown| unknown.path.steps().starts_with(self.focus.steps()))?;
                let outcome = format!(
                    "unknown field \"{}\": kubectl's request is refused, and any other loses the value",
                    lost.field
                );
                Some(proof(outcome, Some(Loss::Values)))
            }
            _ => None,
        }
    }

    fn is_to_blame(&self, violation: &Violation) -> bool {
        let Some(expected) = self.constraint else {
            return violation.check == ServerStep::Schema
                && violation.path.steps().starts_with(self.focus.steps());
        };
        let kin = |keyword| match keyword {
            Keyword::IntOrString => Keyword::Type,
            Keyword::ExclusiveMinimum => Keyword::Minimum,
            Keyword::ExclusiveMaximum => Keyword::Maximum,
            other => other,
        };
        // A value of the wrong type under a format is refused in the format's name.
        let is_kin = |found| {
            kin(found) == expected.keyword
                || (found, expected.keyword) == (Keyword::Format, Keyword::Type)
        };
        violation.check != ServerStep::RuleCost
            && violation.constraint.is_some_and(|found| {
                (found.spec, found.index) == (expected.spec, expected.index)
                    && is_kin(found.keyword)
            })
    }

    fn rule(&self) -> Option<&'t crdvet_apiserver::CompiledRule> {
        let constraint =
            self.constraint.filter(|constraint| constraint.keyword == Keyword::Validations)?;
        self.sides.new.resource().schema()[constraint.spec].rules.get(constraint.index)
    }
}

/// The first item of each list on the way, and the key `a` of each map.
pub(super) fn path_to(schema: Schema<'_>) -> Option<FieldPath> {
    let step = |schema: Schema<'_>| match schema.edge() {
        Edge::Property(name) => Some(Step::Field(name.to_owned())),
        Edge::AdditionalProperties => Some(Step::Field("a".to_owned())),
        Edge::Items => Some(Step::Index(0)),
        _ => None,
    };
    let steps: Option<Vec<_>> =
        schema.ancestors().filter(|schema| schema.edge() != Edge::Root).map(step).collect();
    Some(steps?.into_iter().rev().collect())
}
