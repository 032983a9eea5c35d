//! The accepted objects of a suite, as starting points of a search. They get to places for which no value
//! can be constructed, such as a list that must hold particular conditions.

use crdvet_apiserver::construct::{Constructor, SearchBudget, size, submit, value_at};
use crdvet_apiserver::{Compiled, SpecId};
use crdvet_document::Step;
use serde_json::{Value, json};

use super::REPAIR_BUDGET;

/// How many objects that have a value for a place are tried.
const MOST_TRIES: usize = 4;

/// The smallest first.
pub(crate) struct Examples(Vec<Value>);

impl Examples {
    /// Keeps the objects that the server takes as they are, with no metadata but a name.
    pub fn new(constructor: &Constructor<'_>, objects: &[Value]) -> Self {
        let resource = constructor.resource();
        let api_version = Value::from(resource.gvk().api_version());
        let example = |object: &Value| {
            let name = object["metadata"]["name"].as_str().unwrap_or("example");
            let mut object = object.clone();
            object.as_object_mut()?.insert("metadata".to_owned(), json!({"name": name}));
            submit(resource, &object, None).is_ok().then_some(object)
        };
        let of_version = objects.iter().filter(|object| object["apiVersion"] == api_version);
        let mut examples = Vec::from_iter(of_version.filter_map(example));
        examples.sort_by_cached_key(size);
        Self(examples)
    }

    /// An accepted object with a value at the path. If no example has one, it is added to an example that
    /// comes closest.
    pub fn reaching(&self, constructor: &Constructor<'_>, path: &[Step]) -> Option<Value> {
        let schema = constructor.resource().schema();
        let completed = |mut object: Value| {
            if value_at(&object, path).is_none() {
                let value = constructor.value(constructor.spec_at(path)?, 0);
                constructor.place(&mut object, path, Some(value));
            }
            let reaches = |object: &Value| value_at(object, path).is_some();
            constructor.repair_within(object, &SearchBudget::of(REPAIR_BUDGET), reaches)
        };
        let aligned_to = |part: &[Step]| {
            let all = self.0.iter();
            let all = all.filter_map(|example| aligned(schema, Compiled::ROOT, example, part));
            Vec::from_iter(all.take(MOST_TRIES))
        };
        let mut closest_first = (0..=path.len()).rev().map(|end| aligned_to(&path[..end]));
        closest_first.find(|objects| !objects.is_empty())?.into_iter().find_map(completed)
    }
}

/// A site's path leads through the first item of each list and one key of each map. This moves a member
/// that has the rest of the path to that place.
fn aligned(schema: &Compiled, id: SpecId, value: &Value, path: &[Step]) -> Option<Value> {
    let Some((step, rest)) = path.split_first() else { return Some(value.clone()) };
    match (step, value) {
        (Step::Index(_), Value::Array(items)) => {
            let id = schema[id].items?;
            let found = |(at, item)| Some((at, aligned(schema, id, item, rest)?));
            let (at, item) = items.iter().enumerate().find_map(found)?;
            let mut items = items.clone();
            items.remove(at);
            items.insert(0, item);
            Some(items.into())
        }
        (Step::Field(name), Value::Object(members)) => {
            let (is_map, id) = (schema[id].values().is_some(), schema[id].member(name)?);
            let mut fitting = members.iter().filter(|(key, _)| is_map || *key == name);
            let (key, member) = fitting
                .find_map(|(key, member)| Some((key, aligned(schema, id, member, rest)?)))?;
            let mut members = members.clone();
            if key != name {
                members.remove(key);
            }
            members.insert(name.clone(), member);
            Some(members.into())
        }
        _ => None,
    }
}
