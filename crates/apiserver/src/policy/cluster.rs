//! The policies of a cluster, with the objects that they look up.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/policy/generic/policy_source.go`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_schema::{Crd, Gvk, Release};
use foldhash::HashMap;
use serde_json::{Value, json};

use super::params::ParamStore;
use super::{Binding, Policy, PolicyKind, Unknown, policy_objections, present, text};
use crate::{Resource, ValidationDirective, metadata};

/// The server gives each Namespace this label.
pub(super) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// What is known of the kinds that policies name.
pub trait KindCatalog {
    fn crds_in(&self, group: &str) -> Vec<Crd<'_>>;

    /// Whether a kind of the server's own is namespaced. `None` for any other kind.
    fn built_in_scope(&self, kind: &Gvk) -> Option<bool>;
}

#[derive(Clone, Default)]
pub struct Cluster {
    /// By kind and name. The server runs them in no fixed order.
    policies: Vec<Policy>,
    namespaces: BTreeMap<String, Value>,
    /// A Namespace that is not given has no labels, and so is not unknown.
    has_bare_namespaces: bool,
    pub(super) params: HashMap<Gvk, ParamStore>,
    /// The versions that mutating policies may have an object converted to.
    pub(super) other_versions: HashMap<Gvk, Arc<Resource>>,
}

/// The kind of a policy's parameters.
pub fn param_kind(policy: &Value) -> Option<Gvk> {
    present(&policy["spec"]["paramKind"]).map(gvk_of)
}

fn gvk_of(object: &Value) -> Gvk {
    let api_version = text(&object["apiVersion"]);
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    Gvk::new(group, version, text(&object["kind"]))
}

impl Cluster {
    /// Installs policies, bindings, parameters and Namespaces, and passes over any other object. A later object
    /// replaces its namesake. A policy or a binding that the server refuses is left out.
    pub fn new(objects: &[Value], kinds: &dyn KindCatalog, release: Release) -> Self {
        let mut cluster = Self::default();
        let (mut policies, mut bindings) = (BTreeMap::new(), BTreeMap::new());
        for object in objects {
            let is_accepted = |kind| {
                policy_objections(kind, object, release, ValidationDirective::Ignore).is_empty()
            };
            match PolicyKind::of_object(object).filter(|kind| is_accepted(*kind)) {
                Some(kind) if kind.is_binding() => {
                    let binding = Binding::new(kind, object);
                    bindings.insert((kind, binding.name.clone()), binding);
                }
                Some(kind) => {
                    let policy = Policy::new(kind, object, release);
                    policies.insert((kind, policy.name.clone()), policy);
                }
                None if object["apiVersion"] == "v1" && object["kind"] == "Namespace" => {
                    let name = text(&object["metadata"]["name"]).to_owned();
                    cluster.namespaces.insert(name, stored_namespace(object.clone()));
                }
                None => {}
            }
        }
        for binding in bindings.into_values() {
            if let Some(policy) = policies.get_mut(&(binding.binds, binding.policy_name.clone())) {
                policy.bindings.push(binding);
            }
        }
        for policy in policies.values().filter(|policy| !policy.bindings.is_empty()) {
            if let Some(kind) = &policy.param_kind {
                cluster
                    .params
                    .entry(kind.clone())
                    .or_insert_with(|| param_store(kind, objects, kinds, release));
            }
            if policy.kind == PolicyKind::Mutating {
                cluster.add_versions_of(policy, kinds, release);
            }
        }
        cluster.policies = policies.into_values().collect();
        cluster
    }

    /// For a cluster that is described in full, as that of a test is.
    pub fn with_bare_namespaces(self) -> Self {
        Self { has_bare_namespaces: true, ..self }
    }

    /// A copy in which one expression of one policy has another text. `None` if that does not compile.
    pub fn with_expression(&self, policy: usize, expression: usize, text: &str) -> Option<Self> {
        let changed = self.policies[policy].with_expression(expression, text)?;
        let mut copy = self.clone();
        copy.policies[policy] = changed;
        Some(copy)
    }

    /// Every parameter that a policy may get.
    pub fn params_for(&self, policy: &Policy) -> impl Iterator<Item = &Value> {
        let objects = match policy.param_kind.as_ref().and_then(|kind| self.params.get(kind)) {
            Some(ParamStore::Served { objects, .. }) => Some(objects.values()),
            _ => None,
        };
        objects.into_iter().flatten()
    }

