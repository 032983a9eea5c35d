//! What surrounds validation: the metadata that the server sets, the status, and finalizers.
//!
//! Upstream: apiextensions-apiserver's `registry/customresource/strategy.go` (`PrepareForCreate`,
//! `PrepareForUpdate`); k8s.io/apiserver's `registry/rest/update.go` (`BeforeUpdate`).

use crdvet_document::FieldPath;
use crdvet_golang::fmt::go_syntax;
use foldhash::HashSet;
use serde_json::{Map, Value};

use super::{Resource, ViolationLog, WarningKind};
use crate::cause::Complaint;
use crate::metadata::{self, strings};

const DELETION: [&str; 2] = ["deletionTimestamp", "deletionGracePeriodSeconds"];

impl Resource {
    pub(super) fn prepare_create(&self, object: &mut Value) {
        self.identify(object, &DELETION);
        set(&mut object["metadata"], "generation", Some(1.into()));
        if self.has_status {
            set(object, "status", None);
        }
    }

    pub(crate) fn as_stored(&self, old: &Value) -> Value {
        let mut old = if old.is_object() { self.read(old.clone()) } else { Map::new().into() };
        self.identify(&mut old, &[]);
        if old["metadata"].get("generation").is_none() {
            old["metadata"]["generation"] = 1.into();
        }
        // An object may be stored in another version, which differs in nothing else without a webhook.
        old["apiVersion"] = self.api_version.as_str().into();
        old
    }

    pub(super) fn prepare_update(&self, object: &mut Value, old: &Value) {
        self.identify(object, &[]);
        if self.has_status {
            set(object, "status", old.get("status").cloned());
        }
        for key in ["name"].into_iter().chain(DELETION) {
            set(&mut object["metadata"], key, old["metadata"].get(key).cloned());
        }
        let changed = !content(object).eq(content(old));
        let generation = old["metadata"]["generation"].as_i64().unwrap_or(1);
        object["metadata"]["generation"] = generation.saturating_add(changed.into()).into();
    }

    /// Gives an object its name and namespace, and drops the metadata that belongs to the server.
    fn identify(&self, object: &mut Value, also_dropped: &[&str]) {
        if !object["metadata"].is_object() {
            object["metadata"] = Map::new().into();
        }
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
            return;
        };
        metadata.retain(|key, _| match key.as_str() {
            "uid" | "resourceVersion" | "creationTimestamp" | "selfLink" | "managedFields" => false,
            other => !also_dropped.contains(&other),
        });
        if let (None, Some(Value::String(prefix))) =
            (metadata.get("name"), metadata.get("generateName"))
        {
            metadata.insert("name".to_owned(), metadata::generated_name(prefix).into());
        }
        self.set_namespace(object);
    }

    pub(crate) fn set_namespace(&self, object: &mut Value) {
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
            return;
        };
        let is_unset = metadata
            .get("namespace")
            .is_none_or(|namespace| namespace.is_null() || namespace == "");
        match self.namespaced {
            Some(true) if is_unset => _ = metadata.insert("namespace".to_owned(), "default".into()),
            Some(false) => _ = metadata.remove("namespace"),
            _ => {}
        }
    }
}

fn content(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten().filter(|(key, _)| *key != "metadata")
}

fn set(object: &mut Value, key: &str, value: Option<Value>) {
    let Some(members) = object.as_object_mut() else { return };
    match value {
        Some(value) => members.insert(key.to_owned(), value),
        None => members.remove(key),
    };
}

pub(super) fn prepare_status_update(object: &mut Value, old: &Value) {
    let status = object.get_mut("status").map(Value::take);
    *object = old.clone();
    set(object, "status", status);
}

/// The finalizers that an object gains, with their positions, sorted by name.
fn new_finalizers<'v>(object: &'v Value, old: Option<&Value>) -> Vec<(&'v str, usize)> {
    let Some(finalizers) = object["metadata"].get("finalizers") else { return Vec::new() };
    let old = old.map(|old| strings(&old["metadata"]["finalizers"]));
    let mut seen: HashSet<_> = old.into_iter().flatten().collect();
    let mut added: Vec<_> =
        strings(finalizers).into_iter().zip(0..).filter(|(name, _)| seen.insert(name)).collect();
    added.sort_unstable();
    added
}

pub(super) fn new_finalizers_fault(object: &Value, old: &Value) -> Option<metadata::MetadataFault> {
    old["metadata"].get("deletionTimestamp")?;
    let added = new_finalizers(object, Some(old));
    let path = FieldPath::default().field("finalizers").index(added.first()?.1);
    let names = go_syntax(&added.iter().map(|(name, _)| *name).collect());
    let complaint = Complaint::forbidden(format!(
        "no new finalizers can be added if the object is being deleted, found new finalizers {}",
        names.replacen("interface {}", "string", 1)
    ));
    Some(metadata::MetadataFault { field: "finalizers".to_owned(), path, complaint })
}

pub(super) fn warn_of_finalizers(
    object: &Value,
    old: Option<&Value>,
    report: &mut ViolationLog<'_>,
) {
    for (name, index) in new_finalizers(object, old) {
        if let Some(text) = metadata::finalizer_warning(name, report.schema.release) {
            let path = FieldPath::default().field("metadata").field("finalizers").index(index);
            report.warn(WarningKind::Finalizer, path, text);
        }
    }
}
