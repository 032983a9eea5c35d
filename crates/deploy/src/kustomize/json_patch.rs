//! JSON Patch as evanphx/json-patch v4 applies it. Unlike RFC 6902, `replace` sets a key that is absent, and an
//! index may count from the end.

use crdvet_document::Kind;
use serde_json::Value as Plain;

use super::Failure;
use super::value::Value;

const NO_SUCH_PATH: Failure = "a JSON patch names a path that the object lacks";

/// Leaves `object` half done if it fails.
pub(super) fn apply(operations: &Value, object: &mut Value) -> Result<(), Failure> {
    for operation in operations.items() {
        let [verb, path, from] = ["op", "path", "from"].map(|key| operation.text_at(&[key]));
        // What lies in a hole stays unknown, whatever is done to it.
        if leads_into_hole(object, &path) {
            continue;
        }
        let null = Value::scalar(&operation.site, Plain::Null);
        let value = operation.get("value").unwrap_or(null.clone());
        match &*verb {
            "add" => add(object, &path, value)?,
            "remove" => drop(remove(object, &path)?),
            "replace" if path.is_empty() && value.kind() == Kind::Map => *object = value,
            "replace" => replace(object, &path, value)?,
            "move" => {
                let moved = remove(object, &from)?;
                add(object, &path, moved)?;
            }
            "copy" => {
                let copied = get(object, &from)?.unwrap_or(null);
                if !copied.may_be_copied() {
                    return Err("a JSON patch copies too much");
                }
                add(object, &path, copied)?;
            }
            "test" => {
                let found = get(object, &path)?.unwrap_or(null);
                if found.hole.is_none() && found.to_plain() != value.to_plain() {
                    return Err("the `test` of a JSON patch fails");
                }
            }
            _ => return Err("a JSON patch has an unknown `op`"),
        }
    }
    Ok(())
}

fn tokens(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~")).collect()
}

fn leads_into_hole(object: &Value, pointer: &str) -> bool {
    let mut value = object.clone();
    for token in tokens(pointer) {
        if value.hole.is_some() {
            return true;
        }
        let Ok(Some(next)) = child(&value, &token) else { break };
        value = next;
    }
    false
}

fn index(token: &str, length: usize) -> Result<usize, Failure> {
    let written: isize = token.parse().map_err(|_| NO_SUCH_PATH)?;
    let index =
        if written < 0 { length.checked_add_signed(written) } else { Some(written as usize) };
    index.filter(|index| *index < length).ok_or(NO_SUCH_PATH)
}

fn child(value: &Value, token: &str) -> Result<Option<Value>, Failure> {
    if value.kind() == Kind::Map {
        return Ok(value.get(token));
    }
    let mut items = value.items();
    Ok(Some(items.swap_remove(index(token, items.len())?)))
}

/// The collection that holds what a pointer names, and the pointer's last token.
fn holder<'v>(object: &'v mut Value, pointer: &str) -> Result<(&'v mut Value, String), Failure> {
    let mut tokens = tokens(pointer);
    let last = tokens.pop().ok_or(NO_SUCH_PATH)?;
    let mut value = object;
    for token in tokens {
        value = if value.kind() == Kind::Map {
            value.get_mut(&token).ok_or(NO_SUCH_PATH)?
        } else {
            let items = value.items_mut().ok_or(NO_SUCH_PATH)?;
            let index = index(&token, items.len())?;
            &mut items[index]
        };
    }
    if value.is_scalar() { Err(NO_SUCH_PATH) } else { Ok((value, last)) }
}

fn get(object: &mut Value, pointer: &str) -> Result<Option<Value>, Failure> {
    let (holder, token) = holder(object, pointer)?;
    child(holder, &token)
}

fn add(object: &mut Value, pointer: &str, value: Value) -> Result<(), Failure> {
    let (holder, token) = holder(object, pointer)?;
    match holder.items_mut() {
        Some(items) if token == "-" => items.push(value),
        Some(items) => items.insert(index(&token, items.len() + 1)?, value),
        None => holder.set(&token, value),
    }
    Ok(())
}

fn replace(object: &mut Value, pointer: &str, value: Value) -> Result<(), Failure> {
    let (holder, token) = holder(object, pointer)?;
    match holder.items_mut() {
        Some(items) => {
            let index = index(&token, items.len())?;
            items[index] = value;
        }
        None => holder.set(&token, value),
    }
    Ok(())
}

fn remove(object: &mut Value, pointer: &str) -> Result<Value, Failure> {
    let (holder, token) = holder(object, pointer)?;
    match holder.items_mut() {
        Some(items) => Ok(items.remove(index(&token, items.len())?)),
        None => holder.remove(&token).ok_or(NO_SUCH_PATH),
    }
}
