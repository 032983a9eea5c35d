//! Maps and objects: those that an expression builds, and those of an object.
//!
//! Upstream: cel-go's `common/types/map.go`; k8s.io/apiserver's `cel/common/valuesunstructured.go`
//! (`unstructuredMap`).

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value as Json;

use super::list::all;
use super::{
    EvalError, EvalResult, Footprint, ScalarKey, Shape, ShapeKind, Text, Value, same_text,
};
use crate::{escape, unescape};

/// A map or an object.
#[derive(Clone, Debug)]
pub enum Map<'a> {
    Plain(&'a serde_json::Map<String, Json>, &'a ShapeKind),
    Built(Arc<Table<'a>>),
}

/// The entries of a map that an expression builds, in the order in which they came.
#[derive(Debug)]
pub struct Table<'a> {
    entries: Vec<(Value<'a>, EvalResult<'a>)>,
    /// For a literal such as `Object.spec{}`, the name of its type.
    patch_type: Option<Arc<str>>,
    positions: HashMap<ScalarKey<'a>, usize>,
    footprint: Footprint,
}

/// A name that an expression selects, unescaped ahead of time.
#[derive(Debug)]
pub(crate) struct Field {
    pub written: Box<str>,
    property: Option<Box<str>>,
}

impl Field {
    /// This field of an object, if it is set, and how to see it.
    #[inline]
    pub fn in_object<'a>(
        &self,
        fields: &'a serde_json::Map<String, Json>,
        declared: &'a HashMap<Box<str>, Arc<Shape>>,
    ) -> Option<(&'a Json, &'a Shape)> {
        let name = self.property()?;
        Some((field_of(fields, name)?, declared.get(name)?))
    }

    /// `None` for a name that is no proper escape, and so selects nothing.
    pub fn property(&self) -> Option<&str> {
        self.property.as_deref()
    }

    pub fn new(written: &str) -> Self {
        Self { written: written.into(), property: unescape(written).map(Box::from) }
    }
}

/// A field of an object, unless it is absent or null.
#[inline]
pub(crate) fn field_of<'a>(
    fields: &'a serde_json::Map<String, Json>,
    name: &str,
) -> Option<&'a Json> {
    // Most objects are small, and for those a linear scan is faster than the map's search.
    const SMALL: usize = 11;
    let json = if fields.len() <= SMALL {
        fields.iter().find(|(known, _)| same_text(known, name))?.1
    } else {
        fields.get(name)?
    };
    Some(json).filter(|json| !json.is_null())
}

impl<'a> Map<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::Plain(fields, _) => fields.len(),
            Self::Built(table) => table.entries.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// For a literal such as `Object.spec{}`, the name of its type.
    pub fn patch_type(&self) -> Option<&str> {
        if let Self::Built(table) = self { table.patch_type.as_deref() } else { None }
    }

    pub fn entries(&self) -> Vec<(Value<'a>, EvalResult<'a>)> {
        let (fields, shape) = match *self {
            Self::Plain(fields, shape) => (fields, shape),
            Self::Built(ref table) => return table.entries.clone(),
        };
        let visible = fields.iter().filter_map(|(name, json)| {
            let key = match matches!(shape, ShapeKind::Object(_)).then(|| escape(name)).flatten() {
                Some(Cow::Owned(escaped)) => escaped.into(),
                _ => Text::Borrowed(name).into(),
            };
            Some((key, view(name, json, shape)?))
        });
        visible.collect()
    }

    pub(crate) fn field(&self, field: &'a Field) -> Option<EvalResult<'a>> {
        match *self {
            Self::Plain(fields, ShapeKind::Object(declared)) => {
                field.in_object(fields, declared).map(|(json, shape)| Value::view(json, shape))
            }
            Self::Plain(fields, shape) => member(fields, shape, &field.written),
            Self::Built(ref table) => table.get(&Text::Borrowed(&field.written).into()),
        }
    }

    pub(crate) fn get(&self, key: &Value<'a>) -> Option<EvalResult<'a>> {
        match (self, key) {
            (Self::Built(table), _) => table.get(key),
            (Self::Plain(fields, shape @ ShapeKind::Object(_)), Value::String(name)) => {
                member(fields, shape, &unescape(name)?)
            }
            (Self::Plain(fields, shape), Value::String(name)) => member(fields, shape, name),
            (Self::Plain(_, ShapeKind::Dynamic), _) => None,
            (Self::Plain(..), _) => Some(Err(EvalError::no_overload())),
        }
    }

    /// Whether this is Kubernetes's view of an object, rather than one of cel-go's own maps.
    pub(crate) fn has_schema(&self) -> bool {
        matches!(self, Self::Plain(_, ShapeKind::Object(_) | ShapeKind::Map(_)))
    }

    pub(super) fn footprint(&self) -> Footprint {
        if let Self::Built(table) = self { table.footprint } else { Footprint::SCALAR }
    }

    pub(super) fn equals(&self, other: &Self) -> Result<bool, EvalError> {
        if self.len() != other.len() {
            return Ok(false);
        }
        let (Self::Plain(fields, shape), true) = (self, self.has_schema()) else {
            return all(self.entries(), |(key, left)| match other.get(&key) {
                Some(right) => Ok(right.and_then(|right| left?.equals(&right)) != Ok(false)),
                None => Ok(false),
            });
        };
        all(*fields, |(name, json)| {
            if matches!(shape, ShapeKind::Object(declared) if !declared.contains_key(name.as_str()))
            {
                // An unknown, preserved field is compared as JSON. It is ignored if the other object
                // lacks it.
                let Self::Plain(other_fields, _) = other else {
                    return Err(EvalError::no_overload());
                };
                return Ok(other_fields.get(name).is_none_or(|right| right == json));
            }
            let key = Text::Borrowed(name).into();
            match (self.get(&key), other.get(&key)) {
                (Some(left), Some(right)) => left?.equals(&right?),
                (left, right) => Ok(left.is_none() && right.is_none()),
            }
        })
    }
}

fn member<'a>(
    fields: &'a serde_json::Map<String, Json>,
    shape: &'a ShapeKind,
    name: &str,
) -> Option<EvalResult<'a>> {
    let json = fields.get(name)?;
    if json.is_null() && matches!(shape, ShapeKind::Object(_)) {
        return None;
    }
    view(name, json, shape)
}

