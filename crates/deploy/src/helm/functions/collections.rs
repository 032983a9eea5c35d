//! sprig's lists and dictionaries, and Go's `index` and `len`.

use std::rc::Rc;

use super::super::value::Walk;
use super::{AtLeast, Call, Exactly, Map, Outcome, Row, Unknowable, Value, WRONG_TYPE};

pub(super) const ROWS: &[Row] = &[
    ("list", AtLeast(0), |call| Ok(Value::List(call.arguments.into()))),
    ("tuple", AtLeast(0), |call| Ok(Value::List(call.arguments.into()))),
    ("append", Exactly(2), append),
    ("push", Exactly(2), append),
    ("prepend", Exactly(2), |call| {
        Ok(call.arguments[1..].iter().chain(call.list(0)?).cloned().collect())
    }),
    ("concat", AtLeast(0), |call| {
        let lists = call.arguments.iter().map(Value::known_list).collect::<Result<Vec<_>, _>>()?;
        Ok(Value::List(lists.concat().into()))
    }),
    ("first", Exactly(1), |call| Ok(call.list(0)?.first().cloned().unwrap_or_default())),
    ("last", Exactly(1), |call| Ok(call.list(0)?.last().cloned().unwrap_or_default())),
    ("rest", Exactly(1), |call| Ok(call.list(0)?.iter().skip(1).cloned().collect())),
    ("initial", Exactly(1), |call| Ok(call.list(0)?.iter().rev().skip(1).rev().cloned().collect())),
    ("reverse", Exactly(1), |call| Ok(call.list(0)?.iter().rev().cloned().collect())),
    ("compact", Exactly(1), |call| keep(call.list(0)?, Value::truth)),
    ("uniq", Exactly(1), |call| {
        let mut seen = foldhash::HashSet::default();
        keep(call.list(0)?, |item| Ok(seen.insert(item.to_json()?.to_string())))
    }),
    ("without", AtLeast(1), |call| {
        keep(call.list(0)?, |item| Ok(!holds(&call.arguments[1..], item)?))
    }),
    ("has", Exactly(2), |call| match &call.arguments[1] {
        Value::Nil => Ok(false.into()),
        list => Ok(holds(list.known_list()?, &call.arguments[0])?.into()),
    }),
    ("slice", AtLeast(1), |call| {
        let items = call.list(0)?;
        let bound = |position, default| {
            if position < call.arguments.len() { call.count(position) } else { Ok(default) }
        };
        Ok(Value::List(items.get(bound(1, 0)?..bound(2, items.len())?).ok_or(WRONG_TYPE)?.into()))
    }),
    ("len", Exactly(1), |call| {
        let length = match &call.arguments[0] {
            Value::List(items) => items.len(),
            Value::Map(map) => map.entries()?.len(),
            Value::Files(files) => files.len(),
            other => other.known_str()?.len(),
        };
        Ok((length as i64).into())
    }),
    ("index", AtLeast(1), |call| {
        call.arguments[1..]
            .iter()
            .try_fold(call.arguments[0].clone(), |outer, key| index(&outer, key))
    }),
    ("dict", AtLeast(0), |call| {
        let pairs = call.arguments.chunks(2);
        let entry = |pair: &[Value]| {
            Ok((call.spelled(&pair[0])?, pair.get(1).cloned().unwrap_or("".into())))
        };
        Ok(pairs.map(entry).collect::<Result<Map, Unknowable>>()?.into())
    }),
    ("get", Exactly(2), |call| Ok(call.map(0)?.get(call.string(1)?).unwrap_or("".into()))),
    ("hasKey", Exactly(2), |call| match call.map(0)?.get(call.string(1)?) {
        Some(Value::Unknown(unknown)) if unknown.truth.is_none() => Err(unknown.cause),
        found => Ok(found.is_some().into()),
    }),
    ("dig", AtLeast(0), |call| {
        let [keys @ .., default, map] = call.arguments else { return Err(WRONG_TYPE) };
        let step = |outer: Option<Value>, key: &Value| {
            outer.map_or(Ok(None), |outer| Ok(outer.known_map()?.get(key.known_str()?)))
        };
        Ok(keys.iter().try_fold(Some(map.clone()), step)?.unwrap_or(default.clone()))
    }),
    ("pluck", AtLeast(1), |call| {
        let (key, maps) = (call.string(0)?, maps(&call.arguments[1..])?);
        Ok(maps.iter().filter_map(|map| map.get(key)).collect())
    }),
    ("keys", AtLeast(0), |call| {
        let entries =
            maps(call.arguments)?.iter().map(Map::entries).collect::<Result<Vec<_>, _>>()?;
        Ok(entries.into_iter().flatten().map(|(key, _)| key).collect())
    }),
    ("values", Exactly(1), |call| {
        Ok(call.map(0)?.entries()?.into_iter().map(|(_, value)| value).collect())
    }),
    ("pick", AtLeast(1), |call| select(call, true)),
    ("omit", AtLeast(1), |call| select(call, false)),
    ("deepCopy", Exactly(1), |call| Ok(call.arguments[0].deep_copy())),
    ("set", Exactly(3), |call| change(call, Some(&call.arguments[2]))),
    ("unset", Exactly(2), |call| change(call, None)),
    ("merge", AtLeast(1), |call| merge_all(call, false)),
    ("mergeOverwrite", AtLeast(1), |call| merge_all(call, true)),
];