    /// The names of the Namespaces that are given, in order.
    pub fn namespace_names(&self) -> impl Iterator<Item = &str> {
        self.namespaces.keys().map(String::as_str)
    }

    pub fn policies(&self) -> &[Policy] {
        &self.policies
    }

    /// Whether any policy has a binding, without which it does nothing.
    pub fn is_enforcing(&self) -> bool {
        self.policies.iter().any(|policy| !policy.bindings.is_empty())
    }

    pub(super) fn namespace(&self, name: &str) -> Result<Cow<'_, Value>, Unknown> {
        match self.namespaces.get(name) {
            Some(namespace) => Ok(Cow::Borrowed(namespace)),
            None if self.has_bare_namespaces => {
                Ok(Cow::Owned(stored_namespace(json!({"metadata": {"name": name}}))))
            }
            None => Err(Unknown::Namespace(name.to_owned())),
        }
    }

    fn add_versions_of(&mut self, policy: &Policy, kinds: &dyn KindCatalog, release: Release) {
        for rule in &policy.constraints.rules {
            let crds = rule.groups.iter().flat_map(|group| kinds.crds_in(group));
            for crd in crds.filter(|crd| crd.versions().len() > 1) {
                let is_named = rule.is_for(crd.group(), crd.plural());
                for version in
                    crd.versions().filter(|version| is_named && rule.has_version(version.name()))
                {
                    self.other_versions
                        .entry(version.gvk())
                        .or_insert_with(|| Resource::from_crd(version, release).into());
                }
            }
        }
    }
}

/// Gives a Namespace its label, and what the server sets on creation.
pub(super) fn stored_namespace(mut namespace: Value) -> Value {
    if !namespace["metadata"].is_object() {
        return namespace;
    }
    metadata::round_trip(&mut namespace["metadata"], metadata::OBJECT_META);
    if !namespace["metadata"]["labels"].is_object() {
        namespace["metadata"]["labels"] = json!({});
    }
    namespace["metadata"]["labels"][NAME_LABEL] = namespace["metadata"]["name"].clone();
    for (part, field, default) in
        [("spec", "finalizers", json!(["kubernetes"])), ("status", "phase", json!("Active"))]
    {
        if namespace[part][field].is_null() {
            namespace[part] = json!({field: default});
        }
    }
    namespace
}

/// The parameters as the server reads them from storage, in the version that the policy asks for.
fn param_store(
    kind: &Gvk,
    objects: &[Value],
    kinds: &dyn KindCatalog,
    release: Release,
) -> ParamStore {
    let is_of_kind =
        |object: &&Value| object["kind"] == *kind.kind && gvk_of(object).group == kind.group;
    let given: Vec<_> = objects.iter().filter(is_of_kind).collect();
    let crds = kinds.crds_in(&kind.group);
    let (resource, is_namespaced) = match crds.iter().find(|crd| crd.kind() == kind.kind) {
        Some(crd) => {
            let Some(version) = crd.version(&kind.version).filter(|version| version.is_served())
            else {
                return ParamStore::NotServed;
            };
            if crd.converts_by_webhook()
                && given.iter().any(|object| gvk_of(object).version != kind.version)
            {
                return ParamStore::Unknown(Unknown::Conversion);
            }
            (Some(Resource::from_crd(version, release)), crd.is_namespaced())
        }
        None => match kinds.built_in_scope(kind) {
            Some(is_namespaced) => (None, is_namespaced),
            None if given.is_empty() => {
                return ParamStore::Unknown(Unknown::ParamKind(kind.kind.clone()));
            }
            None => (None, given.iter().any(|object| object["metadata"]["namespace"].is_string())),
        },
    };
    let stored = given.into_iter().map(|object| {
        let object =
            resource.as_ref().map_or_else(|| object.clone(), |resource| resource.as_stored(object));
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
        let namespace = if is_namespaced { namespace } else { "" };
        ((namespace.to_owned(), text(&object["metadata"]["name"]).to_owned()), object)
    });
    ParamStore::Served { is_namespaced, objects: stored.collect() }
}
