//! sprig's arithmetic, which turns any value into a number as spf13/cast does.

use super::{AtLeast, Call, Exactly, Outcome, Row, Unknowable, Value, WRONG_TYPE};

pub(super) const ROWS: &[Row] = &[
    ("int", Exactly(1), |call| fold(call, |_, _| None)),
    ("int64", Exactly(1), |call| fold(call, |_, _| None)),
    ("atoi", Exactly(1), |call| Ok(call.string(0)?.parse().unwrap_or(0i64).into())),
    ("add1", Exactly(1), |call| Ok(to_integer(&call.arguments[0])?.wrapping_add(1).into())),
    ("add", AtLeast(0), |call| fold(call, i64::checked_add)),
    ("sub", Exactly(2), |call| fold(call, i64::checked_sub)),
    ("mul", AtLeast(1), |call| fold(call, i64::checked_mul)),
    ("div", Exactly(2), |call| fold(call, i64::checked_div)),
    ("mod", Exactly(2), |call| fold(call, i64::checked_rem)),
    ("max", AtLeast(1), |call| fold(call, |left, right| Some(left.max(right)))),
    ("biggest", AtLeast(1), |call| fold(call, |left, right| Some(left.max(right)))),
    ("min", AtLeast(1), |call| fold(call, |left, right| Some(left.min(right)))),
    ("float64", Exactly(1), |call| with_float(call, |number| number)),
    ("floor", Exactly(1), |call| with_float(call, f64::floor)),
    ("ceil", Exactly(1), |call| with_float(call, f64::ceil)),
    ("until", Exactly(1), |call| Ok((0..call.count(0)? as i64).collect())),
    ("untilStep", Exactly(3), |call| {
        let step = Some(call.count(2)?).filter(|step| *step > 0).ok_or(Unknowable::Unmodelled)?;
        Ok((call.count(0)? as i64..call.count(1)? as i64).step_by(step).collect())
    }),
];

fn to_integer(value: &Value) -> Result<i64, Unknowable> {
    Ok(match value {
        Value::Integer(number) => *number,
        Value::Float(number, _) => *number as i64,
        Value::Bool(truth) => (*truth).into(),
        Value::Text(_) | Value::Unknown(_) => match value.known_str()? {
            text if let Some(number) =
                text.parse::<i64>().ok().filter(|number| number.to_string() == text) =>
            {
                number
            }
            // Releases of cast differ on fractions and on other bases.
            text if text.parse::<f64>().is_ok() || text.starts_with('0') || text.contains('.') => {
                return Err(Unknowable::Unmodelled);
            }
            _ => 0,
        },
        _ => 0,
    })
}

fn fold(call: &Call<'_, '_>, operation: fn(i64, i64) -> Option<i64>) -> Outcome {
    let mut numbers = call.arguments.iter().map(to_integer);
    let first = numbers.next().unwrap_or(Ok(0))?;
    Ok(numbers.try_fold(first, |left, right| operation(left, right?).ok_or(WRONG_TYPE))?.into())
}

fn with_float(call: &Call<'_, '_>, operation: fn(f64) -> f64) -> Outcome {
    let number = match &call.arguments[0] {
        Value::Float(number, _) => *number,
        text @ Value::Text(_) => {
            text.known_str()?.parse().ok().filter(|number: &f64| number.is_finite()).unwrap_or(0.0)
        }
        other => to_integer(other)? as f64,
    };
    Ok(Value::Float(operation(number), None))
}
