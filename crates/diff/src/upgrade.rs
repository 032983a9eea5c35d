//! What the upgrade of a CRD does to one stored object.
//!
//! Upstream: `crdConversionRESTOptionsGetter` in apiextensions-apiserver's
//! `apiserver/customresource_handler.go`, which prunes and defaults an object by the version that it is
//! stored in, and prunes it again by the one that it is converted to.

use std::collections::BTreeMap;

use crdvet_apiserver::{
    Cause, Compiled, Request, Resource, ResourceByRelease, ValidationDirective, Violation,
};
use crdvet_document::{FieldPath, Step};
use crdvet_schema::{Crd, Release, Releases};
use serde_json::{Value, json};

/// One CRD before and after.
pub struct Upgrade {
    old: CompiledCrd,
    /// `None` where the CRD is removed.
    new: Option<CompiledCrd>,
    /// The versions whose schemas are written alike on both sides.
    unchanged: Vec<String>,
    releases: Releases,
}

struct CompiledCrd {
    versions: BTreeMap<String, ResourceByRelease>,
    served: Vec<String>,
    storage: String,
    has_webhook: bool,
}

/// One thing that happens to an object.
#[derive(Clone)]
pub struct Impact {
    pub kind: ImpactKind,
    /// The version whose schema brings it about.
    pub version: String,
    /// As `spec.ports[*].name`. Empty for the whole object.
    pub field: String,
    pub cause: Option<Cause>,
    /// Tells the refusals of one field apart, whatever its value.
    pub constraint: Option<crdvet_document::NodeId>,
}

/// In order of severity, the worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ImpactKind {
    /// The server mends it by a default, but OLM checks it before that.
    RefusedByOlm,
    Defaulted,
    Pruned,
    Deleted,
    Refused,
}

#[derive(Clone, Default)]
pub struct Rehearsal {
    pub impacts: Vec<Impact>,
    /// For an object that the new CRD refuses.
    pub writes: Option<Writes>,
    pub blocks_olm: bool,
}

/// Which small writes the server still takes, under ratcheting.
#[derive(Clone, Copy)]
pub struct Writes {
    pub label: bool,
    pub finalizer_removal: bool,
    pub status: bool,
}

/// Why nothing can be said of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Undecidable {
    /// The old CRD does not have its version.
    Version,
    /// It depends on what a conversion webhook does.
    Webhook,
}

impl CompiledCrd {
    fn new(crd: &Crd<'_>, release: Release) -> Self {
        let served = crd.versions().filter(|version| version.is_served());
        Self {
            versions: crd
                .versions()
                .map(|version| {
                    (
                        version.name().to_owned(),
                        ResourceByRelease::new(Resource::from_crd(version, release)),
                    )
                })
                .collect(),
            served: served.map(|version| version.name().to_owned()).collect(),
            storage: crd
                .storage_version()
                .map(|version| version.name().to_owned())
                .unwrap_or_default(),
            has_webhook: crd.converts_by_webhook(),
        }
    }

    /// As the newest release has it. Every release prunes and defaults alike.
    fn resource(&self, version: &str) -> Option<&Resource> {
        self.versions.get(version).map(ResourceByRelease::any)
    }
}

