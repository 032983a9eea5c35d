//! A CustomResourceDefinition, `v1` or `v1beta1`, as written.

use std::sync::OnceLock;

use crdvet_document::{Kind, Node, NodeId};
use foldhash::HashSet;

use crate::arena::Arena;
use crate::lookup::{items, text, written};
use crate::{Gvk, Schema};

/// A CRD. A name that is missing, or no string, reads as empty.
pub struct Crd<'t> {
    node: Node<'t>,
    api: CrdApi,
    arena: Arena<'t>,
    versions: Vec<VersionData<'t>>,
    json_len: OnceLock<usize>,
    has_installed_conversion: bool,
}

/// The version of `apiextensions.k8s.io` that a CRD is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrdApi {
    V1,
    V1beta1,
}

struct VersionData<'t> {
    /// The item of `spec.versions`, or `spec.version` in a `v1beta1` CRD that has no such list.
    node: Node<'t>,
    root: Option<u32>,
}

impl<'t> Crd<'t> {
    pub fn new(node: Node<'t>) -> Self {
        Self::without(node, HashSet::default())
    }

    /// Builds the CRD without the properties whose schemas are in `left_out`. That is much faster where
    /// they cannot affect the result.
    pub fn without(node: Node<'t>, left_out: HashSet<NodeId>) -> Self {
        let api = match text(node, &["apiVersion"]) {
            "apiextensions.k8s.io/v1beta1" => CrdApi::V1beta1,
            _ => CrdApi::V1,
        };
        let legacy = |path: &[&str]| written(node, path).filter(|_| api == CrdApi::V1beta1);
        let mut arena = Arena { left_out, ..Arena::new(node.tree()) };
        let shared =
            legacy(&["spec", "validation", "openAPIV3Schema"]).map(|schema| arena.add_root(schema));
        let mut nodes: Vec<_> = items(node, &["spec", "versions"]).collect();
        if nodes.is_empty() {
            nodes.extend(legacy(&["spec", "version"]));
        }
        let version = |node| {
            let schema = written(node, &["schema", "openAPIV3Schema"]);
            VersionData { node, root: schema.map(|schema| arena.add_root(schema)).or(shared) }
        };
        let versions = nodes.into_iter().map(version).collect();
        Self {
            node,
            api,
            arena,
            versions,
            json_len: OnceLock::new(),
            has_installed_conversion: false,
        }
    }

    /// For a CRD whose installer, such as OLM, puts a webhook in the place of `spec.conversion`.
    pub fn with_installed_conversion(self, has_installed_conversion: bool) -> Self {
        Self { has_installed_conversion, ..self }
    }

    pub fn has_installed_conversion(&self) -> bool {
        self.has_installed_conversion
    }

    pub fn node(&self) -> Node<'t> {
        self.node
    }

    pub fn api(&self) -> CrdApi {
        self.api
    }

    /// `metadata.name`.
    pub fn name(&self) -> &'t str {
        text(self.node, &["metadata", "name"])
    }

    pub fn group(&self) -> &'t str {
        text(self.node, &["spec", "group"])
    }

    pub fn kind(&self) -> &'t str {
        text(self.node, &["spec", "names", "kind"])
    }

    pub fn plural(&self) -> &'t str {
        text(self.node, &["spec", "names", "plural"])
    }

    /// As written, or else as the server derives it from the kind.
    pub fn singular(&self) -> String {
        match text(self.node, &["spec", "names", "singular"]) {
            "" => self.kind().to_lowercase(),
            singular => singular.to_owned(),
        }
    }

    pub fn short_names(&self) -> impl Iterator<Item = Node<'t>> + use<'t> {
        items(self.node, &["spec", "names", "shortNames"])
    }

    pub fn is_namespaced(&self) -> bool {
        text(self.node, &["spec", "scope"]) != "Cluster"
    }

    /// Whether the server drops unknown fields, which for `v1beta1` it does only when asked.
    pub fn prunes(&self) -> bool {
        Self::prunes_at(self.node)
    }

    /// As [`Self::prunes`], from the CRD's document.
    pub fn prunes_at(node: Node<'_>) -> bool {
        let preserves = node.at(&["spec", "preserveUnknownFields"]).and_then(|v| v.as_bool());
        !preserves.unwrap_or(text(node, &["apiVersion"]).ends_with("/v1beta1"))
    }

    /// The size of the whole CRD as compact JSON.
    pub fn json_len(&self) -> usize {
        *self.json_len.get_or_init(|| self.node.json_len())
    }

    pub fn converts_by_webhook(&self) -> bool {
        self.has_installed_conversion
            || text(self.node, &["spec", "conversion", "strategy"]) == "Webhook"
    }

    pub fn versions(&self) -> impl ExactSizeIterator<Item = Version<'_>> + Clone {
        (0..self.versions.len()).map(|index| Version { crd: self, index })
    }

    pub fn version(&self, name: &str) -> Option<Version<'_>> {
        self.versions().find(|version| version.name() == name)
    }

    pub fn storage_version(&self) -> Option<Version<'_>> {
        self.versions().find(|version| version.is_storage())
    }
}

/// One version of a CRD. For `v1beta1` it inherits what `spec` holds for all versions.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    crd: &'a Crd<'a>,
    index: usize,
}

impl<'a> Version<'a> {
    pub fn crd(self) -> &'a Crd<'a> {
        self.crd
    }

    /// The position in `spec.versions`.
    pub fn index(self) -> usize {
        self.index
    }

    pub fn node(self) -> Node<'a> {
        self.crd.versions[self.index].node
    }

    pub fn name(self) -> &'a str {
        self.node().as_str().unwrap_or_else(|| text(self.node(), &["name"]))
    }

    pub fn gvk(self) -> Gvk {
        Gvk::new(self.crd.group(), self.name(), self.crd.kind())
    }

    pub fn is_served(self) -> bool {
        self.switch("served")
    }

    pub fn is_storage(self) -> bool {
        self.switch("storage")
    }

    fn switch(self, key: &str) -> bool {
        let only_version = self.node().kind() == Kind::String;
        only_version || self.node().get(key).and_then(|value| value.as_bool()) == Some(true)
    }

    pub fn schema(self) -> Option<Schema<'a>> {
        Some(self.crd.arena.schema(self.crd.versions[self.index].root?))
    }

    pub fn subresources(self) -> Option<Node<'a>> {
        self.inherited("subresources")
    }

    pub fn has_status_subresource(self) -> bool {
        self.subresources().and_then(|all| written(all, &["status"])).is_some()
    }

    pub fn scale(self) -> Option<Node<'a>> {
        written(self.subresources()?, &["scale"])
    }

    pub fn printer_columns(self) -> impl Iterator<Item = Node<'a>> {
        self.inherited("additionalPrinterColumns").into_iter().flat_map(|columns| columns.items())
    }

    pub fn selectable_fields(self) -> impl Iterator<Item = Node<'a>> {
        self.inherited("selectableFields").into_iter().flat_map(|fields| fields.items())
    }

    fn inherited(self, key: &str) -> Option<Node<'a>> {
        let legacy = self.crd.api == CrdApi::V1beta1;
        written(self.node(), &[key])
            .or_else(|| written(self.crd.node, &["spec", key]).filter(|_| legacy))
    }
}
