//! cel-go's lists extension, which new rules have from Kubernetes 1.35.
//!
//! Upstream: cel-go's `ext/lists.go`.

use std::cmp::Ordering;

use Type::Int;

use super::{A, Implementation, Library, ORDERED, Registry, within_limit};
use crate::cost::Charge;
use crate::environment::CelGo;
use crate::value::fail;
use crate::{EvalError, EvalResult, List, Type, Value, operator};

pub(super) fn declare(registry: &mut Registry) {
    registry.library(Library::Lists);
    let (list, any_list) = (|| Type::list(A), || Type::list(Type::Dyn));
    registry.method("slice", &[list(), Int, Int], list(), slice).costs(Charge::Slice);
    registry
        .method("flatten", &[Type::list(list())], list(), flatten)
        .costs(Charge::Flatten)
        .shared();
    registry
        .method("flatten", &[any_list(), Int], any_list(), flatten)
        .costs(Charge::Flatten)
        .shared();
    for (cel_go, run) in
        [(CelGo::Until0_26, range as Implementation), (CelGo::From0_29, bounded_range)]
    {
        registry
            .function("lists.range", &[Int], Type::list(Int), run)
            .only_in(cel_go)
            .costs(Charge::Range);
    }
    registry.method("reverse", &[list()], list(), reverse).costs(Charge::Reverse);
    registry.method("distinct", &[list()], list(), distinct).costs(Charge::Distinct);
    for of in ORDERED {
        let charge = Charge::Sort { has_text_keys: matches!(of, Type::String | Type::Bytes) };
        let keys = || Type::list(of.clone());
        registry.method("sort", &[keys()], keys(), sort).costs(charge).shared();
        registry
            .method(operator::SORT_BY_KEYS, &[list(), keys()], list(), sort)
            .costs(charge)
            .shared();
    }
}

fn slice<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let (list, start, end) = (args[0].list()?, args[1].int()?, args[2].int()?);
    let fault = if start < 0 || end < 0 {
        "negative indexes not supported".to_owned()
    } else if start > end {
        "start index must be less than or equal to end index".to_owned()
    } else if end > list.len() as i64 {
        format!("list is length {}", list.len())
    } else {
        return (start..end)
            .map(|index| list.at(index as usize))
            .collect::<Result<Vec<_>, _>>()
            .map(Value::from);
    };
    fail!("cannot slice({start}, {end}), {fault}")
}

fn flatten<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    fn gather<'a>(list: &List<'a>, depth: i64, flat: &mut Vec<Value<'a>>) -> Result<(), EvalError> {
        within_limit(size_of_val(&flat[..]))?;
        for item in list.iter() {
            match item? {
                Value::List(inner) if depth > 0 => gather(&inner, depth - 1, flat)?,
                other => flat.push(other),
            }
        }
        Ok(())
    }
    let depth = args.get(1).map_or(Ok(1), Value::int)?;
    if depth < 0 {
        return fail!("level must be non-negative");
    }
    let mut flat = Vec::new();
    gather(args[0].list()?, depth, &mut flat)?;
    Ok(flat.into())
}

fn range<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let count = args[0].int()?.max(0);
    within_limit(usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(size_of::<Value>()))?;
    Ok((0..count).map(Value::Int).collect::<Vec<_>>().into())
}

fn bounded_range<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    const MAX_SIZE: i64 = 1_000_000;
    match args[0].int()? {
        size @ ..0 => fail!("lists.range: size must be non-negative, got {size}"),
        0..=MAX_SIZE => range(args),
        size => fail!("lists.range: size {size} exceeds maximum allowed ({MAX_SIZE})"),
    }
}

fn reverse<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    args[0].list()?.iter().rev().collect::<Result<Vec<_>, _>>().map(Value::from)
}

fn distinct<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let mut kept = Vec::new();
    for item in args[0].list()?.values()? {
        if !kept.iter().any(|earlier| item.equals(earlier) == Ok(true)) {
            kept.push(item);
        }
    }
    Ok(kept.into())
}

/// Sorts the first operand by the keys in the last.
fn sort<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let keys = args[args.len() - 1].list()?.values()?;
    if keys.first().is_some_and(|first| !first.is_ordered()) {
        return fail!("list elements must be comparable");
    }
    if keys.iter().any(|key| key.type_name() != keys[0].type_name()) {
        return fail!("list elements must have the same type");
    }
    let mut pairs: Vec<_> = keys.into_iter().zip(args[0].list()?.values()?).collect();
    pairs.sort_by(|(left, _), (right, _)| match (left, right) {
        (Value::Double(left), Value::Double(right)) => left.total_cmp(right),
        _ => left.compare(right).unwrap_or(Ordering::Equal),
    });
    Ok(pairs.into_iter().map(|(_, item)| item).collect::<Vec<_>>().into())
}
