//! Lists: those that an expression builds, and those of an object.
//!
//! Upstream: cel-go's `common/types/list.go`; k8s.io/apiserver's `cel/common/valuesunstructured.go`
//! (`unstructuredSetList`, `unstructuredMapList`).

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;
use smallvec::SmallVec;

use super::{
    EvalError, EvalResult, Footprint, ListKind, ListShape, Map, ScalarKey, ShapeKind, Value, fail,
};
use crate::escape;

#[derive(Clone, Debug)]
pub enum List<'a> {
    /// With no shape, its items are dynamic.
    Plain(&'a Vec<Json>, Option<&'a ListShape>),
    Built(Arc<ListItems<'a>>),
}

#[derive(Debug)]
pub struct ListItems<'a> {
    /// After `+`, an item that does not fit its schema is an error only once it is read.
    values: Vec<EvalResult<'a>>,
    /// The result of `+` keeps the shape of its left operand.
    shape: Option<&'a ListShape>,
    footprint: Footprint,
}

/// What identifies an item of a map list.
type ItemKey<'a> = SmallVec<[Option<ScalarKey<'a>>; 2]>;

impl<'a> List<'a> {
    pub(crate) fn of(values: Vec<Value<'a>>) -> Self {
        Self::shaped(values.into_iter().map(Ok).collect(), None)
    }

    fn shaped(values: Vec<EvalResult<'a>>, shape: Option<&'a ListShape>) -> Self {
        let footprint = values
            .iter()
            .fold(Footprint::SCALAR, |sum, item| sum.with(item.as_ref().unwrap_or(&Value::Null)));
        Self::Built(Arc::new(ListItems { values, shape, footprint }))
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

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = EvalResult<'a>> + ExactSizeIterator {
        (0..self.len()).map(|index| self.at(index))
    }