impl Upgrade {
    pub fn new(old: &Crd<'_>, new: Option<&Crd<'_>>, releases: Releases) -> Self {
        let is_unchanged = |version: &crdvet_schema::Version<'_>| {
            let twin = new.and_then(|new| new.version(version.name()));
            let schemas = version.schema().zip(twin.and_then(|twin| twin.schema()));
            schemas.is_some_and(|(old, new)| old.node().same_value(new.node()))
        };
        Self {
            unchanged: old
                .versions()
                .filter(is_unchanged)
                .map(|version| version.name().to_owned())
                .collect(),
            old: CompiledCrd::new(old, releases.newest()),
            new: new.map(|crd| CompiledCrd::new(crd, releases.newest())),
            releases,
        }
    }

    /// A version of the kind before and after, if the new CRD still serves it.
    pub fn resources(&self, version: &str) -> Option<[&Resource; 2]> {
        let new =
            self.new.as_ref().filter(|new| new.served.iter().any(|served| served == version))?;
        Some([self.old.resource(version)?, new.resource(version)?])
    }

    /// Takes an object as the old CRD serves it in `version`, and follows it through a read and a write
    /// under the new one. It is taken to be stored in the old storage version.
    pub fn rehearse(&self, version: &str, object: Value) -> Result<Rehearsal, Undecidable> {
        let old = self.old.resource(version).ok_or(Undecidable::Version)?;
        let Some(new) = &self.new else {
            let deletion = Impact::new(ImpactKind::Deleted, version, String::new());
            return Ok(Rehearsal { impacts: vec![deletion], ..Rehearsal::default() });
        };
        let has_webhook = self.old.has_webhook || new.has_webhook;
        let choices =
            [version, &new.storage].into_iter().chain(new.served.iter().map(String::as_str));
        let mut served = choices.filter(|name| new.served.iter().any(|served| served == name));
        let read_as = served.next().unwrap_or(&new.storage);
        if has_webhook && read_as != version {
            return Err(Undecidable::Webhook);
        }
        let stored = self.old.resource(&self.old.storage).filter(|_| !self.old.has_webhook);
        let before = match stored {
            Some(storage) if self.old.storage != version => converted(old, storage.read(object)),
            _ => old.read(object),
        };

        let (mut rehearsal, mut after) = (Rehearsal::default(), before.clone());
        let mut pass = |name: &str, step: fn(&Resource, Value) -> Value| {
            let Some(resource) = new.resource(name) else { return after.clone() };
            let next = step(resource, after.clone());
            differences(&after, &next, &mut FieldPath::default(), &mut |kind, path| {
                rehearsal.impacts.push(Impact::new(kind, name, schema_path(resource, path)));
            });
            after = next;
            after.clone()
        };
        if !has_webhook && self.old.storage != read_as {
            pass(&self.old.storage, Resource::read);
        }
        let mut submitted = pass(read_as, Resource::read);
        if !has_webhook && new.storage != read_as {
            pass(&new.storage, Resource::read);
            pass(read_as, converted);
        }
        let resource = new.resource(read_as).ok_or(Undecidable::Version)?;
        rehearsal.keep_lasting(resource, &before, &after);

        submitted["apiVersion"] = resource.gvk().api_version().into();
        self.releases.for_each_distinct(|release| {
            let (old, new) = (&self.old.versions[version], &new.versions[read_as]);
            rehearsal.add_refusals((old.on(release), &before), (new.on(release), &submitted))
        });
        if !new.has_webhook && read_as == version {
            rehearsal.add_olm_check(resource, &before);
        }
        let is_storage_known =
            self.old.storage == version || self.unchanged.contains(&self.old.storage);
        if has_webhook && !is_storage_known && rehearsal.impacts.is_empty() {
            return Err(Undecidable::Webhook);
        }
        Ok(rehearsal)
    }
}

impl Impact {
    fn new(kind: ImpactKind, version: &str, field: String) -> Self {
        Self { kind, version: version.to_owned(), field, cause: None, constraint: None }
    }

    fn of(kind: ImpactKind, resource: &Resource, violation: Violation) -> Self {
        Self {
            constraint: violation.constraint.map(|constraint| constraint.source),
            cause: Some(violation.cause),
            ..Self::new(kind, &resource.gvk().version, schema_path(resource, &violation.path))
        }
    }
}

impl Rehearsal {
    /// One version's default may be pruned by the next, and never be seen.
    fn keep_lasting(&mut self, resource: &Resource, before: &Value, after: &Value) {
        let mut lasting = Vec::new();
        differences(before, after, &mut FieldPath::default(), &mut |kind, path| {
            lasting.push((kind, schema_path(resource, path)));
        });
        self.impacts.retain(|impact| {
            lasting.iter().any(|(kind, field)| {
                let overlaps = is_within(field, &impact.field) || is_within(&impact.field, field);
                overlaps && (*kind == impact.kind || *kind == ImpactKind::Defaulted)
            })
        });
    }

