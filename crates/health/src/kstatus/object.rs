//! Reads an object as kstatus does: some fields leniently, and some so that a wrong type is an error.
//!
//! Upstream: cli-utils's `kstatus/status/util.go` (`GetObjectWithConditions`, `BasicCondition`).

use crdvet_document::FieldPath;
use crdvet_golang::fmt::{display, type_name};
use serde_json::Value;

use crate::verdict::path;
use crate::{Failure, Health, Status};

/// Its methods take field names joined by dots.
#[derive(Clone, Copy)]
pub(crate) struct Unstructured<'a>(pub &'a Value);

pub(crate) struct BasicCondition<'a> {
    index: usize,
    pub kind: &'a str,
    pub status: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
}

impl<'a> Unstructured<'a> {
    pub fn get(self, dotted: &str) -> Option<&'a Value> {
        dotted.split('.').try_fold(self.0, |value, name| value.get(name))
    }

    /// Empty unless it is a string.
    pub fn text(self, dotted: &str) -> &'a str {
        self.get(dotted).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn integer(self, dotted: &str) -> Option<i64> {
        self.get(dotted)?.as_i64()
    }

    pub fn group(self) -> &'a str {
        self.text("apiVersion").split_once('/').map_or("", |(group, _)| group)
    }

    /// A field of `metadata` or `status`, which must have the `wanted` Go type if it is there at all.
    pub fn strict<T>(
        self,
        dotted: &str,
        wanted: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Failure> {
        let refusal = |culprit: &str, value, wanted: &str| {
            let (shown, found) = (display(value), type_name(value));
            let cause = format!(
                ".{dotted} accessor error: {shown} is of the type {found}, expected {wanted}"
            );
            Failure::by(culprit, format!("looking up {dotted} from resource: {cause}"))
        };
        let holder = dotted.split('.').next().unwrap_or_default();
        if let Some(other) = self.get(holder).filter(|value| !value.is_object() && !value.is_null())
        {
            return Err(refusal(holder, other, "map[string]interface{}"));
        }
        self.get(dotted)
            .map(|value| read(value).ok_or_else(|| refusal(dotted, value, wanted)))
            .transpose()
    }

    /// One item that cannot be decoded fails them all.
    pub fn conditions(self) -> Result<Vec<BasicCondition<'a>>, Failure> {
        as_struct(&self.0["status"], || path("status"))?;
        match &self.0["status"]["conditions"] {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => items.iter().enumerate().map(BasicCondition::decode).collect(),
            other => Err(Failure::by(
                CONDITIONS,
                format!("cannot restore slice from {}", go_kind(other)),
            )),
        }
    }
}

pub(super) const CONDITIONS: &str = "status.conditions";

impl<'a> BasicCondition<'a> {
    fn decode((index, item): (usize, &'a Value)) -> Result<Self, Failure> {
        let place = || path(CONDITIONS).index(index);
        as_struct(item, place)?;
        let text = |name: &str, go_type: &str| match &item[name] {
            Value::Null => Ok(""),
            Value::String(text) => Ok(text.as_str()),
            other if other.is_i64() => {
                Err(Failure::by(place().field(name), format!("cannot convert int64 to {go_type}")))
            }
            _ => Err(Failure::by(place().field(name), "unrecognized type: string")),
        };
        Ok(Self {
            index,
            kind: text("type", "string")?,
            status: text("status", "v1.ConditionStatus")?,
            reason: text("reason", "string")?,
            message: text("message", "string")?,
        })
    }

    pub fn is(&self, kind: &str, status: &str) -> bool {
        self.kind == kind && self.status == status
    }

    pub fn field(&self, name: &str) -> FieldPath {
        path(CONDITIONS).index(self.index).field(name)
    }

    /// A status with this condition's own message.
    pub fn gives(&self, status: Status) -> Health {
        status.by(self.field("status"), self.message)
    }
}

fn as_struct(value: &Value, place: impl Fn() -> FieldPath) -> Result<(), Failure> {
    if value.is_object() || value.is_null() {
        return Ok(());
    }
    Err(Failure::by(place(), format!("cannot restore struct from: {}", go_kind(value))))
}

fn go_kind(value: &Value) -> &'static str {
    match value {
        Value::Array(_) => "slice",
        Value::Object(_) => "map",
        scalar => type_name(scalar),
    }
}
