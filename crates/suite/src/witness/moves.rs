//! The changes to an object that may send a CEL rule down another branch.

use std::collections::BTreeSet;

use crdvet_apiserver::Constraint;
use crdvet_apiserver::construct::{Alternatives, Constructor, Hints, value_at};
use crdvet_document::Step;
use serde_json::{Value, json};

use super::resize;
use crate::site::Site;

/// How many values of each place are the likeliest.
const LIKELY: usize = 3;
const MOST_PAIRS: usize = 150;
const MOST_PARTS: u16 = 130;

pub(super) struct Moves<'a> {
    constructor: &'a Constructor<'a>,
    /// The length of the path to the rule's own value.
    depth: usize,
    /// The fields that the rule names, each with the values that its own keywords allow.
    places: Vec<Alternatives>,
    compares_items: bool,
}

impl<'a> Moves<'a> {
    pub fn new(
        constructor: &'a Constructor<'a>,
        site: &Site,
        rule: Constraint,
        is_transition: bool,
        base: &Value,
    ) -> Self {
        let (resource, schema) = (constructor.resource(), constructor.resource().schema());
        let (hints, text) =
            (Hints::for_constraint(schema, rule), &schema[site.id].rules[rule.index].text);
        let hints = if is_transition { hints.or_all_members(&schema[site.id]) } else { hints };
        let is_quoted = |value: &Option<Value>| {
            let value = value.as_ref().and_then(Value::as_str);
            value.is_some_and(|value| {
                ['\'', '"'].iter().any(|quote| text.contains(&format!("{quote}{value}{quote}")))
            })
        };
        let mut places = constructor.alternatives(&site.path, &hints);
        for Alternatives { path, values } in &mut places {
            let Some(id) = schema.at(path) else { continue };
            if let Some(Value::String(accepted)) = value_at(base, path) {
                values.extend(texts_like(accepted, text).into_iter().map(Some));
            }
            values.retain(|value| match value {
                Some(value) => {
                    resource.keywords_accept(id, &resource.with_defaults(id, value.clone()))
                }
                None => *path != site.path.steps(),
            });
            values.sort_by_key(|value| !is_quoted(value));
            // The values of an enum that the rule does not name are all alike to it.
            if !schema[id].allowed.is_empty() {
                values.truncate(values.iter().filter(|value| is_quoted(value)).count() + LIKELY);
            }
        }
        places.retain(|place| !place.values.is_empty());
        Self {
            constructor,
            depth: site.path.steps().len(),
            places,
            compares_items: hints.mentions("exists_one"),
        }
    }

    pub fn places(&self) -> usize {
        self.places.len()
    }

    /// Each single change, also with the item that it is in repeated. Then pairs of likely changes.
    pub fn systematic(&self, base: &Value) -> impl Iterator<Item = Value> {
        let choices = move |most: usize| {
            let longest = self.places.iter().map(|place| place.values.len()).max().unwrap_or(0);
            (0..longest.min(most)).flat_map(move |choice| {
                self.places
                    .iter()
                    .filter_map(move |place| Some((&place.path, place.values.get(choice)?)))
            })
        };
        let changed = |object: &Value, (path, value): (&Vec<Step>, &Option<Value>)| {
            let mut object = object.clone();
            self.constructor.place(&mut object, path, value.clone());
            object
        };
        let singles = choices(usize::MAX).flat_map(move |choice| {
            let object = changed(base, choice);
            let repeated =
                self.items_along(choice.0).map(|item| self.with_repeated(object.clone(), item));
            let mixed = self
                .items_along(choice.0)
                .filter_map(|item| self.with_odd_one(base, &object, item));
            let repeated = Vec::from_iter(repeated.chain(mixed));
            [object].into_iter().chain(repeated)
        });
        let pairs = choices(LIKELY).enumerate().flat_map(move |(position, second)| {
            let firsts = choices(LIKELY).take(position).filter(move |first| first.0 != second.0);
            firsts.map(move |first| {
                let (outer, inner) =
                    if first.0.len() <= second.0.len() { (first, second) } else { (second, first) };
                changed(&changed(base, outer), inner)
            })
        });
        singles.chain(pairs.take(MOST_PAIRS))
    }

    /// Makes the same change to each of the objects.
    pub fn change_at_random(&self, objects: Vec<&mut Value>, random: &mut fastrand::Rng) {
        let Some(Alternatives { path, values }) = random.choice(&self.places) else { return };
        let among = if random.bool() { values.len().min(LIKELY) } else { values.len() };
        let value = &values[random.usize(..among)];
        // A rule that compares items takes its deeper branches only if they have much in common.
        let items = Vec::from_iter(self.items_along(path).filter(|_| random.usize(..3) == 0));
        for object in objects {
            self.constructor.place(object, path, value.clone());
            if let Some(item) = items.first() {
                *object = self.with_repeated(object.take(), item);
            }
        }
    }

    /// The paths of the list items, inside the rule's own value, that a path leads through.
    fn items_along<'p>(&self, path: &'p [Step]) -> impl Iterator<Item = &'p [Step]> + use<'p> {
        (self.depth..path.len())
            .filter(|&at| matches!(path[at], Step::Index(_)))
            .map(|at| &path[..=at])
    }

    /// The list becomes two copies of its item in `base`, and the changed item. That tells `all` from
    /// `exists` in a rule that wants the items to be unique.
    fn with_odd_one(&self, base: &Value, changed: &Value, item: &[Step]) -> Option<Value> {
        let odd = value_at(changed, item)?;
        let list = &item[..item.len() - 1];
        let usual = match value_at(base, item) {
            Some(usual) => usual.clone(),
            None => self.constructor.value(self.constructor.spec_at(item)?, 0),
        };
        let mut object = (self.compares_items && usual != *odd).then(|| changed.clone())?;
        self.constructor.place(&mut object, list, Some(json!([usual, usual, odd])));
        Some(object)
    }

    /// Its list becomes two copies of the item.
    fn with_repeated(&self, mut object: Value, item: &[Step]) -> Value {
        if let Some(value) = value_at(&object, item).cloned() {
            self.constructor.place(
                &mut object,
                &item[..item.len() - 1],
                Some(vec![value; 2].into()),
            );
        }
        object
    }
}

/// Texts like an accepted one, for a rule that takes its value apart: with the rule's numbers in them, or
/// with that many parts.
fn texts_like(accepted: &str, rule: &str) -> Vec<Value> {
    let words = rule.split(|c: char| !c.is_alphanumeric()).filter_map(|word| word.parse().ok());
    let numbers: BTreeSet<_> =
        words.flat_map(|number: u16| number.saturating_sub(1)..=number.saturating_add(1)).collect();
    // The character after the opening quote.
    let separators: BTreeSet<_> =
        rule.split(".split(").skip(1).filter_map(|argument| argument.get(1..2)).collect();
    let mut texts = Vec::new();
    for number in numbers {
        texts.extend(resize::renumbered(accepted, number));
        if number <= MOST_PARTS {
            let parts = vec![accepted; number.into()];
            texts.extend(separators.iter().map(|separator| Value::from(parts.join(separator))));
        }
    }
    texts
}