    /// Adds only the violations that the object did not have under the old CRD, at fields that no newer
    /// release has refused. Returns the oldest release that would add the same.
    fn add_refusals(
        &mut self,
        (old, before): (&Resource, &Value),
        (new, after): (&Resource, &Value),
    ) -> Release {
        let (mut violations, mut holds_from) = new.standing_violations(after);
        if !violations.is_empty() {
            let (earlier, earlier_holds_from) = old.standing_violations(before);
            holds_from = holds_from.max(earlier_holds_from);
            violations
                .retain(|violation| earlier.iter().all(|known| known.cause != violation.cause));
        }
        if !violations.is_empty() {
            let writes = Writes::tried(new, after, &violations);
            self.writes = Some(self.writes.map_or(writes, |newer| newer.and(writes)));
        }
        let is_new = |impact: &Impact| {
            !self
                .impacts
                .iter()
                .any(|known| known.kind == impact.kind && known.field == impact.field)
        };
        let impacts =
            violations.into_iter().map(|violation| Impact::of(ImpactKind::Refused, new, violation));
        let impacts: Vec<_> = impacts.filter(is_new).collect();
        self.impacts.extend(impacts);
        holds_from
    }

    /// `validateExistingCRs`, in operator-lifecycle-manager's `pkg/controller/operators/catalog`, takes each
    /// object as the old CRD serves it, with no new default, no CEL and no ratcheting. With a conversion
    /// webhook, a failure is only a warning.
    fn add_olm_check(&mut self, new: &Resource, before: &Value) {
        let violations = new.schema_violations(before);
        self.blocks_olm = !violations.is_empty();
        if self.writes.is_none() {
            self.impacts.extend(
                violations
                    .into_iter()
                    .map(|violation| Impact::of(ImpactKind::RefusedByOlm, new, violation)),
            );
        }
    }
}

impl Writes {
    /// The writes that both of two releases take.
    fn and(self, other: Self) -> Self {
        Self {
            label: self.label && other.label,
            finalizer_removal: self.finalizer_removal && other.finalizer_removal,
            status: self.status && other.status,
        }
    }

    fn tried(resource: &Resource, stored: &Value, violations: &[Violation]) -> Self {
        let passes = |object: Value, request| {
            resource.judge(object, request, ValidationDirective::Ignore).outcome.is_ok()
        };
        let with = |key: &str, value: Value| {
            let mut object = stored.clone();
            if let Some(metadata) = object["metadata"].as_object_mut() {
                metadata.insert(key.to_owned(), value);
            }
            object
        };
        // Write a status field that is not at fault, as a controller's next update would.
        let is_at_fault = |name: &str| {
            violations.iter().any(|violation| match violation.path.steps() {
                [Step::Field(top), Step::Field(member), ..] => top == "status" && member == name,
                _ => false,
            })
        };
        let mut earlier = stored.clone();
        if let Some(status) = earlier.get_mut("status").and_then(Value::as_object_mut)
            && let Some(name) = status.keys().find(|name| !is_at_fault(name)).cloned()
        {
            status.remove(&name);
        }
        let finalized = with("finalizers", json!(["example.com/hold"]));
        Self {
            label: passes(
                with("labels", json!({"example.com/probe": "a"})),
                Request::Update(stored),
            ),
            finalizer_removal: passes(with("finalizers", json!([])), Request::Update(&finalized)),
            status: match resource.has_status_subresource() {
                true => passes(stored.clone(), Request::UpdateStatus(&earlier)),
                false => passes(stored.clone(), Request::Update(&earlier)),
            },
        }
    }
}