fn view<'a>(name: &str, json: &'a Json, holder: &'a ShapeKind) -> Option<EvalResult<'a>> {
    Some(match holder {
        ShapeKind::Object(declared) => Value::view(json, declared.get(name)?),
        ShapeKind::Map(values) => Value::view(json, values),
        _ => Ok(Value::dynamic(json)),
    })
}

impl<'a> Table<'a> {
    pub(crate) fn new() -> Self {
        Self {
            entries: Vec::new(),
            patch_type: None,
            positions: HashMap::default(),
            footprint: Footprint::SCALAR,
        }
    }

    pub(crate) fn of_patch_type(name: Arc<str>) -> Self {
        Self { patch_type: Some(name), ..Self::new() }
    }

    /// Sets the entry, and says whether its key is new.
    pub(crate) fn insert(&mut self, key: Value<'a>, value: Value<'a>) -> bool {
        self.insert_outcome(key, Ok(value))
    }

    fn insert_outcome(&mut self, key: Value<'a>, value: EvalResult<'a>) -> bool {
        self.footprint = value.iter().fold(self.footprint.with(&key), Footprint::with);
        let next = self.entries.len();
        let position = ScalarKey::exact(&key)
            .map_or(next, |hashed| *self.positions.entry(hashed).or_insert(next));
        match self.entries.get_mut(position) {
            Some(entry) => entry.1 = value,
            None => self.entries.push((key, value)),
        }
        position == next
    }

    fn get(&self, key: &Value<'a>) -> Option<EvalResult<'a>> {
        let as_integer = || {
            let ScalarKey::Integer(number) = ScalarKey::of(key)? else { return None };
            let unsigned = || self.positions.get(&ScalarKey::Unsigned(number.try_into().ok()?));
            self.positions.get(&ScalarKey::Integer(number)).or_else(unsigned)
        };
        let position = self.positions.get(&ScalarKey::exact(key)?).or_else(as_integer)?;
        Some(self.entries[*position].1.clone())
    }
}

impl<'a> Value<'a> {
    /// An object of which a field may be an error. That counts only once the field is read.
    pub fn record(fields: impl IntoIterator<Item = (&'a str, EvalResult<'a>)>) -> Self {
        let mut table = Table::new();
        for (name, value) in fields {
            table.insert_outcome(Text::Borrowed(name).into(), value);
        }
        table.into()
    }
}

impl<'a> From<Table<'a>> for Value<'a> {
    fn from(table: Table<'a>) -> Self {
        Self::Map(Map::Built(Arc::new(table)))
    }
}
