//! A value as the key of a map.
//!
//! Upstream: cel-go's `common/types/map.go` (`Find`).

use serde_json::Value as Json;

use super::{Text, Value};

/// A scalar that can be hashed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ScalarKey<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Unsigned(u64),
    Double(u64),
    String(Text<'a>),
    /// Only as an item of a set.
    Bytes(Vec<u8>),
    Duration(i64),
    Timestamp(i64, u32),
    Type(&'static str),
}

impl<'a> ScalarKey<'a> {
    /// Under CEL's equality, where `1`, `1u` and `1.0` are one key.
    pub fn of(value: &Value<'a>) -> Option<Self> {
        match *value {
            Value::Double(number) if number.fract() == 0.0 && number.abs() < 2e19 => {
                Some(Self::Integer(number as i128))
            }
            Value::Uint(number) => Some(Self::Integer(number.into())),
            _ => Self::exact(value),
        }
    }

    /// Under Go's equality, where those are three.
    pub fn exact(value: &Value<'a>) -> Option<Self> {
        Some(match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(*value),
            Value::Int(number) => Self::Integer((*number).into()),
            Value::Uint(number) => Self::Unsigned(*number),
            Value::Double(number) if !number.is_nan() => Self::Double((number + 0.0).to_bits()),
            Value::String(text) => Self::String(text.clone()),
            Value::Duration(nanos) => Self::Duration(*nanos),
            Value::Timestamp(time) => Self::Timestamp(time.unix_seconds, time.nanos),
            Value::Type(name) => Self::Type(name),
            _ => return None,
        })
    }

    /// The key of a plain value as it was decoded, ignoring its schema.
    pub fn plain(json: &'a Json) -> Option<Self> {
        Self::exact(&Value::dynamic(json))
    }
}