/// An object that is converted to a version is pruned by it, and gets none of its defaults.
fn converted(resource: &Resource, object: Value) -> Value {
    fn drop_additions(read: &mut Value, original: &Value) {
        match read {
            Value::Object(members) => members.retain(|name, member| {
                original.get(name).inspect(|before| drop_additions(member, before)).is_some()
            }),
            Value::Array(items) => items
                .iter_mut()
                .enumerate()
                .for_each(|(at, item)| drop_additions(item, &original[at])),
            _ => {}
        }
    }
    let mut read = resource.read(object.clone());
    drop_additions(&mut read, &object);
    read
}

/// Reading an object only drops members and fills in defaults.
fn differences(
    before: &Value,
    after: &Value,
    path: &mut FieldPath,
    found: &mut dyn FnMut(ImpactKind, &FieldPath),
) {
    match (before, after) {
        _ if before == after => {}
        (Value::Object(before), Value::Object(after)) => {
            for name in before.keys().chain(after.keys().filter(|name| !before.contains_key(*name)))
            {
                path.push(Step::Field(name.clone()));
                match (before.get(name), after.get(name)) {
                    (Some(before), Some(after)) => differences(before, after, path, found),
                    (Some(_), None) => found(ImpactKind::Pruned, path),
                    (None, _) => found(ImpactKind::Defaulted, path),
                }
                path.pop();
            }
        }
        (Value::Array(before), Value::Array(after)) => {
            for (index, (before, after)) in before.iter().zip(after).enumerate() {
                path.push(Step::Index(index));
                differences(before, after, path, found);
                path.pop();
            }
        }
        _ => found(ImpactKind::Defaulted, path),
    }
}

/// Whether a field is `outer`, or lies below it.
fn is_within(field: &str, outer: &str) -> bool {
    let goes_below = |rest: &str| outer.is_empty() || rest.starts_with(['.', '[']);
    field.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || goes_below(rest))
}

/// As [`crdvet_schema::Schema::field_path`] spells it.
fn schema_path(resource: &Resource, path: &FieldPath) -> String {
    let (schema, mut text) = (resource.schema(), String::new());
    let mut spec = Some(Compiled::ROOT);
    for step in path.steps() {
        let current = spec.map(|id| &schema[id]);
        spec = match step {
            Step::Index(_) => {
                text += "[*]";
                current.and_then(|current| current.items)
            }
            Step::Field(name) => {
                let is_map_key = current.is_some_and(|current| {
                    current.property(name).is_none() && current.values().is_some()
                });
                text += if text.is_empty() { "" } else { "." };
                text += if is_map_key { "*" } else { name };
                current.and_then(|current| current.member(name))
            }
        };
    }
    text
}

#[cfg(test)]
mod tests {
    use crdvet_document::Tree;

    use super::*;

    /// A CRD with these properties in `v1`, which is stored, and in `v2`.
    fn crd(stored: Value, other: Value) -> Tree {
        let version = |name: &str, properties| {
            let schema = json!({"openAPIV3Schema": {"type": "object", "properties": properties}});
            json!({"name": name, "served": true, "storage": name == "v1", "schema": schema})
        };
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "spec": {
                "group": "example.com",
                "names": {"plural": "pumps", "kind": "Pump"},
                "versions": [version("v1", stored), version("v2", other)],
            },
        });
        Tree::read(crd.to_string().into())
    }

    #[test]
    fn a_default_that_is_never_seen_is_no_impact_beside_a_longer_name() {
        let field = json!({"type": "string", "default": "a"});
        let trees = [
            crd(json!({}), json!({})),
            crd(json!({"host": field, "hostname": field}), json!({"hostname": field})),
        ];
        let [old, new] = trees.each_ref().map(|tree| Crd::new(tree.documents().next().unwrap()));
        let object = json!({"apiVersion": "example.com/v2", "kind": "Pump"});
        let upgrade = Upgrade::new(&old, Some(&new), Releases::default());
        let impacts = upgrade.rehearse("v2", object).unwrap().impacts;
        let found: Vec<_> = impacts.iter().map(|impact| (impact.kind, &*impact.field)).collect();
        assert_eq!(found, [(ImpactKind::Defaulted, "hostname")]);
    }
}