    /// `index` must be in range.
    pub(crate) fn at(&self, index: usize) -> EvalResult<'a> {
        match self {
            Self::Plain(items, Some(shape)) => Value::view(&items[index], &shape.items),
            Self::Plain(items, None) => Ok(Value::dynamic(&items[index])),
            Self::Built(items) => items.values[index].clone(),
        }
    }

    pub(crate) fn values(&self) -> Result<Vec<Value<'a>>, EvalError> {
        self.iter().collect()
    }

    /// `None` for a list that is cel-go's own, not Kubernetes's view of an object.
    pub(crate) fn kind(&self) -> Option<&'a ListKind> {
        self.shape().map(|shape| &shape.kind)
    }

    fn shape(&self) -> Option<&'a ListShape> {
        match self {
            Self::Plain(_, shape) => *shape,
            Self::Built(items) => items.shape,
        }
    }

    fn uses_typed_items(&self) -> bool {
        self.shape().is_some_and(|shape| shape.uses_typed_items)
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
                let mut seen = HashSet::default();
                let is_covered = all(other.iter(), |item| {
                    let Some(key) = self.member(&item)?.filter(|key| members.contains(key)) else {
                        return Ok(false);
                    };
                    seen.insert(key);
                    Ok(true)
                })?;
                Ok(is_covered && (!self.uses_typed_items() || seen.len() == members.len()))
            }
            Some(ListKind::Map(keys)) => {
                let positions = self.positions(keys, false);
                let mut seen = HashSet::default();
                let is_covered = all(other.iter(), |item| {
                    let Some(&position) =
                        item_key(&item, keys, false).and_then(|key| positions.get(&key))
                    else {
                        return Ok(false);
                    };
                    seen.insert(position);
                    self.at(position)?.equals(&item?)
                })?;
                Ok(is_covered && (!self.uses_typed_items() || seen.len() == positions.len()))
            }
            Some(ListKind::Atomic) => {
                all(self.iter().zip(other.iter()), |(left, right)| left?.equals(&right?))
            }
            None => all(self.iter().zip(other.iter()), |(left, right)| {
                Ok(left?.equals(&right?) != Ok(false))
            }),
        }
    }

    /// Concatenates, unites, or merges by key.
    pub(crate) fn plus(&self, other: &Self) -> Result<Self, EvalError> {
        let mut values: Vec<_> = self.iter().collect();
        let is_typed = self.uses_typed_items();
        match self.kind() {
            Some(ListKind::Set) => {
                let mut members = self.members()?;
                for item in other.iter() {
                    if self.member(&item)?.is_none_or(|key| members.insert(key)) {
                        values.push(self.adopted(item));
                    }
                }
            }
            Some(ListKind::Map(keys)) => {
                let positions = self.positions(keys, is_typed);
                for item in other.iter() {
                    match item_key(&item, keys, is_typed).and_then(|key| positions.get(&key)) {
                        Some(&position) => values[position] = item,
                        None => values.push(self.adopted(item)),
                    }
                }
            }
            Some(ListKind::Atomic) if is_typed => {
                return Ok(Self::shaped(self.iter().chain(other.iter()).collect(), None));
            }
            Some(ListKind::Atomic) | None => {
                values.extend(other.iter().map(|item| self.adopted(item)))
            }
        }
        Ok(Self::shaped(values, self.shape()))
    }

    /// Before 1.37, what is added to an object's list becomes a Go value, which is then read as if it were JSON.
    fn adopted(&self, item: EvalResult<'a>) -> EvalResult<'a> {
        let Some(shape) = self.shape().filter(|shape| !shape.uses_typed_items) else { return item };
        match item? {
            Value::Timestamp(_) => fail!("invalid data, expected string, got time.Time"),
            Value::Duration(_) => fail!("invalid data, expected string, got time.Duration"),
            Value::Bytes(_) => fail!("invalid data, expected string, got []uint8"),
            Value::Map(Map::Built(_)) => {
                fail!("invalid data, expected a map for the provided schema with type=object")
            }
            Value::List(list)
                if list.shape().is_none() && matches!(shape.items.kind, ShapeKind::List(_)) =>
            {
                fail!("invalid data, expected an array for the provided schema with type=array")
            }
            other => Ok(other),
        }
    }

    /// Before 1.37, the server hashes a set's items as they were decoded, and looks them up as the schema types them.
    fn members(&self) -> Result<HashSet<ScalarKey<'a>>, EvalError> {
        let key = |item: EvalResult<'a>| self.member(&item).transpose();
        match *self {
            Self::Plain(items, _) if !self.uses_typed_items() => {
                items.iter().map(|item| Ok(Value::dynamic(item))).filter_map(key).collect()
            }
            _ => self.iter().filter_map(key).collect(),
        }
    }

    /// `None` for an item that is an error, and so equals no other.
    fn member(&self, item: &EvalResult<'a>) -> Result<Option<ScalarKey<'a>>, EvalError> {
        let go_type = match (item, self.uses_typed_items()) {
            (Err(_), _) => return Ok(None),
            (Ok(item), _) if let Some(key) = ScalarKey::exact(item) => return Ok(Some(key)),
            (Ok(Value::Bytes(bytes)), true) => return Ok(Some(ScalarKey::Bytes(bytes.to_vec()))),
            (_, true) => {
                return fail!("listSet operations are only supported on lists of scalar values");
            }
            (Ok(Value::Map(_)), false) => "map[string]interface {}",
            (Ok(Value::Bytes(_)), false) => "[]uint8",
            (Ok(_), false) => "[]interface {}",
        };
        fail!("internal error: runtime error: hash of unhashable type {go_type}")
    }

    fn positions(&self, keys: &[String], unescapes: bool) -> HashMap<ItemKey<'a>, usize> {
        let keyed = |(position, item)| Some((item_key(&item, keys, unescapes)?, position));
        self.iter().enumerate().filter_map(keyed).collect()
    }
}

/// Like `Iterator::all`, and the first error ends it too.
pub(super) fn all<T>(
    items: impl IntoIterator<Item = T>,
    holds: impl FnMut(T) -> Result<bool, EvalError>,
) -> Result<bool, EvalError> {
    items.into_iter().map(holds).find(|outcome| *outcome != Ok(true)).unwrap_or(Ok(true))
}

/// Unless it `unescapes`, the server looks a key up under its escaped name, so that one such as
/// `namespace` always reads as null.
fn item_key<'a>(item: &EvalResult<'a>, keys: &[String], unescapes: bool) -> Option<ItemKey<'a>> {
    let Ok(Value::Map(Map::Plain(fields, _))) = *item else { return None };
    let field =
        |name: &String| fields.get(escape(name).as_deref().filter(|_| !unescapes).unwrap_or(name));
    Some(
        keys.iter()
            .map(|name| field(name).map_or(Some(ScalarKey::Null), ScalarKey::plain))
            .collect(),
    )
}
