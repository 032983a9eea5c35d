//! The values of a template, which may be unknown.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crdvet_document::{Kind, Node};
use serde_json::Value as Json;

use super::text::{ChartSpan, Text, Unknowable};

#[derive(Clone, Default)]
pub(super) enum Value {
    #[default]
    Nil,
    Bool(bool),
    Integer(i64),
    /// Helm reads every number of a values file as one. It has its place there.
    Float(f64, Option<ChartSpan>),
    Text(Rc<Text>),
    List(Rc<[Value]>),
    Map(Map),
    /// `.Files`: the position of each among the chart's.
    Files(Rc<BTreeMap<String, usize>>),
    /// `.Capabilities.APIVersions`.
    ApiVersions,
    Unknown(Unknown),
}

#[derive(Clone, Copy)]
pub(super) struct Unknown {
    pub cause: Unknowable,
    /// What an `if` makes of it, where that much is known.
    pub truth: Option<bool>,
}

/// As in Go, its copies share their entries.
#[derive(Clone, Default)]
pub(super) struct Map(pub Rc<RefCell<Entries>>);

#[derive(Clone, Default)]
pub(super) struct Entries {
    pub known: BTreeMap<String, Value>,
    /// Why it may have more.
    pub others: Option<Unknowable>,
    /// It is what Helm gives a template as its dot.
    pub is_top: bool,
}

/// A map may hold itself, or one list many times over. A walk ends at these bounds.
const MAX_DEPTH: usize = 100;
const MAX_PARTS: usize = 2_000_000;

pub(super) struct Walk {
    parts: usize,
    depth: usize,
}

impl Walk {
    pub fn new() -> Self {
        Self { parts: 0, depth: 0 }
    }

    pub fn enter<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Unknowable>,
    ) -> Result<T, Unknowable> {
        if self.depth == MAX_DEPTH || self.parts == MAX_PARTS {
            return Err(Unknowable::Unmodelled);
        }
        (self.depth, self.parts) = (self.depth + 1, self.parts + 1);
        let result = work(self);
        self.depth -= 1;
        result
    }
}

impl Map {
    pub fn get(&self, key: &str) -> Option<Value> {
        let entries = self.0.borrow();
        entries.known.get(key).cloned().or(entries.others.map(Value::unknown))
    }

    pub fn set(&self, key: impl Into<String>, value: impl Into<Value>) {
        self.0.borrow_mut().known.insert(key.into(), value.into());
    }

    /// The entries, if there are no others.
    pub fn entries(&self) -> Result<Vec<(String, Value)>, Unknowable> {
        let entries = self.0.borrow();
        entries.others.map_or_else(|| Ok(Vec::from_iter(entries.known.clone())), Err)
    }

    pub fn shallow_copy(&self) -> Self {
        Self(Rc::new(RefCell::new(self.0.borrow().clone())))
    }
}

impl<K: Into<String>> FromIterator<(K, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        let known = entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Self(Rc::new(RefCell::new(Entries { known, ..Entries::default() })))
    }
}

impl Value {
    pub fn unknown(cause: Unknowable) -> Self {
        Self::Unknown(Unknown { cause, truth: None })
    }

    /// As sigs.k8s.io/yaml decodes it. `file` is its position in the chart, if it is in one of its files.
    pub fn of_node(node: Node<'_>, file: Option<usize>) -> Self {
        match node.kind() {
            Kind::Map => Map::from_iter(
                node.entries().map(|entry| (entry.name, Self::of_node(entry.value, file))),
            )
            .into(),
            Kind::List => node.items().map(|item| Self::of_node(item, file)).collect(),
            _ if let Some(truth) = node.as_bool() => truth.into(),
            _ if let Some(number) = node.as_f64() => {
                Self::Float(number, file.map(|file| ChartSpan { file, span: node.span() }))
            }
            _ => node.as_str().map_or(Self::Nil, Self::from),
        }
    }

    /// `IsTrue` in text/template, and the opposite of sprig's `empty`.
    pub fn truth(&self) -> Result<bool, Unknowable> {
        Ok(match self {
            Self::Nil => false,
            Self::Bool(truth) => *truth,
            Self::Integer(number) => *number != 0,
            Self::Float(number, _) => *number != 0.0,
            Self::Text(text) => {
                text.truth().ok_or(text.unknowable().unwrap_or(Unknowable::Unmodelled))?
            }
            Self::List(items) => !items.is_empty(),
            Self::Map(map) => !map.0.borrow().known.is_empty() || !map.entries()?.is_empty(),
            Self::Files(files) => !files.is_empty(),
            Self::ApiVersions => true,
            Self::Unknown(unknown) => unknown.truth.ok_or(unknown.cause)?,
        })
    }

    /// A float stays one, as Go prints it otherwise than an integer.
    pub fn to_json(&self) -> Result<Json, Unknowable> {
        self.walk_to_json(&mut Walk::new())
    }

    fn walk_to_json(&self, walk: &mut Walk) -> Result<Json, Unknowable> {
        walk.enter(|walk| {
            Ok(match self {
                Self::Nil => Json::Null,
                Self::Bool(truth) => (*truth).into(),
                Self::Integer(number) => (*number).into(),
                Self::Float(number, _) => (*number).into(),
                Self::Text(text) => {
                    text.unknowable().map_or_else(|| Ok(text.string.clone().into()), Err)?
                }
                Self::List(items) => {
                    items.iter().map(|item| item.walk_to_json(walk)).collect::<Result<_, _>>()?
                }
                Self::Map(map) => {
                    let members = map
                        .entries()?
                        .into_iter()
                        .map(|(key, value)| Ok((key, value.walk_to_json(walk)?)));
                    Json::Object(members.collect::<Result<_, Unknowable>>()?)
                }
                Self::Files(_) | Self::ApiVersions => return Err(Unknowable::Unmodelled),
                Self::Unknown(unknown) => return Err(unknown.cause),
            })
        })
    }

    pub fn deep_copy(&self) -> Self {
        self.walk_to_copy(&mut Walk::new()).unwrap_or_else(Self::unknown)
    }

    fn walk_to_copy(&self, walk: &mut Walk) -> Result<Self, Unknowable> {
        walk.enter(|walk| match self {
            Self::List(items) => items.iter().map(|item| item.walk_to_copy(walk)).collect(),
            Self::Map(map) => {
                let copy = map.shallow_copy();
                for value in copy.0.borrow_mut().known.values_mut() {
                    *value = value.walk_to_copy(walk)?;
                }
                Ok(copy.into())
            }
            _ => Ok(self.clone()),
        })
    }

    /// The verb `%v`.
    pub fn display(&self) -> Rc<Text> {
        match self {
            Self::Text(text) => Rc::clone(text),
            _ => {
                Rc::new(self.to_json().map_or_else(Text::hole, |json| {
                    Text::plain(crdvet_golang::fmt::display(&json))
                }))
            }
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::Text(Rc::new(text))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Text::plain(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::plain(text).into()
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Self {
        Self::Map(map)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
