//! Reads a value at a dotted path, as the server does in an object that has no Go type.
//!
//! Upstream: apimachinery's `apis/meta/v1/unstructured/helpers.go` (`NestedString`, `NestedInt64`).

use crdvet_golang::fmt::{display, type_name};
use serde_json::Value;

pub(super) fn names(path: &str) -> impl Iterator<Item = &str> {
    path.strip_prefix('.').unwrap_or(path).split('.')
}

/// The value at a dotted path, or apimachinery's complaint about a type on the way.
pub(super) fn nested<'v>(
    object: &'v Value,
    path: &str,
    wanted: &str,
) -> Result<Option<&'v Value>, String> {
    let wrong = |depth: usize, found: &Value, wanted: &str| {
        let reached: Vec<_> = names(path).take(depth).collect();
        let (reached, shown, kind) = (reached.join("."), display(found), type_name(found));
        format!(".{reached} accessor error: {shown} is of the type {kind}, expected {wanted}")
    };
    let mut value = object;
    for (depth, name) in names(path).enumerate() {
        if !value.is_null() && !value.is_object() {
            return Err(wrong(depth + 1, value, "map[string]interface{}"));
        }
        let Some(member) = value.get(name) else { return Ok(None) };
        value = member;
    }
    if type_name(value) == wanted { Ok(Some(value)) } else { Err(wrong(usize::MAX, value, wanted)) }
}
