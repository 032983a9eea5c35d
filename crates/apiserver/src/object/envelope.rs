//! What surrounds validation: the metadata that the server sets, subresources, and warnings.
//!
//! Upstream: apiextensions-apiserver's `registry/customresource/strategy.go` (`PrepareForCreate`,
//! `PrepareForUpdate`); k8s.io/apiserver's `registry/rest/update.go` (`BeforeUpdate`).

use std::cmp::Reverse;

use crdvet_document::{FieldPath, Node, Step};
use crdvet_golang::fmt::{display, go_syntax, type_name};
use crdvet_schema::Version;
use foldhash::HashSet;
use serde_json::{Map, Value};

use super::{Resource, ServerStep, Violation, ViolationLog, WarningKind};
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
        let is_unset = metadata.get("namespace").is_none_or(|own| own.is_null() || own == "");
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
    let Some(own) = object["metadata"].get("finalizers") else { return Vec::new() };
    let old = old.map(|old| strings(&old["metadata"]["finalizers"]));
    let mut seen: HashSet<_> = old.into_iter().flatten().collect();
    let mut added: Vec<_> =
        strings(own).into_iter().zip(0..).filter(|(name, _)| seen.insert(name)).collect();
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

pub(super) fn deprecation_warning(version: Version<'_>) -> Option<String> {
    let is_deprecated = |version: Version<'_>| {
        version.node().get("deprecated").and_then(Node::as_bool) == Some(true)
    };
    if !is_deprecated(version) {
        return None;
    }
    if let Some(text) = version.node().get("deprecationWarning").and_then(Node::as_str) {
        return Some(text.to_owned());
    }
    let crd = version.crd();
    let name = |version: Version<'_>| format!("{}/{} {}", crd.group(), version.name(), crd.kind());
    let successors = crd.versions().filter(|other| {
        other.is_served()
            && !is_deprecated(*other)
            && priority(other.name()) > priority(version.name())
    });
    let advice = successors.max_by_key(|other| priority(other.name()));
    let advice = advice.map(|other| format!("; use {}", name(other))).unwrap_or_default();
    Some(format!("{} is deprecated{advice}", name(version)))
}

/// Kubernetes' order of versions: by stability, then by number; other names come last.
fn priority(name: &str) -> (Option<(u8, u64, u64)>, Reverse<&str>) {
    let rank = name.strip_prefix('v').and_then(|numbers| {
        let staged = |(stage, word)| Some((stage, numbers.split_once(word)?));
        let found = [(0, "alpha"), (1, "beta")].into_iter().find_map(staged);
        let (stage, (major, minor)) = found.unwrap_or((2, (numbers, "0")));
        Some((stage, major.parse().ok()?, minor.parse().ok()?))
    });
    (rank, Reverse(name))
}

/// The paths of the scale subresource.
pub(super) struct Scale {
    spec_replicas: String,
    status_replicas: String,
    selector: String,
}

impl Scale {
    pub fn new(node: Node<'_>) -> Self {
        let path = |key| node.get(key).and_then(Node::as_str).unwrap_or_default().to_owned();
        Self {
            spec_replicas: path("specReplicasPath"),
            status_replicas: path("statusReplicasPath"),
            selector: path("labelSelectorPath"),
        }
    }

    pub fn check(&self, object: &Value, status_only: bool, report: &mut ViolationLog<'_>) {
        let mut complain = |path: &str, complaint: Complaint| {
            let cause = complaint.at(path, report.schema.release);
            let path = names(path).map(|name| Step::Field(name.to_owned())).collect();
            report.violations.push(Violation::new(cause, ServerStep::Scale, path));
        };
        for path in
            [&self.spec_replicas, &self.status_replicas].into_iter().skip(status_only.into())
        {
            match nested(object, path, "int64").map(|found| found.and_then(Value::as_i64)) {
                Err(detail) => complain(path, Complaint::invalid(0, detail)),
                Ok(Some(count @ ..0)) => {
                    complain(path, Complaint::invalid(count, "should be a non-negative integer"))
                }
                Ok(Some(count)) if count > i32::MAX.into() => {
                    let detail = format!("should be less than or equal to {}", i32::MAX);
                    complain(path, Complaint::invalid(count, detail));
                }
                Ok(_) => {}
            }
        }
        if let Err(detail) = nested(object, &self.selector, "string") {
            complain(&self.selector, Complaint::invalid("", detail));
        }
    }
}

fn names(path: &str) -> impl Iterator<Item = &str> {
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