fn append(call: &mut Call<'_, '_>) -> Outcome {
    Ok(call.list(0)?.iter().chain(&call.arguments[1..]).cloned().collect())
}

fn keep(items: &[Value], mut is_kept: impl FnMut(&Value) -> Result<bool, Unknowable>) -> Outcome {
    items
        .iter()
        .filter_map(|item| is_kept(item).map(|is_kept| is_kept.then(|| item.clone())).transpose())
        .collect()
}

fn holds(items: &[Value], wanted: &Value) -> Result<bool, Unknowable> {
    let wanted = wanted.to_json()?;
    items.iter().try_fold(false, |is_found, item| Ok(is_found || item.to_json()? == wanted))
}

fn index(outer: &Value, key: &Value) -> Outcome {
    match (outer, key) {
        (Value::Map(map), key) => Ok(map.get(key.known_str()?).unwrap_or_default()),
        (Value::List(items), Value::Integer(index)) => usize::try_from(*index)
            .ok()
            .and_then(|index| items.get(index))
            .cloned()
            .ok_or(WRONG_TYPE),
        (Value::List(_), other) | (other, _) => Err(other.mismatch()),
    }
}

fn maps(values: &[Value]) -> Result<Vec<Map>, Unknowable> {
    values.iter().map(Value::known_map).collect()
}

fn select(call: &Call<'_, '_>, keeps_named: bool) -> Outcome {
    let names = call.arguments[1..].iter().map(Value::known_str).collect::<Result<Vec<_>, _>>()?;
    let selected = call.map(0)?.shallow_copy();
    selected.0.borrow_mut().known.retain(|key, _| names.contains(&key.as_str()) == keeps_named);
    Ok(selected.into())
}

/// The first argument, to be changed in place. Code that Helm does not run gets a copy.
fn target(call: &Call<'_, '_>) -> Result<Map, Unknowable> {
    if call.engine.is_switched_off {
        call.arguments[0].deep_copy().known_map()
    } else {
        call.map(0)
    }
}

/// After a change that is not known, nothing is known of a map's entries.
fn forget(map: &Map, cause: Unknowable) {
    let mut entries = map.0.borrow_mut();
    entries.known.clear();
    entries.others = Some(cause);
}

fn change(call: &Call<'_, '_>, value: Option<&Value>) -> Outcome {
    let map = target(call)?;
    match (call.string(1), call.engine.doubt, value) {
        (Err(cause), ..) => forget(&map, cause),
        (Ok(key), Some(cause), _) => map.set(key, Value::unknown(cause)),
        (Ok(key), None, Some(value)) => map.set(key, value.clone()),
        (Ok(key), None, None) => _ = map.0.borrow_mut().known.remove(key),
    }
    Ok(map.into())
}

fn merge_all(call: &Call<'_, '_>, overwrites: bool) -> Outcome {
    let target = target(call)?;
    for source in &call.arguments[1..] {
        let merged = source
            .known_map()
            .and_then(|source| merge(&target, &source, overwrites, &mut Walk::new()));
        if let Some(cause) = merged.err().or(call.engine.doubt) {
            forget(&target, cause);
        }
    }
    Ok(target.into())
}

/// `deepMerge` of dario.cat/mergo, for maps. Without `overwrites`, it still replaces a value that is empty.
fn merge(target: &Map, source: &Map, overwrites: bool, walk: &mut Walk) -> Result<(), Unknowable> {
    if Rc::ptr_eq(&target.0, &source.0) {
        return Ok(());
    }
    walk.enter(|walk| {
        for (key, new) in source.entries()? {
            match (target.get(&key), &new) {
                (Some(Value::Map(old)), Value::Map(new)) => merge(&old, new, overwrites, walk)?,
                (_, Value::Nil) if !overwrites => {}
                (Some(old), Value::Map(_)) if overwrites && old.truth()? => {
                    return Err(Unknowable::Unmodelled);
                }
                (Some(old), _) if !overwrites && old.truth()? => {}
                _ => target.set(key, new),
            }
        }
        Ok(())
    })
}
