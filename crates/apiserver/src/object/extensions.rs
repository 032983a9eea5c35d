//! The checks that Kubernetes adds to OpenAPI's: embedded resources, and set and map lists.
//!
//! Upstream: apiextensions-apiserver's `apiserver/schema/objectmeta/validation.go`,
//! `apiserver/schema/listtype/validation.go`.

use crdvet_golang::names;
use crdvet_schema::{Keyword, ListType, Release};
use foldhash::HashMap;
use serde_json::{Map, Value};
use smallvec::SmallVec;

use super::normalize::{is_collection, step_into};
use super::{ServerStep, ViolationLog};
use crate::cause::Complaint;
use crate::compiled::{Compiled, FeaturesBelow, SpecId};
use crate::metadata;
use crate::trail::Trail;

/// Visits the lists and objects whose schemas hold what `wanted` asks for.
fn walk(
    schema: &Compiled,
    id: SpecId,
    value: &Value,
    at: &Trail<'_>,
    wanted: fn(FeaturesBelow) -> bool,
    visit: &mut impl FnMut(SpecId, &Value, &Trail<'_>),
) {
    let spec = &schema[id];
    if !wanted(spec.holds) {
        return;
    }
    visit(id, value, at);
    match (value, spec.items) {
        (Value::Array(items), Some(id)) if wanted(schema[id].holds) => {
            for (index, item) in items.iter().enumerate() {
                walk(schema, id, item, &at.index(index), wanted, visit);
            }
        }
        (Value::Object(members), _) => {
            for (name, member) in members.iter().filter(|(_, member)| is_collection(member)) {
                if let Some((id, at)) = step_into(spec, name, at) {
                    walk(schema, id, member, &at, wanted, visit);
                }
            }
        }
        _ => {}
    }
}

/// Checks each embedded resource, and with `is_resource` also the value itself.
pub(crate) fn check_resources(
    id: SpecId,
    value: &Value,
    is_resource: bool,
    report: &mut ViolationLog<'_>,
) {
    let schema = report.schema;
    if is_resource && !schema[id].embedded_resource {
        check_resource(value, &Trail::ROOT, report);
    }
    walk(schema, id, value, &Trail::ROOT, |holds| holds.resources, &mut |id, value, at| {
        if schema[id].embedded_resource {
            check_resource(value, at, report);
        }
    });
}

fn check_resource(resource: &Value, at: &Trail<'_>, report: &mut ViolationLog<'_>) {
    let Some(members) = resource.as_object() else { return };
    let release = report.schema.release;
    for key in ["apiVersion", "kind"] {
        let complaint = match members.get(key).map(|value| value.as_str().ok_or(value)) {
            None => Some(Complaint::required(if release < Release::V1_34 {
                "must not be empty"
            } else {
                ""
            })),
            Some(Err(other)) => Some(Complaint::invalid(other.clone(), "must be a string")),
            Some(Ok("")) => Some(Complaint::invalid("", "must not be empty")),
            Some(Ok(kind)) if key == "kind" => metadata::kind_complaint(kind),
            Some(Ok(text)) => (text.matches('/').count() > 1).then(|| {
                Complaint::invalid(text, format!("unexpected GroupVersion string: {text}"))
            }),
        };
        if let Some(complaint) = complaint {
            report.add(ServerStep::EmbeddedResource, &at.field(key), complaint, None);
        }
    }
    // After an apply, it has not been decoded yet.
    let mut decoded = resource["metadata"].clone();
    metadata::round_trip(&mut decoded, metadata::OBJECT_META);
    let faults = metadata::faults(&decoded, &names::path_segment, release);
    report.add_metadata(ServerStep::EmbeddedResource, at, faults);
}

/// Finds repeated items. If the old object has any, the server skips this check entirely.
pub(super) fn check_lists(object: &Value, old: Option<&Value>, report: &mut ViolationLog<'_>) {
    let schema = report.schema;
    let faults = |object| {
        let mut found = ViolationLog::new(schema, "");
        walk(
            schema,
            Compiled::ROOT,
            object,
            &Trail::ROOT,
            |holds| holds.unique_lists,
            &mut |id, value, at| {
                if let Value::Array(items) = value {
                    check_list(id, items, at, &mut found);
                }
            },
        );
        found.violations
    };
    let found = faults(object);
    if !found.is_empty() && old.is_none_or(|old| faults(old).is_empty()) {
        report.violations.extend(found);
    }
}

fn check_list(id: SpecId, items: &[Value], at: &Trail<'_>, report: &mut ViolationLog<'_>) {
    let schema = report.schema;
    let keys = &schema[id].list_map_keys;
    let mut add = |index, complaint| {
        report.add(
            ServerStep::Duplicate,
            &at.index(index),
            complaint,
            schema.constraint(id, Keyword::ListType, 0),
        );
    };
    match schema[id].list_type {
        Some(ListType::Set) => {
            for index in second_occurrences(items.iter()) {
                add(index, Complaint::duplicate(items[index].clone()));
            }
        }
        Some(ListType::Map) => {
            if let Some(index) = items.iter().position(|item| !item.is_null() && !item.is_object())
            {
                let detail = "must be an object for an array of list-type map";
                return add(index, Complaint::invalid(items[index].clone(), detail));
            }
            let identities =
                items.iter().map(|item| keys.iter().map(|key| item.get(&**key)).collect());
            for index in second_occurrences::<SmallVec<[_; 3]>>(identities) {
                let member = |key: &str| Some((key.to_owned(), items[index].get(key)?.clone()));
                add(
                    index,
                    Complaint::duplicate(
                        keys.iter().filter_map(|key| member(key)).collect::<Map<_, _>>(),
                    ),
                );
            }
        }
        _ => {}
    }
}

fn second_occurrences<K: std::hash::Hash + Eq>(
    keys: impl ExactSizeIterator<Item = K>,
) -> Vec<usize> {
    if keys.len() < 2 {
        return Vec::new();
    }
    let mut counts = HashMap::<K, usize>::with_capacity_and_hasher(keys.len(), Default::default());
    let is_second = |(index, key)| {
        let count = counts.entry(key).or_default();
        *count += 1;
        (*count == 2).then_some(index)
    };
    keys.enumerate().filter_map(is_second).collect()
}
