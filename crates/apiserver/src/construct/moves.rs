//! Small changes to an object, and a bounded, seeded search over them.

use crdvet_document::{FieldPath, Step};
use crdvet_schema::Type;
use serde_json::{Value, json};

use super::{Constructor, Hints, MAP_KEY, SearchBudget};
use crate::{Compiled, SpecId};

const MOST_PLACES: usize = 32;
const MOST_LEVELS: usize = 7;
const RANDOM_COMBINATIONS: usize = 600;

/// A path that the hints name, and the values to try there. `None` removes the field.
pub struct Alternatives {
    pub path: Vec<Step>,
    pub values: Vec<Option<Value>>,
}

/// One value for one place, by their positions among the [`Alternatives`].
struct Pick {
    place: usize,
    choice: usize,
}

pub fn value_at<'v>(object: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(object, |value, step| match step {
        Step::Field(name) => value.get(name),
        Step::Index(index) => value.get(index),
    })
}

impl Constructor<'_> {
    /// Sets a value, creating its parents as needed. `None` removes it.
    pub fn place(&self, object: &mut Value, path: &[Step], value: Option<Value>) {
        let Some((last, parents)) = path.split_last() else { return };
        if value.is_none() && value_at(object, path).is_none() {
            return;
        }
        let (mut parent, mut spec) = (object, Some(Compiled::ROOT));
        for step in parents {
            spec = spec.and_then(|id| self.schema().child(id, step));
            parent = self.entry(parent, step, spec, |variant| self.filler(spec, variant));
        }
        match (value, last, parent) {
            (Some(value), _, parent) => {
                let spec = spec.and_then(|id| self.schema().child(id, last));
                *self.entry(parent, last, spec, |_| Value::Null) = value;
            }
            (None, Step::Field(name), Value::Object(members)) => drop(members.remove(name)),
            (None, Step::Index(index), Value::Array(items)) => drop(items.remove(*index)),
            (None, ..) => {}
        }
    }

    /// The member or the item at a step, whose schema is `spec`. `make` gives it if it is not there.
    fn entry<'v>(
        &self,
        parent: &'v mut Value,
        step: &Step,
        spec: Option<SpecId>,
        make: impl FnOnce(usize) -> Value,
    ) -> &'v mut Value {
        match (step, parent) {
            (Step::Field(name), Value::Object(members)) => {
                if !members.contains_key(name) {
                    members.insert(name.clone(), make(0));
                }
                &mut members[name]
            }
            (Step::Index(index), Value::Array(items)) => {
                items.extend((items.len()..*index).map(|variant| self.filler(spec, variant)));
                items.extend((items.len() == *index).then(|| make(*index)));
                &mut items[*index]
            }
            (_, parent) => {
                *parent = if matches!(step, Step::Field(_)) { json!({}) } else { json!([]) };
                self.entry(parent, step, spec, make)
            }
        }
    }

    fn filler(&self, spec: Option<SpecId>, variant: usize) -> Value {
        spec.map_or(Value::Null, |id| self.value(id, variant))
    }

    /// Copies of an object that differ at or below a path, in the places that the hints speak of: first each
    /// single change, the likeliest first, then seeded combinations.
    pub fn variations<'a>(
        &'a self,
        object: &'a Value,
        path: &FieldPath,
        hints: &Hints,
    ) -> impl Iterator<Item = Value> + use<'a> {
        let places = self.alternatives(path, hints);
        let sizes: Vec<_> = places.iter().map(|place| place.values.len()).collect();
        single_picks(&sizes).into_iter().chain(combined_picks(sizes)).filter_map(move |picks| {
            let mut changed = object.clone();
            for Pick { place, choice } in picks {
                let Alternatives { path, values } = &places[place];
                self.place(&mut changed, path, values[choice].clone());
            }
            (changed != *object).then_some(changed)
        })
    }

    /// The places at or below a path that the hints speak of, each with values to try.
    pub fn alternatives(&self, path: &FieldPath, hints: &Hints) -> Vec<Alternatives> {
        let mut places = Vec::new();
        if let Some(spec) = self.spec_at(path.steps()) {
            self.find_alternatives(
                spec,
                &mut path.steps().to_vec(),
                0,
                hints,
                &SearchBudget::default(),
                &mut places,
            );
        }
        if path.steps().is_empty() && hints.mentions("metadata") {
            let names =
                hints.strings.iter().flat_map(|text| [json!(text), json!(format!("{text}a"))]);
            let path = ["metadata", "name"].map(|name| Step::Field(name.to_owned())).to_vec();
            places.insert(
                0,
                Alternatives { path, values: names.chain([json!("other")]).map(Some).collect() },
            );
        }
        places
    }

    /// Parents come before their children, so that a combination's later changes build on its earlier ones.
    fn find_alternatives(
        &self,
        id: SpecId,
        path: &mut Vec<Step>,
        depth: usize,
        hints: &Hints,
        budget: &SearchBudget,
        places: &mut Vec<Alternatives>,
    ) {
        if places.len() >= MOST_PLACES || depth > MOST_LEVELS || budget.is_spent() {
            return;
        }
        let spec = &self.schema()[id];
        if !path.is_empty() {
            let has_fields =
                spec.declared_type == Some(Type::Object) && !spec.properties.is_empty();
            let values =
                if has_fields { vec![self.value(id, 0)] } else { self.candidates(id, hints) };
            values.iter().for_each(|value| _ = budget.spend(value));
            let mut values: Vec<_> = values.into_iter().map(Some).collect();
            values.insert(1, None);
            places.push(Alternatives { path: path.clone(), values });
        }
        let is_wanted = |name: &str| hints.mentions(name) || (hints.all_members && depth == 0);
        let named = spec
            .properties
            .iter()
            .filter(|(name, _)| is_wanted(name) && !(path.is_empty() && &**name == "metadata"));
        let mut children: Vec<_> =
            named.map(|(name, child)| (Step::Field(name.to_string()), *child)).collect();
        children.extend(spec.values().map(|child| (Step::Field(MAP_KEY.to_owned()), child)));
        // A rule that compares the items of its list needs two of them.
        let items = if depth == 0 && (hints.mentions("exists_one") || hints.mentions("exists")) {
            2
        } else {
            1
        };
        children.extend((0..items).filter_map(|index| Some((Step::Index(index), spec.items?))));
        for (step, child) in children {
            path.push(step);
            self.find_alternatives(child, path, depth + 1, hints, budget, places);
            path.pop();
        }
    }
}

/// Each place with its first value, then each with its second, and so on. `sizes` counts their values.
fn single_picks(sizes: &[usize]) -> Vec<Vec<Pick>> {
    let mut singles = Vec::new();
    for choice in 0..sizes.iter().copied().max().unwrap_or(0) {
        let places = (0..sizes.len()).filter(|&place| choice < sizes[place]);
        singles.extend(places.map(|place| vec![Pick { place, choice }]));
    }
    singles
}

/// Values for several places at once. Rounds take turns to change a quarter, a half and three quarters of them.
fn combined_picks(sizes: Vec<usize>) -> impl Iterator<Item = Vec<Pick>> {
    let rounds = if sizes.len() > 1 { RANDOM_COMBINATIONS } else { 0 };
    let mut random = fastrand::Rng::with_seed(0);
    let combinations = (0..rounds).map(move |round| {
        let mut picks = Vec::new();
        for (place, &size) in sizes.iter().enumerate() {
            // The first values are the simplest, so half of the picks come from them.
            let among = if random.bool() { size.min(3) } else { size };
            if random.usize(..4) <= round % 3 {
                picks.push(Pick { place, choice: random.usize(..among) });
            }
        }
        picks
    });
    combinations.filter(|picks| picks.len() > 1)
}
