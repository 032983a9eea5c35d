//! Comparisons, defaults and types.

use std::cmp::Ordering;

use super::{AtLeast, Call, Exactly, Outcome, Row, Unknowable, Value, WRONG_TYPE};

pub(super) const ROWS: &[Row] = &[
    // The evaluator has these two, as they do not evaluate all their arguments.
    ("and", AtLeast(1), |_| Err(Unknowable::Unmodelled)),
    ("or", AtLeast(1), |_| Err(Unknowable::Unmodelled)),
    ("not", Exactly(1), is_empty),
    ("empty", Exactly(1), is_empty),
    ("eq", AtLeast(1), |call| Ok(equals_any(call)?.into())),
    ("ne", Exactly(2), |call| Ok((!equals_any(call)?).into())),
    ("lt", Exactly(2), |call| Ok(order(call)?.is_lt().into())),
    ("le", Exactly(2), |call| Ok(order(call)?.is_le().into())),
    ("gt", Exactly(2), |call| Ok(order(call)?.is_gt().into())),
    ("ge", Exactly(2), |call| Ok(order(call)?.is_ge().into())),
    ("deepEqual", Exactly(2), |call| {
        Ok((call.arguments[0].to_json()? == call.arguments[1].to_json()?).into())
    }),
    ("default", AtLeast(1), |call| {
        Ok(first_with(call.arguments.get(1), true)?.unwrap_or(&call.arguments[0]).clone())
    }),
    ("coalesce", AtLeast(0), |call| {
        Ok(first_with(call.arguments, true)?.cloned().unwrap_or_default())
    }),
    ("any", AtLeast(0), |call| Ok(first_with(call.arguments, true)?.is_some().into())),
    ("all", AtLeast(0), |call| Ok(first_with(call.arguments, false)?.is_none().into())),
    ("ternary", Exactly(3), |call| match &call.arguments[2] {
        Value::Bool(truth) => Ok(call.arguments[usize::from(!truth)].clone()),
        other => Err(other.mismatch()),
    }),
    ("kindOf", Exactly(1), |call| Ok(type_names(&call.arguments[0])?[0].into())),
    ("typeOf", Exactly(1), |call| Ok(type_names(&call.arguments[0])?[1].into())),
    ("kindIs", Exactly(2), |call| is_of_type(call, 0)),
    ("typeIs", Exactly(2), |call| is_of_type(call, 1)),
    ("typeIsLike", Exactly(2), |call| is_of_type(call, 1)),
];

fn is_empty(call: &mut Call<'_, '_>) -> Outcome {
    Ok((!call.arguments[0].truth()?).into())
}

fn first_with<'v>(
    values: impl IntoIterator<Item = &'v Value>,
    truth: bool,
) -> Result<Option<&'v Value>, Unknowable> {
    for value in values {
        if value.truth()? == truth {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

fn equals_any(call: &Call<'_, '_>) -> Result<bool, Unknowable> {
    let first = &call.arguments[0];
    for other in &call.arguments[1..] {
        let is_equal = match (first, other) {
            (Value::Unknown(unknown), _) | (_, Value::Unknown(unknown)) => {
                return Err(unknown.cause);
            }
            (Value::Nil, other) | (other, Value::Nil) => matches!(other, Value::Nil),
            (Value::Bool(left), Value::Bool(right)) => left == right,
            _ => compare(first, other)?.is_eq(),
        };
        if is_equal {
            return Ok(true);
        }
    }
    Ok(false)
}

fn order(call: &Call<'_, '_>) -> Result<Ordering, Unknowable> {
    compare(&call.arguments[0], &call.arguments[1])
}

/// Go compares no integer with a float.
fn compare(left: &Value, right: &Value) -> Result<Ordering, Unknowable> {
    match (left, right) {
        (Value::Integer(left), Value::Integer(right)) => Ok(left.cmp(right)),
        (Value::Float(left, _), Value::Float(right, _)) => {
            left.partial_cmp(right).ok_or(WRONG_TYPE)
        }
        _ => Ok(left.known_str()?.cmp(right.known_str()?)),
    }
}

/// Its kind and its type. An integer is an `int` or an `int64`, which the model does not tell apart.
fn type_names(value: &Value) -> Result<[&'static str; 2], Unknowable> {
    Ok(match value {
        Value::Nil => ["invalid", "<nil>"],
        Value::Bool(_) => ["bool"; 2],
        Value::Float(..) => ["float64"; 2],
        Value::Text(_) => ["string"; 2],
        Value::List(_) => ["slice", "[]interface {}"],
        Value::Map(_) => ["map", "map[string]interface {}"],
        Value::Unknown(unknown) => return Err(unknown.cause),
        Value::Integer(_) | Value::Files(_) | Value::ApiVersions => {
            return Err(Unknowable::Unmodelled);
        }
    })
}

fn is_of_type(call: &Call<'_, '_>, column: usize) -> Outcome {
    match (call.string(0)?, &call.arguments[1]) {
        (name, Value::Integer(_)) if !name.starts_with("int") => Ok(false.into()),
        (name, value) => Ok((type_names(value)?[column] == name).into()),
    }
}
