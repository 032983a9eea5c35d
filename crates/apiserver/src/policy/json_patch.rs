//! JSON Patch as the server applies it, which departs from RFC 6902: `replace` adds a missing key, an index
//! may count from the end, and a failed `test` is no error.
//!
//! Upstream: gopkg.in/evanphx/json-patch.v4's `patch.go`.

use crdvet_golang::strconv::quote;
use serde_json::Value;

const MISSING: &str = "missing value";
/// The server's limit on what the `copy` operations of one patch add, in bytes.
const MAX_COPIED: usize = 3 << 20;

pub(super) struct PatchOperation {
    pub op: String,
    pub path: String,
    /// Empty if there is none.
    pub from: String,
    /// Null if there is none.
    pub value: Value,
}

/// A failed `test` voids the whole patch.
pub(super) fn apply(object: &Value, operations: &[PatchOperation]) -> Result<Value, String> {
    let (mut document, mut copied) = (object.clone(), 0);
    for operation @ PatchOperation { op, path, value, .. } in operations {
        let missing = |what: &str| format!("{op} operation does not apply: {what}: {MISSING}");
        let failed = |cause: String| format!("error in {op} for path: '{path}': {cause}");
        match (&**op, &**path) {
            ("replace", "") if value.is_object() => document = value.clone(),
            ("test", "") if document != *value => return Ok(object.clone()),
            ("test", "") => {}
            ("add" | "remove", _) => {
                let (holder, key) = find(&mut document, path)
                    .ok_or_else(|| missing(&format!("doc is missing path: \"{path}\"")))?;
                match &**op {
                    "add" => add(holder, &key, value.clone()).map_err(failed)?,
                    _ => _ = remove(holder, &key).map_err(failed)?,
                }
            }
            ("replace", _) => {
                let (holder, key) = find(&mut document, path)
                    .ok_or_else(|| missing(&format!("doc is missing path: {path}")))?;
                if let Value::Array(items) = holder {
                    let index = position(&key, items.len())
                        .map_err(|_| missing(&format!("doc is missing key: {path}")))?;
                    items[index] = value.clone();
                } else {
                    holder[key] = value.clone();
                }
            }
            ("test", _) => {
                let (holder, key) = find(&mut document, path)
                    .ok_or_else(|| missing(&format!("is missing path: {path}")))?;
                if get(holder, &key).map_err(failed)? != value {
                    return Ok(object.clone());
                }
            }
            ("move" | "copy", _) => transfer(&mut document, operation, &mut copied)?,
            _ => return Err(format!("Unexpected kind: {op}")),
        }
    }
    Ok(document)
}

fn transfer(
    document: &mut Value,
    PatchOperation { op, path, from, .. }: &PatchOperation,
    copied: &mut usize,
) -> Result<(), String> {
    if from.is_empty() {
        return Err(format!(
            "{op} operation failed to decode from: operation, missing from field: {MISSING}"
        ));
    }
    let missing = |end: &str, path: &str| {
        format!("{op} operation does not apply: doc is missing {end} path: {path}: {MISSING}")
    };
    let (holder, key) = find(document, from).ok_or_else(|| missing("from", from))?;
    let is_move = op == "move";
    let value = match is_move {
        true => remove(holder, &key)
            .map_err(|cause| format!("error in move for path: '{key}': {cause}"))?,
        false => get(holder, &key)
            .map_err(|cause| format!("error in copy for from: '{from}': {cause}"))?
            .clone(),
    };
    let (holder, key) = find(document, path).ok_or_else(|| missing("destination", path))?;
    if is_move {
        return add(holder, &key, value)
            .map_err(|cause| format!("error in move for path: '{path}': {cause}"));
    }
    *copied += value.to_string().len();
    if *copied > MAX_COPIED {
        return Err(format!(
            "Unable to complete the copy, the accumulated size increase of copy is {copied}, exceeding the limit {MAX_COPIED}"
        ));
    }
    add(holder, &key, value)
        .map_err(|cause| format!("error while adding value during copy: {cause}"))
}

/// The map or list that holds the last step of a pointer, and that step.
fn find<'v>(document: &'v mut Value, pointer: &str) -> Option<(&'v mut Value, String)> {
    let mut steps: Vec<_> =
        pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect();
    let last = steps.pop()?;
    let holder = steps.iter().try_fold(document, |holder, step| match holder {
        Value::Array(items) => position(step, items.len()).ok().map(|index| &mut items[index]),
        other => other.get_mut(step),
    })?;
    (holder.is_array() || holder.is_object()).then_some((holder, last))
}

fn position(key: &str, length: usize) -> Result<usize, String> {
    let index: isize = key.parse().map_err(|_| not_a_number(key))?;
    let from_start =
        if index < 0 { length.checked_add_signed(index) } else { Some(index.unsigned_abs()) };
    from_start
        .filter(|position| *position < length)
        .ok_or_else(|| format!("Unable to access invalid index: {index}: invalid index referenced"))
}

fn not_a_number(key: &str) -> String {
    format!("strconv.Atoi: parsing {}: invalid syntax", quote(key))
}

/// A missing key reads as null.
fn get<'v>(holder: &'v Value, key: &str) -> Result<&'v Value, String> {
    match holder {
        Value::Array(items) => Ok(&items[position(key, items.len())?]),
        other => Ok(&other[key]),
    }
}

fn add(holder: &mut Value, key: &str, value: Value) -> Result<(), String> {
    match holder {
        Value::Array(items) if key == "-" => items.push(value),
        Value::Array(_) if key.parse::<isize>().is_err() => {
            return Err(format!(
                "value was not a proper array index: '{key}': {}",
                not_a_number(key)
            ));
        }
        Value::Array(items) => items.insert(position(key, items.len() + 1)?, value),
        other => other[key] = value,
    }
    Ok(())
}

fn remove(holder: &mut Value, key: &str) -> Result<Value, String> {
    match holder {
        Value::Array(items) => Ok(items.remove(position(key, items.len())?)),
        other => other
            .as_object_mut()
            .and_then(|members| members.remove(key))
            .ok_or_else(|| format!("Unable to remove nonexistent key: {key}: {MISSING}")),
    }
}
