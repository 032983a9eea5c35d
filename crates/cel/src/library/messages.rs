//! Literals such as `google.protobuf.Duration{seconds: 30}`, which every environment can build, and the
//! `Object{}` and `JSONPatch{}` of a mutating admission policy.
//!
//! Upstream: cel-go's `common/types/provider.go` (`NewValue`), `common/types/pb/type.go` (`unwrap`);
//! k8s.io/apiserver's `cel/mutation`, `cel/library/jsonpatch.go`.

use std::sync::Arc;

use crdvet_golang::time::Time;

use super::time::SECOND;
use super::{Library, Registry};
use crate::value::{Table, fail};
use crate::{Environment, EvalError, EvalResult, Type, Value};

const JSON_PATCH: &str = "JSONPatch";

/// Of protobuf's well-known types, the wrappers of scalars and the types of JSON are not modelled.
#[derive(Clone, Debug)]
pub(crate) enum Message {
    Duration,
    Timestamp,
    /// See [`Type::Patch`].
    Patch(Arc<str>),
}

pub(super) fn declare(registry: &mut Registry) {
    registry.library(Library::Patches);
    registry.function("jsonpatch.escapeKey", &[Type::String], Type::String, |args| {
        Ok(args[0].text()?.replace('~', "~0").replace('/', "~1").into())
    });
}

impl Message {
    pub fn named(environment: Environment, name: &str) -> Option<Self> {
        let name = name.trim_start_matches('.');
        let is_patch_type = name == JSON_PATCH || name.split('.').next() == Some("Object");
        if is_patch_type && environment.offers(Library::Patches) {
            return Some(Self::Patch(name.into()));
        }
        [Self::Duration, Self::Timestamp]
            .into_iter()
            .find(|message| message.result_type().runtime_name() == name)
    }

    pub fn result_type(&self) -> Type {
        match self {
            Self::Duration => Type::Duration,
            Self::Timestamp => Type::Timestamp,
            Self::Patch(name) => Type::Patch(name.clone()),
        }
    }

    pub fn field_type(&self, field: &str) -> Option<Type> {
        match (self, field) {
            (Self::Patch(name), _) if **name != *JSON_PATCH => Some(Type::Dyn),
            (Self::Patch(_), "op" | "path" | "from") => Some(Type::String),
            (Self::Patch(_), "value") => Some(Type::Dyn),
            (Self::Duration | Self::Timestamp, "seconds" | "nanos") => Some(Type::Int),
            _ => None,
        }
    }

    /// A repeated field takes its last value.
    pub fn build<'a>(&self, fields: &[(&str, Value<'a>)]) -> EvalResult<'a> {
        if let Self::Patch(name) = self {
            return self.build_patch(name, fields);
        }
        let (mut seconds, mut nanos) = (0, 0);
        for (field, value) in fields {
            match *field {
                "seconds" => seconds = self.integer::<i64>(field, value)?,
                "nanos" => nanos = i64::from(self.integer::<i32>(field, value)?),
                _ => return fail!("no such field: {field}"),
            }
        }
        Ok(match self {
            Self::Duration => Value::Duration(seconds.saturating_mul(SECOND).saturating_add(nanos)),
            _ => Value::Timestamp(Time {
                unix_seconds: seconds.saturating_add(nanos.div_euclid(SECOND)),
                nanos: nanos.rem_euclid(SECOND) as u32,
                offset_seconds: 0,
            }),
        })
    }

    fn build_patch<'a>(&self, name: &Arc<str>, fields: &[(&str, Value<'a>)]) -> EvalResult<'a> {
        let mut table = Table::of_patch_type(name.clone());
        for (field, value) in fields {
            if self.field_type(field) == Some(Type::String) && value.as_str().is_none() {
                let go_type = match value {
                    Value::Int(_) => "int64",
                    Value::Double(_) => "float64",
                    Value::Null => "structpb.NullValue",
                    Value::List(_) => "[]interface {}",
                    Value::Map(_) => "map[string]interface {}",
                    other => other.type_name(),
                };
                return fail!("unexpected type {go_type} for JSONPatchType '{field}' field");
            }
            table.insert((*field).to_owned().into(), value.clone());
        }
        Ok(table.into())
    }

    fn integer<T: TryFrom<i64>>(&self, field: &str, value: &Value<'_>) -> Result<T, EvalError> {
        let wanted = format!("int{}", 8 * size_of::<T>());
        let cause = match value {
            Value::Int(number) => match T::try_from(*number) {
                Ok(number) => return Ok(number),
                Err(_) => "integer overflow".to_owned(),
            },
            Value::String(_) => format!("unsupported native conversion from string to '{wanted}'"),
            Value::Double(_) => format!("type conversion error from Double to '{wanted}'"),
            Value::Uint(_) => format!("unsupported type conversion from 'uint' to {wanted}"),
            other => format!("type conversion error from '{}' to '{wanted}'", other.type_name()),
        };
        let message = self.result_type().runtime_name();
        fail!("field type conversion error for {message}.{field} value type: {cause}")
    }
}
