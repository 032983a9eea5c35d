//! The `applyConfiguration` of a mutating admission policy, which merges as server-side apply does.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/policy/mutating/patch/smd.go` (`ApplyStructuredMergeDiff`).

use crdvet_schema::Release;
use serde_json::Value;

use super::conversion::{self, Duplicates};
use super::merge::merge;
use super::types::{Atom, MergeType};
use crate::Resource;

/// With no schema, each map is merged. Fails in the server's words.
pub(crate) fn merge_configuration(
    resource: Option<&Resource>,
    object: &Value,
    mut configuration: Value,
) -> Result<Value, String> {
    let root = resource.map_or(MergeType::Deduced, MergeType::of);
    let release = resource.map_or(Release::NEWEST, |resource| resource.schema().release);
    let check = |what: &str, value: &Value, duplicates| {
        let heading = format!("failed to convert {what} object to typed object");
        conversion::refusal(&heading, conversion::errors(root, value, duplicates, release))
            .map_err(|refusal| refusal.message)
    };
    for field in ["apiVersion", "kind"] {
        configuration[field] = object[field].clone();
    }
    check("patch", &configuration, Duplicates::Refused)?;
    let mut atomics = Vec::new();
    find_atomics(root, &configuration, "", &mut atomics);
    if !atomics.is_empty() {
        return Err(format!(
            "invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: {}",
            atomics.join(", ")
        ));
    }
    check("original", object, Duplicates::Allowed)?;
    Ok(merge(root, object, &configuration))
}

/// The server looks only at the fields that the schema names.
fn find_atomics(of: MergeType<'_>, value: &Value, path: &str, found: &mut Vec<String>) {
    match (of.atom(value), value) {
        (Atom::Map { is_atomic }, Value::Object(members)) => {
            found.extend(is_atomic.then(|| path.to_owned()));
            for (name, member) in members {
                if let Some(field) = of.field(name) {
                    find_atomics(field, member, &format!("{path}.{name}"), found);
                }
            }
        }
        (Atom::List { is_atomic }, Value::Array(items)) => {
            found.extend(is_atomic.then(|| path.to_owned()));
            for (index, item) in items.iter().enumerate() {
                find_atomics(of.item(), item, &format!("{path}[{index}]"), found);
            }
        }
        _ => {}
    }
}
