//! Cases that update the objects with the largest values.

use crdvet_apiserver::construct::{submit, value_at};
use crdvet_apiserver::{Compiled, SpecId};
use crdvet_schema::ListType;
use serde_json::Value;

use super::packing::Pack;
use super::probes::Probe;
use crate::new_case::Requests;
use crate::witness::WitnessFinder;
use crate::{NewCase, Purpose, Theme};

/// Updates from the smallest values to the largest, which notice a field that becomes immutable.
pub(super) fn replacing(finder: &WitnessFinder<'_>, packs: &[Pack<'_>]) -> Vec<NewCase> {
    let of_theme = |theme| packs.iter().filter(move |pack| pack.probes[0].theme == theme);
    let mut cases = Vec::new();
    for largest in of_theme(Theme::Largest) {
        let mut unchanged = largest.fields();
        let mut starts = Vec::from_iter(of_theme(Theme::Smallest));
        // The fields of one object may have their smallest values in several.
        loop {
            let shared = |smallest: &Pack<'_>| {
                let fields = smallest.fields().into_iter();
                Vec::from_iter(fields.filter(|field| unchanged.contains(field)))
            };
            starts.retain(|smallest| !shared(smallest).is_empty());
            starts.sort_by_cached_key(|smallest| shared(smallest).len());
            let Some(smallest) = starts.pop() else { break };
            let shared = shared(smallest);
            let initial = smallest.sent(finder);
            let updated = keeping_immutable(finder, &initial, largest.sent(finder));
            let is_changed = |probe: &&&Probe| {
                let path = probe.path.steps();
                shared.contains(&probe.field)
                    && value_at(&initial, path) != value_at(&updated, path)
            };
            let probes = largest.probes.iter().filter(is_changed);
            let changed = Vec::from_iter(probes.map(|probe| probe.field.clone()));
            unchanged.retain(|field| !shared.contains(field));
            if !changed.is_empty() {
                let requests = Requests::Update { initial, updated };
                cases
                    .extend(finder.recorder.record(Purpose::Mutable(changed), requests, |_| false));
            }
        }
    }
    cases
}

/// Takes back the changes that a rule refuses, so that one immutable field does not cost the whole case.
fn keeping_immutable(finder: &WitnessFinder<'_>, initial: &Value, mut updated: Value) -> Value {
    let (constructor, resource) = (&finder.constructor, finder.recorder.resource());
    let stored = submit(resource, initial, None).ok();
    let Err(rejection) = submit(resource, &updated, stored.as_ref()) else { return updated };
    for constraint in rejection.refusal.violations.iter().filter_map(|cause| cause.constraint) {
        let path = constructor.path_to(constraint.spec);
        constructor.place(&mut updated, path.steps(), value_at(initial, path.steps()).cloned());
    }
    updated
}

/// Applies that name each object and none of its fields, which notice an object that becomes atomic.
pub(super) fn applying(finder: &WitnessFinder<'_>, packs: &[Pack<'_>]) -> Vec<NewCase> {
    let resource = finder.recorder.resource();
    let apply_to = |pack: &Pack<'_>| {
        let initial = pack.sent(finder);
        let mut applied = hollowed(resource.schema(), Compiled::ROOT, &initial, &[])?;
        let members = applied.as_object_mut()?;
        members.retain(|name, _| name != "metadata" && name != "status");
        (!members.is_empty()).then_some(())?;
        members.extend(["apiVersion", "kind"].map(|key| (key.to_owned(), initial[key].clone())));
        finder.recorder.record(
            Purpose::Merged(pack.fields()),
            Requests::Apply { initial, applied },
            |_| false,
        )
    };
    // A case writes its status whole.
    let is_wanted = |pack: &&Pack<'_>| {
        pack.probes[0].theme == Theme::Largest && pack.object.get("status").is_none()
    };
    let mut cases: Vec<_> = packs.iter().filter(is_wanted).filter_map(apply_to).collect();
    let mut seen = foldhash::HashSet::default();
    cases.retain(|case| matches!(&case.requests, Requests::Apply { applied, .. } if seen.insert(applied.clone())));
    cases
}

/// The objects and map lists that an apply merges, with no scalar but the `keys` of a list's item.
fn hollowed(schema: &Compiled, id: SpecId, value: &Value, keys: &[Box<str>]) -> Option<Value> {
    let spec = &schema[id];
    match value {
        Value::Object(members) if !spec.is_atomic_map() => {
            let member = |(name, member): (&String, &Value)| match keys
                .iter()
                .any(|key| **key == **name)
            {
                true => Some((name.clone(), member.clone())),
                false => Some((name.clone(), hollowed(schema, spec.member(name)?, member, &[])?)),
            };
            Some(Value::Object(members.iter().filter_map(member).collect()))
        }
        Value::Array(items) if spec.list_type == Some(ListType::Map) => items
            .iter()
            .map(|item| hollowed(schema, spec.items?, item, &spec.list_map_keys))
            .collect(),
        _ => None,
    }
}
