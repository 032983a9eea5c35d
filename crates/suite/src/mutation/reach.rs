//! Finds the few cases that could notice a mutant, so that no other is played on it.

use std::cell::Cell;

use crdvet_apiserver::{Compiled, CompiledRule, Constraint, Resource, RuleVerdict, SpecId};
use crdvet_document::FieldPath;
use crdvet_schema::{Keyword, Release};
use foldhash::HashMap;
use serde_json::Value;

use super::{Mutant, MutantResources, Mutation};
use crate::case::{ObjectChange, Script};
use crate::client::{Servers, play};
use crate::patch;

/// A case that passes. A version that is `None` is the one that is mutated.
pub(crate) struct CaseOnMutants<'a, 't> {
    pub script: &'a Script<'t>,
    pub patched: Option<Resource>,
    pub first: Option<&'a Resource>,
    pub last: Option<&'a Resource>,
}

/// A case with what the original CRD makes of it.
pub(crate) struct PlayedCase<'a, 't> {
    case: CaseOnMutants<'a, 't>,
    /// Those that it sends, with their defaults.
    objects: Vec<Value>,
    faults: Vec<(FieldPath, Option<Constraint>)>,
    /// False if it expects the words of another release. It then notices only other faults.
    passes_as_worded: bool,
}

impl<'a, 't> CaseOnMutants<'a, 't> {
    pub fn of_one_version(script: &'a Script<'t>) -> Self {
        Self { script, patched: None, first: None, last: None }
    }

    fn servers<'r>(&'r self, mutated: &'r Resource) -> Servers<'r> {
        let (first, last) = (self.first.unwrap_or(mutated), self.last.unwrap_or(mutated));
        Servers { patched: self.patched.as_ref(), first, last }
    }

    pub fn played_on(self, original: &Resource) -> Option<PlayedCase<'a, 't>> {
        let script = self.script;
        let answer = play(script, self.servers(original), &Cell::new(Release::OLDEST)).ok()?;
        let initial = original.read(script.initial.clone());
        let changed = match &script.change {
            Some(ObjectChange::Patch(patch, _)) => patch::object(&initial, patch),
            Some(_) => Some(script.last_object().clone()),
            None => None,
        };
        let changed =
            changed.map(|object| original.read(object)).filter(|object| *object != initial);
        let objects = [initial].into_iter().chain(changed).collect();
        let faults = answer.faults();
        Some(PlayedCase {
            passes_as_worded: answer.check(script).is_ok(),
            case: self,
            objects,
            faults,
        })
    }
}

impl PlayedCase<'_, '_> {
    fn fails_on(&self, mutated: &Resource) -> bool {
        let script = self.case.script;
        let Ok(answer) = play(script, self.case.servers(mutated), &Cell::new(Release::OLDEST))
        else {
            return true;
        };
        match self.passes_as_worded {
            true => answer.check(script).is_err(),
            false => {
                let faults = answer.faults();
                self.faults.iter().any(|(path, _)| faults.iter().all(|(other, _)| other != path))
            }
        }
    }

    pub fn into_objects(self) -> Vec<Value> {
        self.objects
    }

    pub fn constraints(&self) -> impl Iterator<Item = Constraint> {
        self.faults.iter().filter_map(|(_, constraint)| *constraint)
    }

    /// Whether the server validates a merged object, which is none of [`Self::objects`].
    fn merges(&self) -> bool {
        matches!(self.case.script.change, Some(ObjectChange::Apply(_)))
    }
}

/// How likely a case is to notice a mutant, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Prospect {
    /// The changed constraint refuses its object.
    RefusedByIt,
    /// It is accepted, with a value that the change is about.
    HasTellingValue,
    Possible,
}

/// Whether a case notices a CEL rule whose text has changed only in its error message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum QuotedRules {
    Count,
    DoNotCount,
}

/// For each schema, the cases that have a value for it, with those values.
pub(crate) struct Reach<'p, 'a, 't> {
    cases: &'p [PlayedCase<'a, 't>],
    values: HashMap<SpecId, Vec<(usize, Vec<&'p Value>)>>,
}

impl<'p, 'a, 't> Reach<'p, 'a, 't> {
    pub fn new(schema: &Compiled, cases: &'p [PlayedCase<'a, 't>]) -> Self {
        let mut reach = Self { cases, values: HashMap::default() };
        for (position, case) in cases.iter().enumerate() {
            case.objects
                .iter()
                .for_each(|object| reach.add(schema, position, Compiled::ROOT, object));
        }
        reach
    }

