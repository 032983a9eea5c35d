//! Functions on optional values.
//!
//! Upstream: cel-go's `cel/library.go` (`optionalLib`).

use super::operators::special_form;
use super::{A, Library, Registry, time};
use crate::value::fail;
use crate::{EvalResult, Type, Value};

pub(super) fn declare(registry: &mut Registry) {
    let optional = || Type::optional(A);
    registry.function("optional.of", &[A], optional(), |args| {
        Ok(Value::optional(Some(args[0].clone())))
    });
    registry.function("optional.ofNonZeroValue", &[A], optional(), |args| {
        Ok(Value::optional((!is_zero(&args[0])).then(|| args[0].clone())))
    });
    registry.function("optional.none", &[], optional(), |_| Ok(Value::Optional(None)));
    registry.method("hasValue", &[optional()], Type::Bool, |args| {
        Ok(args[0].present()?.is_some().into())
    });
    registry.method("value", &[optional()], A, |args| {
        args[0].present()?.cloned().unwrap_or_else(|| fail!("optional.none() dereference"))
    });
    registry.method("or", &[optional(), optional()], optional(), special_form);
    registry.method("orValue", &[optional(), A], A, special_form);

    registry.library(Library::OptionalLists);
    registry.method("first", &[Type::list(A)], optional(), |args| {
        Ok(Value::optional_data(args[0].list()?.iter().next()))
    });
    registry.method("last", &[Type::list(A)], optional(), |args| {
        Ok(Value::optional_data(args[0].list()?.iter().next_back()))
    });
    registry.function("optional.unwrap", &[Type::list(optional())], Type::list(A), unwrap);
    registry.method("unwrapOpt", &[Type::list(optional())], Type::list(A), unwrap);
}

fn unwrap<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let mut values = Vec::new();
    for item in args[0].list()?.values()? {
        let present = item.present().map_err(|_| format!("value {item} is not optional"))?;
        values.extend(present.cloned().transpose()?);
    }
    Ok(values.into())
}

/// Kubernetes's views of lists and objects have no zero value.
fn is_zero(value: &Value<'_>) -> bool {
    match value {
        Value::Null | Value::Bool(false) | Value::Duration(0) => true,
        Value::String(text) => text.is_empty(),
        Value::Bytes(bytes) => bytes.is_empty(),
        Value::List(list) => list.kind().is_none() && list.is_empty(),
        Value::Map(map) => !map.has_schema() && map.is_empty(),
        Value::Timestamp(time) => (time.unix_seconds, time.nanos) == (time::EARLIEST, 0),
        other => other.as_double() == Some(0.0),
    }
}
