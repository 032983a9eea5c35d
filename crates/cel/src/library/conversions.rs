//! `int`, `string` and the other conversions.
//!
//! Upstream: cel-go's `common/stdlib/standard.go`, `common/types/string.go` (`ConvertToType`).

use std::sync::Arc;

use Type::{Bool, Bytes, Double, Duration, Int, Timestamp, Uint};
use crdvet_golang::strconv;
use crdvet_golang::time::{Time, TimeLayout, parse_duration};

use super::operators::{signed, unsigned};
use super::{A, Implementation, Registry, time};
use crate::cost::Charge;
use crate::environment::CelGo;
use crate::value::fail;
use crate::{EvalResult, Type, Value};

pub(super) fn declare(registry: &mut Registry) {
    let mut convert = |name, from: &[Type], to: Type, run: Implementation| {
        for from in from {
            let charge = match (from, &to) {
                (Type::String, Bytes) => Charge::ToBytes,
                (Bytes, Type::String) => Charge::ToString,
                _ => Charge::Unit,
            };
            registry.function(name, std::slice::from_ref(from), to.clone(), run).costs(charge);
        }
    };
    convert("bool", &[Bool, Type::String], Bool, |args| to_bool(&args[0]));
    convert("bytes", &[Bytes, Type::String], Bytes, |args| match &args[0] {
        Value::String(text) => Ok(Value::Bytes(text.as_bytes().into())),
        bytes => Ok(bytes.clone()),
    });
    convert("double", &[Double, Int, Type::String, Uint], Double, |args| to_double(&args[0]));
    convert("duration", &[Duration, Type::String], Duration, |args| to_duration(&args[0]));
    convert("int", &[Int, Double, Duration, Type::String, Timestamp, Uint], Int, |args| {
        to_int(&args[0])
    });
    convert("timestamp", &[Timestamp, Int, Type::String], Timestamp, |args| to_timestamp(&args[0]));
    convert("uint", &[Uint, Double, Int, Type::String], Uint, |args| to_uint(&args[0]));
    let printable = [Type::String, Bool, Bytes, Double, Duration, Int, Timestamp, Uint];
    convert("string", &printable, Type::String, |args| to_string(&args[0]));
    registry
        .function("dyn", &[A], Type::Dyn, |args| Ok(args[0].clone()))
        .costs(Charge::Dyn)
        .shared();
    registry
        .function("type", &[A], Type::Meta(Arc::new(A)), |args| {
            Ok(Value::Type(args[0].type_name()))
        })
        .shared();
    registry
        .function("duration", &[Int], Duration, |args| to_duration(&args[0]))
        .only_in(CelGo::Until0_26);
}

fn refusal<'a>(value: &Value<'_>, to: &Type) -> EvalResult<'a> {
    fail!("type conversion error from '{}' to '{}'", value.type_name(), to.runtime_name())
}

fn to_bool<'a>(value: &Value<'a>) -> EvalResult<'a> {
    match value.as_str() {
        Some("1" | "t" | "T" | "true" | "True" | "TRUE") => Ok(true.into()),
        Some("0" | "f" | "F" | "false" | "False" | "FALSE") => Ok(false.into()),
        Some(_) => refusal(value, &Bool),
        None => Ok(value.clone()),
    }
}

fn to_double<'a>(value: &Value<'a>) -> EvalResult<'a> {
    let number = value.as_double().or_else(|| strconv::parse_float(value.as_str()?).ok());
    number.map_or_else(|| refusal(value, &Double), |number| Ok(Value::Double(number)))
}

fn to_int<'a>(value: &Value<'a>) -> EvalResult<'a> {
    match *value {
        Value::Int(number) | Value::Duration(number) => Ok(number.into()),
        Value::Uint(number) => signed(number.try_into().ok()).map(Value::Int),
        Value::Double(number) => {
            signed((number.abs() < i64::MAX as f64).then_some(number as i64)).map(Value::Int)
        }
        Value::Timestamp(time) => Ok(time.unix_seconds.into()),
        _ => strconv::parse_int(value.text()?).map(Value::Int).or_else(|_| refusal(value, &Int)),
    }
}

fn to_uint<'a>(value: &Value<'a>) -> EvalResult<'a> {
    match *value {
        Value::Uint(number) => Ok(Value::Uint(number)),
        Value::Int(number) => unsigned(number.try_into().ok()),
        Value::Double(number) => {
            unsigned((0.0..u64::MAX as f64).contains(&number).then_some(number as u64))
        }
        _ => strconv::parse_uint(value.text()?).map(Value::Uint).or_else(|_| refusal(value, &Uint)),
    }
}

fn to_duration<'a>(value: &Value<'a>) -> EvalResult<'a> {
    match value {
        Value::Duration(_) => Ok(value.clone()),
        Value::String(text) => {
            parse_duration(text).map(Value::Duration).or_else(|_| refusal(value, &Duration))
        }
        _ => refusal(value, &Duration),
    }
}

fn to_timestamp<'a>(value: &Value<'a>) -> EvalResult<'a> {
    match value {
        Value::Int(seconds) => time::in_range(Time { unix_seconds: *seconds, ..Time::default() }),
        Value::String(text) => Time::parse(TimeLayout::Rfc3339, text)
            .map_or_else(|_| refusal(value, &Timestamp), time::in_range),
        _ => Ok(value.clone()),
    }
}

pub(super) fn to_string<'a>(value: &Value<'a>) -> EvalResult<'a> {
    match value {
        Value::String(_) => Ok(value.clone()),
        Value::Bytes(bytes) => match str::from_utf8(bytes) {
            Ok(text) => Ok(text.to_owned().into()),
            Err(_) => fail!("invalid UTF-8 in bytes, cannot convert to string"),
        },
        Value::Duration(nanos) => {
            let seconds = (nanos / time::SECOND) as f64 + (nanos % time::SECOND) as f64 / 1e9;
            Ok(format!("{seconds}s").into())
        }
        Value::Timestamp(time) => Ok(time.to_rfc3339().into()),
        scalar => Ok(scalar.to_string().into()),
    }
}
