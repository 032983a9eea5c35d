//! Operators and `size`. Those that do not evaluate all their operands are run by the evaluator itself.
//!
//! Upstream: cel-go's `common/stdlib/standard.go`.

use std::cmp::Ordering;

use Type::{Bool, Bytes, Double, Duration, Int, Timestamp, Uint};

use super::{A, B, Implementation, Library, ORDERED, Registry, time, unsupported};
use crate::cost::Charge;
use crate::value::fail;
use crate::{EvalError, EvalResult, Type, Value, operator};

pub(super) fn declare(registry: &mut Registry) {
    declare_special_forms(registry);
    declare_arithmetic(registry);
    declare_comparisons(registry);
    registry.function(operator::NOT, &[Bool], Bool, not).shared();
    registry
        .function(operator::IN, &[A, Type::list(A)], Bool, is_in)
        .costs(Charge::InList)
        .shared();
    registry.function(operator::IN, &[A, Type::map(A, B)], Bool, is_in).shared();
    for sized in [Bytes, Type::list(A), Type::map(A, B), Type::String] {
        let parameters = [sized];
        registry.function("size", &parameters, Int, size).shared();
        registry.method("size", &parameters, Int, size).shared();
    }
    let map = Type::map(A, B);
    registry.library(Library::TwoVariables);
    registry.function(operator::MAP_INSERT, &[map.clone(), A, B], map.clone(), special_form);
    registry.function(operator::MAP_INSERT, &[map.clone(), map.clone()], map, special_form);
}

fn declare_special_forms(registry: &mut Registry) {
    let (list, map, optional) = (Type::list(A), Type::map(B, A), Type::optional(A));
    let (optional_list, optional_map) = (Type::optional(list.clone()), Type::optional(map.clone()));
    let mut declare = |name, parameters: &[Type], result: &Type, charge| {
        registry.function(name, parameters, result.clone(), special_form).costs(charge);
    };
    declare(operator::CONDITIONAL, &[Bool, A, A], &A, Charge::Conditional);
    declare(operator::AND, &[Bool, Bool], &Bool, Charge::Logical);
    declare(operator::OR, &[Bool, Bool], &Bool, Charge::Logical);
    declare(operator::NOT_STRICTLY_FALSE, &[Bool], &Bool, Charge::Unit);
    declare(operator::EQUALS, &[A, A], &Bool, Charge::Equals);
    declare(operator::NOT_EQUALS, &[A, A], &Bool, Charge::Compare);
    declare(operator::INDEX, &[list.clone(), Int], &A, Charge::IndexList);
    declare(operator::INDEX, &[map.clone(), B], &A, Charge::IndexMap);
    for parameters in [[optional_list, Int], [optional_map, B]] {
        declare(operator::INDEX, &parameters, &optional, Charge::Unit);
        declare(operator::OPTIONAL_INDEX, &parameters, &optional, Charge::Unit);
    }
    declare(operator::OPTIONAL_INDEX, &[list, Int], &optional, Charge::Unit);
    declare(operator::OPTIONAL_INDEX, &[map, B], &optional, Charge::Unit);
}

fn declare_arithmetic(registry: &mut Registry) {
    let mut closed = |name, types: &[Type], run: Implementation| {
        for of in types {
            let charge = match of {
                Type::String | Bytes => Charge::Concatenate,
                Type::List(_) => Charge::AddLists,
                _ => Charge::Unit,
            };
            registry
                .function(name, &[of.clone(), of.clone()], of.clone(), run)
                .costs(charge)
                .shared();
        }
    };
    closed(operator::ADD, &[Bytes, Double, Duration, Int, Type::list(A), Type::String, Uint], add);
    closed(operator::SUBTRACT, &[Double, Duration, Int, Uint], subtract);
    closed(operator::MULTIPLY, &[Double, Int, Uint], multiply);
    closed(operator::DIVIDE, &[Double, Int, Uint], divide);
    closed(operator::MODULO, &[Int, Uint], modulo);
    registry.function(operator::ADD, &[Duration, Timestamp], Timestamp, add).shared();
    registry.function(operator::ADD, &[Timestamp, Duration], Timestamp, add).shared();
    registry.function(operator::SUBTRACT, &[Timestamp, Duration], Timestamp, subtract).shared();
    registry.function(operator::SUBTRACT, &[Timestamp, Timestamp], Duration, subtract).shared();
    registry.function(operator::NEGATE, &[Double], Double, negate).shared();
    registry.function(operator::NEGATE, &[Int], Int, negate).shared();
}

fn declare_comparisons(registry: &mut Registry) {
    let comparisons: [(&str, Implementation); 4] = [
        (operator::LESS, |args| order(operator::LESS, args, Ordering::is_lt)),
        (operator::LESS_EQUALS, |args| order(operator::LESS_EQUALS, args, Ordering::is_le)),
        (operator::GREATER, |args| order(operator::GREATER, args, Ordering::is_gt)),
        (operator::GREATER_EQUALS, |args| order(operator::GREATER_EQUALS, args, Ordering::is_ge)),
    ];
    let is_number = |of: &Type| matches!(of, Int | Uint | Double);
    for (name, run) in comparisons {
        for left in &ORDERED {
            for right in ORDERED
                .iter()
                .filter(|right| left == *right || (is_number(left) && is_number(right)))
            {
                let charge = if matches!(left, Type::String | Bytes) {
                    Charge::Compare
                } else {
                    Charge::Unit
                };
                registry
                    .function(name, &[left.clone(), right.clone()], Bool, run)
                    .costs(charge)
                    .shared();
            }
        }
    }
}

