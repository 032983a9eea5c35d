//! `kubectl apply`: a create, or a patch from three versions of the object.
//!
//! Upstream: kubectl's `cmd/apply/apply.go` (`applyOneObject`), `util/apply.go`; apimachinery's
//! `util/jsonmergepatch/patch.go`.

use crdvet_golang::fmt::json;
use crdvet_schema::Release;
use serde_json::{Map, Value};

use crate::policy::AdmissionChain;
use crate::{Request, Resource, ValidationDirective, Verdict};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

impl Resource {
    pub(super) fn apply_by_client(
        &self,
        chain: Option<AdmissionChain<'_>>,
        manifest: Value,
        live: Option<&Value>,
        fields: ValidationDirective,
    ) -> Verdict {
        let mut modified = manifest.clone();
        record(&mut modified, &manifest);
        let Some(live) = live else {
            if self.schema().release >= Release::V1_31 {
                prune_nulls(&mut modified);
            }
            return self.judge_through(chain, modified, Request::Create, fields);
        };
        let current = self.as_stored(live);
        let original = last_applied(&current).and_then(|text| serde_json::from_str(text).ok());
        let (modified, seen) = (through_floats(modified), through_floats(current.clone()));
        let patches =
            [deletions(&original.unwrap_or_default(), &modified), changes(&seen, &modified)];
        if patches.iter().all(Map::is_empty) {
            // kubectl says "unchanged", and sends nothing.
            return self.without_validation(Ok(current));
        }
        let version =
            patches.iter().find_map(|patch| patch.get("metadata")?.get("resourceVersion"));
        if let Err(refusal) = self.check_version_kept(version) {
            return self.without_validation(Err(refusal));
        }
        let mut patched = current;
        for patch in patches {
            merge_patch(&mut patched, &patch.into());
        }
        self.judge_through(chain, patched, Request::Update(live), fields)
    }
}

pub(super) fn last_applied(object: &Value) -> Option<&str> {
    object["metadata"]["annotations"][LAST_APPLIED].as_str().filter(|text| !text.is_empty())
}

/// Puts a copy of the manifest into an annotation of the object.
pub(super) fn record(object: &mut Value, manifest: &Value) {
    let mut copy = manifest.clone();
    if let Some(annotations) = annotations(&mut copy) {
        annotations.remove(LAST_APPLIED);
    }
    if let Some(annotations) = annotations(object) {
        annotations.insert(LAST_APPLIED.to_owned(), (json(&copy) + "\n").into());
    }
}

fn annotations(object: &mut Value) -> Option<&mut Map<String, Value>> {
    let annotations =
        object.get_mut("metadata")?.as_object_mut()?.entry("annotations").or_insert(Value::Null);
    if annotations.is_null() {
        *annotations = Map::new().into();
    }
    annotations.as_object_mut()
}

/// A null for each field that the last manifest had and this one lacks, or newly has as null.
fn deletions(original: &Value, modified: &Value) -> Map<String, Value> {
    let mut patch = Map::new();
    let gone = members(original).filter(|(name, _)| modified.get(name).is_none());
    patch.extend(gone.map(|(name, _)| (name.clone(), Value::Null)));
    for (name, value) in members(modified).filter(|(name, value)| original.get(name) != Some(value))
    {
        let below = deletions(&original[name], value);
        if value.is_null() {
            patch.insert(name.clone(), Value::Null);
        } else if value.is_object() && !below.is_empty() {
            patch.insert(name.clone(), below.into());
        }
    }
    patch
}

/// The members of the manifest that the live object lacks or has another value for. Nulls are left out.
fn changes(current: &Value, modified: &Value) -> Map<String, Value> {
    let change = |(name, value): (&String, &Value)| {
        let change = match value {
            Value::Null => None,
            Value::Object(members) if !members.is_empty() || current[name].is_object() => {
                Some(changes(&current[name], value))
                    .filter(|below| !below.is_empty())
                    .map(Value::from)
            }
            other => (*other != current[name]).then(|| other.clone()),
        };
        Some((name.clone(), change?))
    };
    members(modified).filter_map(change).collect()
}

/// json-patch's `CreateMergePatch` holds each number as a float64, and prints its shortest digits.
fn through_floats(value: Value) -> Value {
    match value {
        Value::Object(members) => {
            members.into_iter().map(|(name, member)| (name, through_floats(member))).collect()
        }
        Value::Array(items) => items.into_iter().map(through_floats).collect(),
        _ => match value.as_i64().map(|integer| integer as f64) {
            Some(float) => float.to_string().parse::<i64>().map_or(float.into(), Value::from),
            None => value,
        },
    }
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Applies a JSON merge patch (RFC 7386) as the server does, which also drops null members inside lists.
pub fn merge_patch(target: &mut Value, patch: &Value) {
    let Value::Object(changes) = patch else {
        target.clone_from(patch);
        return prune_nulls(target);
    };
    let mut members = if let Value::Object(members) = target.take() { members } else { Map::new() };
    for (name, change) in changes {
        if change.is_null() {
            members.remove(name);
        } else {
            merge_patch(members.entry(name).or_insert(Value::Null), change);
        }
    }
    *target = members.into();
}

fn prune_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(prune_nulls),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(prune_nulls);
        }
        _ => {}
    }
}
