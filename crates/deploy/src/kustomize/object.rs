//! An object in a build, with the names that it has had (`api/resource` and `kyaml/resid`).

use std::hash::Hash;

use crdvet_document::{FieldPath, Kind, Step};
use serde_json::Value as Plain;

use super::Site;
use super::value::{HoleCause, Value};

#[derive(Clone)]
pub struct Object {
    pub(super) value: Value,
    written: Value,
    /// The oldest first.
    pub(super) previous_ids: Vec<Id>,
    pub(super) prefixes: Vec<String>,
    pub(super) suffixes: Vec<String>,
    pub(super) needs_hash: bool,
    /// The labels and annotations that a step has written in several places, each with how many.
    shared_pairs: Vec<(Site, usize)>,
}

/// A part of an object that is not known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hole {
    pub path: FieldPath,
    pub cause: HoleCause,
}

impl Object {
    /// The document at a site, as no build has touched it yet.
    pub fn new(document: Site) -> Self {
        Self::of(Value::written(document))
    }

    pub(super) fn of(value: Value) -> Self {
        let (previous_ids, prefixes, suffixes, needs_hash, shared_pairs) = Default::default();
        Self {
            written: value.clone(),
            value,
            previous_ids,
            prefixes,
            suffixes,
            needs_hash,
            shared_pairs,
        }
    }

    /// The document that it started as, or a generator's entry.
    pub fn origin(&self) -> &Site {
        &self.written.site
    }

    pub fn kind(&self) -> String {
        self.value.text_at(&["kind"])
    }

    pub fn name(&self) -> String {
        self.value.text_at(&["metadata", "name"])
    }

    pub fn written_name(&self) -> String {
        self.written.text_at(&["metadata", "name"])
    }

    /// In a hole it has what was there before.
    pub fn to_value(&self) -> Plain {
        self.value.to_plain()
    }

    /// With the collections that are `depth` levels down left empty. That is cheap for the largest CRD.
    pub fn to_outline(&self, depth: usize) -> Plain {
        self.value.to_outline(depth)
    }

    pub fn holes(&self) -> Vec<Hole> {
        let is_edited = |value: &Value| value.node().is_none();
        let found = self.value.find(&is_edited, &|_, value| value.hole.is_some());
        found
            .into_iter()
            .filter_map(|(path, value)| Some(Hole { path, cause: value.hole? }))
            .collect()
    }

    /// The outermost paths at which it differs from what is written.
    pub fn changes(&self) -> Vec<FieldPath> {
        self.changes_from(&self.written)
    }

    pub(super) fn changes_from(&self, before: &Value) -> Vec<FieldPath> {
        let mut changes = Vec::new();
        self.value.add_changes(before, &mut FieldPath::default(), &mut changes);
        changes
    }

    /// Equal for two builds that change one document in the same way, by the same files.
    pub fn signature(&self) -> impl Eq + Hash + use<> {
        let describe = |path: FieldPath| {
            let value =
                path.steps().iter().try_fold(self.value.clone(), |value, step| value.step(step));
            (path, value.map(|value| (value.site.file(), value.hole, value.to_plain().to_string())))
        };
        self.changes().into_iter().map(describe).collect::<Vec<_>>()
    }

    /// Where the value at a path was written, or else the nearest one above it.
    pub fn site(&self, path: &[Step]) -> Site {
        let mut value = self.value.clone();
        for step in path {
            let Some(next) = value.step(step) else { break };
            value = next;
        }
        value.site
    }

    pub(super) fn id(&self) -> Id {
        Id::of(&self.value)
    }

    pub(super) fn original_id(&self) -> Id {
        self.previous_ids.first().cloned().unwrap_or_else(|| self.id())
    }

    pub(super) fn has_id(&self, is_wanted: impl Fn(&Id) -> bool) -> bool {
        self.previous_ids.iter().any(&is_wanted) || is_wanted(&self.id())
    }

    pub(super) fn store_id(&mut self) {
        self.previous_ids.push(self.id());
    }

    /// Call it after the value at a site has been written as a label or an annotation.
    pub(super) fn note_shared_pair(&mut self, site: &Site) {
        let count = self.copies_of(site).len();
        self.shared_pairs.extend((count > 1).then(|| (site.clone(), count)));
    }

    /// Makes holes of the shared pairs that have been overwritten in some of their places.
    pub(super) fn mark_shared_pairs(&mut self) {
        for (site, count) in std::mem::take(&mut self.shared_pairs) {
            let copies = self.copies_of(&site);
            for path in copies.iter().filter(|_| copies.len() < count) {
                self.value
                    .at_path_mut(path)
                    .into_iter()
                    .for_each(|copy| copy.hole = Some(HoleCause::SharedPair));
            }
        }
    }