    fn add(&mut self, schema: &Compiled, case: usize, id: SpecId, value: &'p Value) {
        let cases = self.values.entry(id).or_default();
        match cases.last_mut().filter(|(last, _)| *last == case) {
            Some((_, values)) if values.last() == Some(&value) => return,
            Some((_, values)) => values.push(value),
            None => cases.push((case, vec![value])),
        }
        match (value, schema[id].items) {
            (Value::Array(items), Some(id)) => {
                items.iter().for_each(|item| self.add(schema, case, id, item))
            }
            (Value::Object(members), _) => {
                for (name, member) in members {
                    if let Some(id) = schema[id].member(name) {
                        self.add(schema, case, id, member);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn notices(
        &self,
        resources: &MutantResources<'_>,
        (mutant, changed_rule): (&Mutant, Option<&CompiledRule>),
        quoted_rules: QuotedRules,
    ) -> bool {
        let (original, id) = (resources.original, mutant.site.id);
        let changed = mutant.mutation.constraint(&original.schema()[id]);
        let prospect = |(position, values): &'_ (usize, Vec<&Value>)| {
            let case = &self.cases[*position];
            let failed_here = || case.constraints().filter(|constraint| constraint.spec == id);
            if failed_here().any(|failed| Some((failed.keyword, failed.index)) == changed) {
                Some(Prospect::RefusedByIt)
            } else if values.iter().any(|value| is_telling(mutant, original, value)) {
                Some(if case.faults.is_empty() {
                    Prospect::HasTellingValue
                } else {
                    Prospect::Possible
                })
            } else {
                // One keyword's failure can hide that of another.
                (case.merges() || failed_here().next().is_some()).then_some(Prospect::Possible)
            }
        };
        let reaching = self.values.get(&id).into_iter().flatten();
        let mut likely: Vec<_> =
            reaching.filter_map(|reaching| Some((prospect(reaching)?, reaching))).collect();
        likely.sort_by_key(|(prospect, _)| *prospect);
        if likely.is_empty() {
            return false;
        }
        resources.with(mutant, changed_rule, |mutated| {
            likely.iter().any(|(prospect, (position, values))| {
                let case = &self.cases[*position];
                let is_worth_playing = changed_rule.is_none_or(|rule| {
                    let may_quote_it =
                        quoted_rules == QuotedRules::Count && rule.message.is_empty();
                    *prospect == Prospect::RefusedByIt && may_quote_it
                        || rule_may_differ(original, (mutant, rule), case, values)
                });
                is_worth_playing && case.fails_on(mutated)
            })
        })
    }
}

/// Running two rules on one value costs far less than playing a case.
fn rule_may_differ(
    original: &Resource,
    (mutant, changed): (&Mutant, &CompiledRule),
    case: &PlayedCase<'_, '_>,
    values: &[&Value],
) -> bool {
    let (id, index) = (mutant.site.id, mutant.mutation.rule_index().unwrap_or_default());
    let rule = &original.schema()[id].rules[index];
    let is_update = case.case.script.change.is_some();
    // At the root, the server drops and restores `status` before a rule sees it.
    if case.merges() || id == Compiled::ROOT || is_update && original.is_transition_rule(id, rule) {
        return true;
    }
    let verdict = |rule, value| original.run_rule((id, rule), value, None).0;
    // Where every request of the case is accepted, the original rule is known to hold.
    let is_accepted = case.faults.is_empty() && case.case.patched.is_none();
    values.iter().any(|value| {
        verdict(changed, value)
            != if is_accepted { RuleVerdict::Holds } else { verdict(rule, value) }
    })
}

/// Whether the mutant may treat a value differently, where the original schema accepts it.
fn is_telling(mutant: &Mutant, original: &Resource, value: &Value) -> bool {
    let spec = &original.schema()[mutant.site.id];
    match &mutant.mutation {
        Mutation::Bound { from, to, .. } => {
            let measure = match value {
                Value::String(text) => Some(text.chars().count() as f64),
                Value::Array(items) => Some(items.len() as f64),
                Value::Object(members) => Some(members.len() as f64),
                other => other.as_f64(),
            };
            measure.is_some_and(|measure| (from.min(*to)..=from.max(*to)).contains(&measure))
        }
        Mutation::EnumValueRemoved(removed) => value == removed,
        Mutation::Default(_) | Mutation::KeywordRemoved(Keyword::Default) => {
            value.is_object() || value.is_array() || spec.default.as_ref() == Some(value)
        }
        Mutation::KeywordRemoved(Keyword::Nullable) => value.is_null(),
        // These change what is stored, or what a CEL rule sees.
        Mutation::KeywordRemoved(keyword) => {
            matches!(keyword, Keyword::PreserveUnknownFields | Keyword::Format | Keyword::ListType)
        }
        Mutation::MadeSet | Mutation::MapKeyRemoved(_) => value.get(1).is_some(),
        Mutation::MadeRequired(name) => mutant.site.path.is_empty() || value.get(&**name).is_none(),
        Mutation::FieldRemoved(name) => value.get(&**name).is_some(),
        Mutation::Type(_) => !value.is_i64(),
        Mutation::Pattern(_) | Mutation::MadeOptional(_) | Mutation::RuleRemoved { .. } => false,
        Mutation::Exclusive { .. } | Mutation::RuleEdited { .. } => true,
        Mutation::StatusSubresourceRemoved => value.get("status").is_some(),
    }
}
