//! What a schema says about the reading of plain JSON.
//!
//! Upstream: k8s.io/apiserver's `cel/common/valuesunstructured.go` (`UnstructuredToVal`).

use std::sync::Arc;

use crdvet_golang::time::{Time, TimeLayout};
use crdvet_golang::{fmt, strfmt};
use foldhash::HashMap;
use serde_json::Value as Json;

use super::{EvalResult, List, Map, Text, Value, fail};
use crate::library::encoders::decode_url_safe;

/// How an expression sees a plain value.
#[derive(Clone, Debug)]
pub struct Shape {
    pub kind: ShapeKind,
    pub nullable: bool,
}

#[derive(Clone, Debug)]
pub enum ShapeKind {
    /// Whatever the JSON holds, all the way down.
    Dynamic,
    Bool,
    Int,
    /// Always a double.
    Number,
    String,
    Bytes,
    Duration,
    Date,
    DateTime,
    IntOrString,
    /// No type, and `x-kubernetes-preserve-unknown-fields`.
    Preserved,
    /// By the properties' own names, not escaped. A null field is absent, and others are invisible.
    Object(HashMap<Box<str>, Arc<Shape>>),
    Map(Arc<Shape>),
    List(ListShape),
}

#[derive(Clone, Debug)]
pub struct ListShape {
    pub items: Arc<Shape>,
    pub kind: ListKind,
    /// From Kubernetes 1.37, `==` and `+` go by the items as CEL sees them, and before by the JSON.
    pub uses_typed_items: bool,
}

/// `x-kubernetes-list-type`. It decides what `==` and `+` do with such a list on their left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListKind {
    Atomic,
    Set,
    /// With the names of the keys.
    Map(Vec<String>),
}

impl<'a> Value<'a> {
    /// Borrows a plain value. What is inside it is looked at only when an expression gets there.
    #[inline]
    pub fn view(json: &'a Json, shape: &'a Shape) -> EvalResult<'a> {
        Ok(match (json, &shape.kind) {
            (Json::String(text), ShapeKind::String | ShapeKind::IntOrString) => {
                Text::Borrowed(text).into()
            }
            (Json::Object(fields), ShapeKind::Object(_) | ShapeKind::Map(_)) => {
                Self::Map(Map::Plain(fields, &shape.kind))
            }
            (Json::Array(items), ShapeKind::List(list)) => {
                Self::List(List::Plain(items, Some(list)))
            }
            (Json::Bool(value), ShapeKind::Bool) => Self::Bool(*value),
            (Json::Number(number), ShapeKind::Int | ShapeKind::IntOrString) if number.is_i64() => {
                Self::dynamic(json)
            }
            (Json::Number(number), ShapeKind::Number) => {
                Self::Double(number.as_f64().unwrap_or_default())
            }
            (_, ShapeKind::Dynamic) => Self::dynamic(json),
            (Json::Null, _) if shape.nullable => Self::Null,
            (Json::Null, _) => {
                return fail!("invalid data, got null for schema with nullable=false");
            }
            (_, ShapeKind::Preserved) => Self::Preserved(json),
            (Json::String(text), kind) => {
                return formatted(text, kind).unwrap_or_else(|| misfit(json, kind));
            }
            (_, kind) => return misfit(json, kind),
        })
    }

    /// Borrows a plain value that has no schema.
    pub fn dynamic(json: &'a Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => match number.as_i64() {
                Some(integer) => Self::Int(integer),
                None => Self::Double(number.as_f64().unwrap_or_default()),
            },
            Json::String(text) => Text::Borrowed(text).into(),
            Json::Array(items) => Self::List(List::Plain(items, None)),
            Json::Object(fields) => Self::Map(Map::Plain(fields, &ShapeKind::Dynamic)),
        }
    }
}

#[inline(never)]
fn formatted<'a>(text: &str, kind: &ShapeKind) -> Option<EvalResult<'a>> {
    let (what, parsed) = match kind {
        ShapeKind::Duration => ("duration", strfmt::parse_duration(text).map(Value::Duration)),
        ShapeKind::Date => {
            ("date formatted string", Time::parse(TimeLayout::Date, text).map(Value::Timestamp))
        }
        ShapeKind::DateTime => {
            ("date-time formatted string", strfmt::parse_date_time(text).map(Value::Timestamp))
        }
        ShapeKind::Bytes => ("byte formatted string", decode_url_safe(text).map(Value::from)),
        _ => return None,
    };
    Some(parsed.map_err(|cause| format!("Invalid {what} {text}: {cause}").into()))
}

#[cold]
fn misfit<'a>(json: &Json, kind: &ShapeKind) -> EvalResult<'a> {
    let wanted = match kind {
        ShapeKind::IntOrString => {
            return fail!(
                "invalid data, expected XIntOrString value to be either a string or integer"
            );
        }
        ShapeKind::Object(_) | ShapeKind::Map(_) => {
            return fail!("invalid data, expected a map for the provided schema with type=object");
        }
        ShapeKind::List(_) => {
            return fail!(
                "invalid data, expected an array for the provided schema with type=array"
            );
        }
        ShapeKind::Bool => "bool",
        ShapeKind::Int => "int",
        ShapeKind::Number => "float",
        _ => "string",
    };
    fail!("invalid data, expected {wanted}, got {}", fmt::type_name(json))
}