    fn copies_of(&self, site: &Site) -> Vec<FieldPath> {
        let copies =
            self.value.find(&|value| value.node().is_none(), &|_, value| value.site.is(site));
        copies.into_iter().map(|(path, _)| path).collect()
    }

    /// kustomize keeps its notes in annotations. Taking them out leaves strings, and no empty map.
    pub(super) fn tidy_annotations(&mut self) {
        let Some(annotations) = self.value.at(&["metadata", "annotations"]) else { return };
        let entries = annotations.entries();
        let Some(metadata) = self.value.get_mut("metadata") else { return };
        if entries.is_empty() && annotations.hole.is_none() {
            metadata.remove("annotations");
        }
        for (key, mut value) in entries {
            let is_other_scalar = matches!(value.kind(), Kind::Bool | Kind::Int | Kind::Float);
            if let Some(annotations) = metadata.get_mut("annotations").filter(|_| is_other_scalar) {
                value.set_text(value.text());
                annotations.set(&key, value);
            }
        }
    }
}

/// In a selector, an empty part takes anything.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Gvk {
    pub group: String,
    pub version: String,
    pub kind: String,
}

#[derive(Clone)]
pub(super) struct Id {
    pub gvk: Gvk,
    pub name: String,
    pub namespace: String,
}

/// kustomize knows the scopes of the kinds of Kubernetes 1.21, and takes every other kind to have a namespace.
#[rustfmt::skip]
const CLUSTER_SCOPED: &[(&str, &[&str])] = &[
    ("", &["ComponentStatus", "Namespace", "Node", "PersistentVolume"]),
    ("admissionregistration.k8s.io", &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]),
    ("apiextensions.k8s.io", &["CustomResourceDefinition"]),
    ("apiregistration.k8s.io", &["APIService"]),
    ("certificates.k8s.io", &["CertificateSigningRequest"]),
    ("flowcontrol.apiserver.k8s.io", &["FlowSchema", "PriorityLevelConfiguration"]),
    ("networking.k8s.io", &["IngressClass"]),
    ("node.k8s.io", &["RuntimeClass"]),
    ("policy", &["PodSecurityPolicy"]),
    ("rbac.authorization.k8s.io", &["ClusterRole", "ClusterRoleBinding"]),
    ("scheduling.k8s.io", &["PriorityClass"]),
    ("storage.k8s.io", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"]),
];

impl Gvk {
    pub fn of_object(object: &Value) -> Self {
        let api_version = object.text_at(&["apiVersion"]);
        let (group, version) = api_version.split_once('/').unwrap_or(("", &api_version));
        Self { group: group.into(), version: version.into(), kind: object.text_at(&["kind"]) }
    }

    pub fn of_settings(settings: &Value) -> Self {
        let [group, version, kind] =
            ["group", "version", "kind"].map(|key| settings.text_setting(key));
        Self { group, version, kind }
    }

    /// From `kind`, `version/kind` or `group/version/kind`, any part of which may be empty.
    pub fn parse(text: &str) -> Self {
        let mut parts = text.rsplit('/').map(str::to_owned);
        let [kind, version, group] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Self { group, version, kind }
    }

    pub fn selects(&self, other: &Self) -> bool {
        let takes = |wanted: &str, part: &str| wanted.is_empty() || wanted == part;
        takes(&self.kind, &other.kind)
            && takes(&self.group, &other.group)
            && takes(&self.version, &other.version)
    }

    /// Whether kustomize's schema has this `apiVersion`.
    pub fn is_built_in(&self) -> bool {
        match (&*self.group, &*self.version) {
            ("" | "apps", version) => version == "v1",
            ("autoscaling", version) => ["v1", "v2beta1", "v2beta2"].contains(&version),
            ("extensions" | "flowcontrol.apiserver.k8s.io", version) => version == "v1beta1",
            (
                "batch" | "coordination.k8s.io" | "discovery.k8s.io" | "events.k8s.io",
                "v1" | "v1beta1",
            ) => true,
            (group, "v1" | "v1beta1") => CLUSTER_SCOPED.iter().any(|(known, _)| *known == group),
            _ => false,
        }
    }

    pub fn is_cluster_scoped(&self) -> bool {
        let has =
            |(group, kinds): &(&str, &[&str])| *group == self.group && kinds.contains(&&*self.kind);
        CLUSTER_SCOPED.iter().any(has) && self.is_built_in()
    }
}

impl Id {
    pub fn of(object: &Value) -> Self {
        let [name, namespace] = ["name", "namespace"].map(|key| object.text_at(&["metadata", key]));
        Self { gvk: Gvk::of_object(object), name, namespace }
    }

    pub fn effective_namespace(&self) -> &str {
        match &*self.namespace {
            _ if self.gvk.is_cluster_scoped() => "_non_namespaceable_",
            "" => "default",
            namespace => namespace,
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.name == other.name
            && self.gvk == other.gvk
            && self.effective_namespace() == other.effective_namespace()
    }
}
