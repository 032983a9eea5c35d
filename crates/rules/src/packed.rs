//! A plain value in little memory, for what a finding keeps until it is printed.

use serde::{Serialize, Serializer};
use serde_json::Value;

/// Each map of a [`Value`] takes over 600 bytes, and a witness is mostly maps of one entry.
#[derive(Clone, Debug)]
pub enum PackedValue {
    Scalar(Value),
    List(Box<[Self]>),
    Map(Box<[(Box<str>, Self)]>),
}

impl PackedValue {
    pub fn to_value(&self) -> Value {
        match self {
            Self::Scalar(value) => value.clone(),
            Self::List(items) => items.iter().map(Self::to_value).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(name, value)| (&**name, value.to_value())).collect()
            }
        }
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(key, _)| **key == *name).map(|(_, value)| value)
    }
}

impl From<&Value> for PackedValue {
    fn from(value: &Value) -> Self {
        match value {
            Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Object(entries) => Self::Map(
                entries.iter().map(|(name, value)| ((**name).into(), value.into())).collect(),
            ),
            scalar => Self::Scalar(scalar.clone()),
        }
    }
}

impl Serialize for PackedValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(value) => value.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}
