//! Literals such as `google.protobuf.Duration{seconds: 30}`, which every environment can build.
//!
//! Upstream: cel-go's `common/types/provider.go` (`NewValue`), `common/types/pb/type.go` (`unwrap`).

use crdvet_golang::time::Time;

use super::time::SECOND;
use crate::value::fail;
use crate::{EvalError, EvalResult, Type, Value};

/// One of protobuf's well-known types. The wrappers of scalars and the types of JSON are not modelled.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Message {
    Duration,
    Timestamp,
}

impl Message {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Duration, Self::Timestamp]
            .into_iter()
            .find(|message| message.result_type().runtime_name() == name.trim_start_matches('.'))
    }

    pub fn result_type(self) -> Type {
        match self {
            Self::Duration => Type::Duration,
            Self::Timestamp => Type::Timestamp,
        }
    }

    pub fn field_type(self, field: &str) -> Option<Type> {
        matches!(field, "seconds" | "nanos").then_some(Type::Int)
    }

    /// A repeated field takes its last value.
    pub fn build<'a>(self, fields: &[(&str, Value<'a>)]) -> EvalResult<'a> {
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
            Self::Timestamp => Value::Timestamp(Time {
                unix_seconds: seconds.saturating_add(nanos.div_euclid(SECOND)),
                nanos: nanos.rem_euclid(SECOND) as u32,
                offset_seconds: 0,
            }),
        })
    }

    fn integer<T: TryFrom<i64>>(self, field: &str, value: &Value<'_>) -> Result<T, EvalError> {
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
