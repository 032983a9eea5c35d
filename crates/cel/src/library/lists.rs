//! The sets extension, and Kubernetes's own functions on lists.
//!
//! Upstream: cel-go's `ext/sets.go`; k8s.io/apiserver's `cel/library/lists.go`.

use std::cmp::Ordering;

use Type::{Bool, Int};

use super::{A, Implementation, Library, ORDERED, Registry, operators};
use crate::cost::{Charge, ServerCharge};
use crate::value::fail;
use crate::{EvalError, EvalResult, Type, Value};

pub(super) fn declare(registry: &mut Registry) {
    let sets: [(&str, u64, Implementation); 3] = [
        ("sets.contains", 1, |args| Ok(contains_all(&args[0], &args[1])?.into())),
        ("sets.equivalent", 2, |args| {
            Ok((contains_all(&args[0], &args[1])? && contains_all(&args[1], &args[0])?).into())
        }),
        ("sets.intersects", 1, |args| {
            let other = args[1].list()?;
            Ok(args[0]
                .list()?
                .iter()
                .flatten()
                .any(|item| other.contains(&item) == Ok(true))
                .into())
        }),
    ];
    for (name, times, run) in sets {
        registry
            .function(name, &[Type::list(A), Type::list(A)], Bool, run)
            .costs(Charge::Sets(times));
    }

    registry.library(Library::Kubernetes);
    let mut traversal = |name, parameters: &[Type], result: &Type, run: Implementation| {
        registry.method(name, parameters, result.clone(), run).server_costs(ServerCharge::Traverse);
    };
    for of in &ORDERED {
        let list = [Type::list(of.clone())];
        traversal("isSorted", &list, &Bool, is_sorted);
        traversal("min", &list, of, |args| extreme("min", args, Ordering::Greater));
        traversal("max", &list, of, |args| extreme("max", args, Ordering::Less));
    }
    let sums: [(Type, Implementation); 4] = [
        (Int, |args| sum(Value::Int(0), args)),
        (Type::Uint, |args| sum(Value::Uint(0), args)),
        (Type::Double, |args| sum(Value::Double(0.0), args)),
        (Type::Duration, |args| sum(Value::Duration(0), args)),
    ];
    for (of, run) in sums {
        traversal("sum", &[Type::list(of.clone())], &of, run);
    }
    traversal("indexOf", &[Type::list(A), A], &Int, |args| {
        Ok(found(args[0].list()?.iter().position(|item| is(item, &args[1]))))
    });
    traversal("lastIndexOf", &[Type::list(A), A], &Int, |args| {
        Ok(found(args[0].list()?.iter().rposition(|item| is(item, &args[1]))))
    });

    registry
        .library(Library::Includes)
        .method("includes", &[Type::Dyn, Type::Dyn], Bool, includes)
        .server_costs(ServerCharge::Includes);
}

fn contains_all<'a>(whole: &Value<'a>, part: &Value<'a>) -> Result<bool, EvalError> {
    for item in part.list()?.iter() {
        if !whole.list()?.contains(&item?)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A value that is no list includes only itself.
fn includes<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    Ok(match &args[0] {
        Value::List(list) => list.iter().any(|item| is(item, &args[1])).into(),
        other => is(Ok(other.clone()), &args[1]).into(),
    })
}

fn is<'a>(item: EvalResult<'a>, wanted: &Value<'a>) -> bool {
    item.is_ok_and(|item| item.equals(wanted) == Ok(true))
}

fn found<'a>(position: Option<usize>) -> Value<'a> {
    position.map_or(Value::Int(-1), Value::from)
}

fn ordered_items<'a>(list: &Value<'a>) -> Result<Vec<Value<'a>>, EvalError> {
    let items = list.list()?.values()?;
    if items.iter().all(Value::is_ordered) { Ok(items) } else { Err(EvalError::no_overload()) }
}

fn is_sorted<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    Ok(ordered_items(&args[0])?.is_sorted_by(|a, b| a.compare(b) != Ok(Ordering::Greater)).into())
}

/// `min` or `max`. An item replaces the best so far if that compares to it as `worse`.
fn extreme<'a>(name: &str, args: &[Value<'a>], worse: Ordering) -> EvalResult<'a> {
    let items = ordered_items(&args[0])?.into_iter();
    let best =
        items.reduce(|best, next| if best.compare(&next) == Ok(worse) { next } else { best });
    best.map_or_else(|| fail!("{name} called on empty list"), Ok)
}

fn sum<'a>(zero: Value<'a>, args: &[Value<'a>]) -> EvalResult<'a> {
    args[0].list()?.iter().try_fold(zero, |sum, item| operators::add(&[sum, item?]))
}