/// For a function that is never dispatched, most often since the planner makes it a node of its own.
pub(super) fn special_form<'a>(_: &[Value<'a>]) -> EvalResult<'a> {
    Err(EvalError::no_overload())
}

fn order<'a>(name: &str, args: &[Value<'a>], holds: fn(Ordering) -> bool) -> EvalResult<'a> {
    if !args[0].is_ordered() {
        return unsupported(name, &args[0]);
    }
    Ok(holds(args[0].compare(&args[1])?).into())
}

fn not<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match args[0] {
        Value::Bool(value) => Ok(Value::Bool(!value)),
        _ => Err(EvalError::no_overload()),
    }
}

fn is_in<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match &args[1] {
        Value::List(list) => list.contains(&args[0]).map(Value::Bool),
        Value::Map(map) => Ok(map.get(&args[0]).transpose()?.is_some().into()),
        _ => Err(EvalError::no_overload()),
    }
}

fn size<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match args[0].size() {
        Some(size) if !matches!(args[0], Value::Extension(_)) => Ok(size.into()),
        _ => unsupported("size", &args[0]),
    }
}

pub(super) fn signed(result: Option<i64>) -> Result<i64, EvalError> {
    result.map_or_else(|| fail!("integer overflow"), Ok)
}

pub(super) fn unsigned<'a>(result: Option<u64>) -> EvalResult<'a> {
    result.map_or_else(|| fail!("unsigned integer overflow"), |number| Ok(Value::Uint(number)))
}

pub(super) fn add<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match (&args[0], &args[1]) {
        (Value::Int(a), Value::Int(b)) => signed(a.checked_add(*b)).map(Value::Int),
        (Value::Uint(a), Value::Uint(b)) => unsigned(a.checked_add(*b)),
        (Value::Double(a), Value::Double(b)) => Ok(Value::Double(a + b)),
        (Value::String(a), Value::String(b)) => Ok([&**a, &**b].concat().into()),
        (Value::Bytes(a), Value::Bytes(b)) => Ok([&**a, &**b].concat().into()),
        (Value::List(a), Value::List(b)) => a.plus(b).map(Value::List),
        (Value::Duration(a), Value::Duration(b)) => signed(a.checked_add(*b)).map(Value::Duration),
        (Value::Timestamp(time), Value::Duration(nanos))
        | (Value::Duration(nanos), Value::Timestamp(time)) => time::shifted(*time, *nanos),
        (Value::Bytes(_) | Value::List(_), _) => Err(EvalError::no_overload()),
        (left, _) => mismatched(operator::ADD, left),
    }
}

fn subtract<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match (&args[0], &args[1]) {
        (Value::Int(a), Value::Int(b)) => signed(a.checked_sub(*b)).map(Value::Int),
        (Value::Uint(a), Value::Uint(b)) => unsigned(a.checked_sub(*b)),
        (Value::Double(a), Value::Double(b)) => Ok(Value::Double(a - b)),
        (Value::Duration(a), Value::Duration(b)) => signed(a.checked_sub(*b)).map(Value::Duration),
        (Value::Timestamp(time), Value::Duration(nanos)) => {
            time::shifted(*time, signed(nanos.checked_neg())?)
        }
        (Value::Timestamp(a), Value::Timestamp(b)) => {
            signed((time::nanos(*a) - time::nanos(*b)).try_into().ok()).map(Value::Duration)
        }
        (left, _) => mismatched(operator::SUBTRACT, left),
    }
}

fn multiply<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match (&args[0], &args[1]) {
        (Value::Int(a), Value::Int(b)) => signed(a.checked_mul(*b)).map(Value::Int),
        (Value::Uint(a), Value::Uint(b)) => unsigned(a.checked_mul(*b)),
        (Value::Double(a), Value::Double(b)) => Ok(Value::Double(a * b)),
        (left, _) => mismatched(operator::MULTIPLY, left),
    }
}

fn divide<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match (&args[0], &args[1]) {
        (Value::Int(_), Value::Int(0)) | (Value::Uint(_), Value::Uint(0)) => {
            fail!("division by zero")
        }
        (Value::Int(a), Value::Int(b)) => signed(a.checked_div(*b)).map(Value::Int),
        (Value::Uint(a), Value::Uint(b)) => Ok(Value::Uint(a / b)),
        (Value::Double(a), Value::Double(b)) => Ok(Value::Double(a / b)),
        (left, _) => mismatched(operator::DIVIDE, left),
    }
}

fn modulo<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match (&args[0], &args[1]) {
        (Value::Int(_), Value::Int(0)) | (Value::Uint(_), Value::Uint(0)) => {
            fail!("modulus by zero")
        }
        (Value::Int(a), Value::Int(b)) => signed(a.checked_rem(*b)).map(Value::Int),
        (Value::Uint(a), Value::Uint(b)) => Ok(Value::Uint(a % b)),
        (left @ Value::Double(_), _) => unsupported(operator::MODULO, left),
        (left, _) => mismatched(operator::MODULO, left),
    }
}

fn negate<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    match &args[0] {
        Value::Int(number) => signed(number.checked_neg()).map(Value::Int),
        Value::Double(number) => Ok(Value::Double(-number)),
        Value::Duration(nanos) => signed(nanos.checked_neg()).map(Value::Duration),
        Value::Bool(_) => Err(EvalError::no_overload()),
        other => unsupported(operator::NEGATE, other),
    }
}

fn mismatched<'a>(name: &str, left: &Value<'_>) -> EvalResult<'a> {
    if left.as_double().is_some() { Err(EvalError::no_overload()) } else { unsupported(name, left) }
}
