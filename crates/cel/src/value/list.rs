//! Lists: those that an expression builds, and those of an object.
//!
//! Upstream: cel-go's `common/types/list.go`; k8s.io/apiserver's `cel/common/valuesunstructured.go`
//! (`unstructuredSetList`, `unstructuredMapList`).

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;
use smallvec::SmallVec;

use super::{EvalError, Footprint, Key, ListKind, ListShape, Map, Outcome, Value, fail};
use crate::escape;

#[derive(Clone, Debug)]
pub enum List<'a> {
    /// With no shape, its items are dynamic.
    Plain(&'a Vec<Json>, Option<&'a ListShape>),
    Built(Arc<Items<'a>>),
}

#[derive(Debug)]
pub struct Items<'a> {
    values: Vec<Value<'a>>,
    /// A sum keeps the kind of the object's list on its left.
    kind: Option<&'a ListKind>,
    footprint: Footprint,
}

/// What identifies an item of a map list.
type ItemKey<'a> = SmallVec<[Option<Key<'a>>; 2]>;

impl<'a> List<'a> {
    pub(crate) fn of(values: Vec<Value<'a>>) -> Self {
        Self::of_kind(values, None)
    }

    fn of_kind(values: Vec<Value<'a>>, kind: Option<&'a ListKind>) -> Self {
        let footprint = values.iter().fold(Footprint::SCALAR, Footprint::with);
        Self::Built(Arc::new(Items { values, kind, footprint }))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Plain(items, _) => items.len(),
            Self::Built(items) => items.values.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Outcome<'a>> + ExactSizeIterator {
        (0..self.len()).map(|index| self.at(index))
    }

    /// `index` must be in range.
    pub(crate) fn at(&self, index: usize) -> Outcome<'a> {
        match self {
            Self::Plain(items, Some(shape)) => Value::view(&items[index], &shape.items),
            Self::Plain(items, None) => Ok(Value::dynamic(&items[index])),
            Self::Built(items) => Ok(items.values[index].clone()),
        }
    }

    pub(crate) fn values(&self) -> Result<Vec<Value<'a>>, EvalError> {
        self.iter().collect()
    }

    /// `None` for a list that is cel-go's own, not Kubernetes's view of an object.
    pub(crate) fn kind(&self) -> Option<&'a ListKind> {
        match self {
            Self::Plain(_, shape) => shape.map(|shape| &shape.kind),
            Self::Built(items) => items.kind,
        }
    }

    pub(super) fn footprint(&self) -> Footprint {
        if let Self::Built(items) = self { items.footprint } else { Footprint::SCALAR }
    }

    pub(crate) fn contains(&self, wanted: &Value<'a>) -> Result<bool, EvalError> {
        if self.kind().is_none() {
            return Ok(self.iter().flatten().any(|item| wanted.equals(&item) == Ok(true)));
        }
        let mut failure = None;
        for item in self.iter() {
            match item.and_then(|item| item.equals(wanted)) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(false), Err)
    }

    pub(super) fn equals(&self, other: &Self) -> Result<bool, EvalError> {
        if self.len() != other.len() {
            return Ok(false);
        }
        match self.kind() {
            Some(ListKind::Set) => {
                let members = self.members()?;
                all(other.iter(), |item| Ok(members.contains(&member(&item?)?)))
            }
            Some(ListKind::Map(keys)) => {
                let positions = self.positions(keys)?;
                all(other.iter(), |item| {
                    let item = item?;
                    let position = item_key(&item, keys).and_then(|key| positions.get(&key));
                    position.map_or(Ok(false), |&position| self.at(position)?.equals(&item))
                })
            }
            Some(ListKind::Atomic) => {
                all(self.iter().zip(other.iter()), |(own, other)| own?.equals(&other?))
            }
            None => all(self.iter().zip(other.iter()), |(own, other)| {
                Ok(own?.equals(&other?) != Ok(false))
            }),
        }
    }

    /// Concatenates, unites, or merges by key.
    pub(crate) fn plus(&self, other: &Self) -> Result<Self, EvalError> {
        let mut values = self.values()?;
        match self.kind() {
            Some(ListKind::Set) => {
                let mut members = self.members()?;
                for item in other.values()? {
                    if members.insert(member(&item)?) {
                        values.push(item);
                    }
                }
            }
            Some(ListKind::Map(keys)) => {
                let positions = self.positions(keys)?;
                for item in other.values()? {
                    match item_key(&item, keys).and_then(|key| positions.get(&key)) {
                        Some(&position) => values[position] = item,
                        None => values.push(item),
                    }
                }
            }
            Some(ListKind::Atomic) | None => values.extend(other.values()?),
        }
        Ok(Self::of_kind(values, self.kind()))
    }

    /// The server hashes a set's items as they were decoded, and looks them up as the schema types them.
    fn members(&self) -> Result<HashSet<Key<'a>>, EvalError> {
        match *self {
            Self::Plain(items, _) => {
                items.iter().map(|item| member(&Value::dynamic(item))).collect()
            }
            Self::Built(_) => self.iter().map(|item| member(&item?)).collect(),
        }
    }

    fn positions(&self, keys: &[String]) -> Result<HashMap<ItemKey<'a>, usize>, EvalError> {
        let values = self.values()?.into_iter().enumerate();
        Ok(values.filter_map(|(position, item)| Some((item_key(&item, keys)?, position))).collect())
    }
}

/// Like `Iterator::all`, and the first error ends it too.
pub(super) fn all<T>(
    items: impl IntoIterator<Item = T>,
    holds: impl FnMut(T) -> Result<bool, EvalError>,
) -> Result<bool, EvalError> {
    items.into_iter().map(holds).find(|outcome| *outcome != Ok(true)).unwrap_or(Ok(true))
}

fn member<'a>(item: &Value<'a>) -> Result<Key<'a>, EvalError> {
    let go_type = match item {
        Value::Map(_) => "map[string]interface {}",
        Value::Bytes(_) => "[]uint8",
        _ => "[]interface {}",
    };
    Key::exact(item).map_or_else(
        || fail!("internal error: runtime error: hash of unhashable type {go_type}"),
        Ok,
    )
}

/// The server looks a key up under its escaped name, so one such as `namespace` always reads as null.
fn item_key<'a>(item: &Value<'a>, keys: &[String]) -> Option<ItemKey<'a>> {
    let Value::Map(Map::Plain(fields, _)) = *item else { return None };
    let field = |name: &String| fields.get(escape(name).as_deref().unwrap_or(name));
    Some(keys.iter().map(|name| field(name).map_or(Some(Key::Null), Key::plain)).collect())
}
