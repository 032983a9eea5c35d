//! Finds the CRD, OpenAPI model or JSON Schema of a kind. A file is kept only from the time that it is needed.
//!
//! Every command settles rivals alike. An input wins over `--schemas`, and among those the last wins, as
//! it does when they are applied in turn. A CRD wins over an OpenAPI model, and that over a JSON Schema.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crdvet_document::{Entry, Node, NodeId, Tree};
use crdvet_project::builds::BuildsOfFile;
use crdvet_project::parallel::InParallel;
use crdvet_project::{Repository, group_by_key};
use crdvet_rules::{Crds, FileId, KindSchema};
use crdvet_schema::{Crd, Definition, DocumentKind, Gvk, JsonSchema, OpenApi};
use foldhash::HashMap;

use super::kustomized::{InBuilds, schema_editions};
use super::{ObjectFiles, Scan, Workspace};
use crate::error::Result;

const IN_SCHEMAS: &[DocumentKind] =
    &[DocumentKind::Crd, DocumentKind::OpenApi, DocumentKind::JsonSchema];

/// A kind that a document defines.
pub(super) struct Defined {
    document: NodeId,
    by: DefinedBy,
}

enum DefinedBy {
    Crd {
        name: String,
        group: String,
        kind: String,
    },
    Model {
        name: String,
        kind: Gvk,
    },
    /// Where it does not say its kind, its path does.
    JsonSchema(Option<Gvk>),
}

impl Defined {
    /// With the kind in lower case, as a script may have respelt it.
    pub fn group_kind(&self) -> Option<(&str, String)> {
        match &self.by {
            DefinedBy::Crd { group, kind, .. }
            | DefinedBy::Model { kind: Gvk { group, kind, .. }, .. } => {
                Some((group, kind.to_ascii_lowercase()))
            }
            DefinedBy::JsonSchema(_) => None,
        }
    }

    pub fn all_in(tree: &Tree, kinds: &[DocumentKind], wanted: &[DocumentKind]) -> Vec<Self> {
        let mut all = Vec::new();
        for (node, kind) in tree.documents().zip(kinds) {
            let text = |path| node.at(path).and_then(Node::as_str).unwrap_or_default().to_owned();
            let mut add = |by| all.push(Self { document: node.id(), by });
            match kind {
                _ if !wanted.contains(kind) => {}
                DocumentKind::Crd => add(DefinedBy::Crd {
                    name: text(&["metadata", "name"]),
                    group: text(&["spec", "group"]),
                    kind: text(&["spec", "names", "kind"]),
                }),
                DocumentKind::OpenApi => {
                    for model in models(node) {
                        claimed_kinds(model.value).for_each(|kind| {
                            add(DefinedBy::Model { name: model.name.into(), kind })
                        });
                    }
                }
                DocumentKind::JsonSchema => add(DefinedBy::JsonSchema(declared_kind(node))),
                _ => {}
            }
        }
        all
    }
}

/// The definitions of an OpenAPI document, in version 2 or 3.
pub(crate) fn models(document: Node<'_>) -> impl Iterator<Item = Entry<'_>> {
    document
        .get("definitions")
        .or(document.at(&["components", "schemas"]))
        .into_iter()
        .flat_map(Node::entries)
}

fn claimed_kinds(schema: Node<'_>) -> impl Iterator<Item = Gvk> {
    let claims = schema.get("x-kubernetes-group-version-kind").into_iter().flat_map(Node::items);
    claims.filter_map(Gvk::from_extension)
}

/// From the extension that Kubernetes' own schemas have, or from the enums that `export` writes.
fn declared_kind(schema: Node<'_>) -> Option<Gvk> {
    let only = |name| {
        schema.at(&["properties", name, "enum"]).filter(|all| all.len() == 1)?.item(0)?.as_str()
    };
    claimed_kinds(schema).next().or_else(|| {
        let api_version = only("apiVersion")?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Some(Gvk::new(group, version, only("kind")?))
    })
}

/// From `GROUP/kind_version.json`, the layout of kubeconform's catalogs.
fn kind_by_path(path: &Path) -> Option<Gvk> {
    let (kind, version) = path.file_stem()?.to_str()?.rsplit_once('_')?;
    let absolute = std::path::absolute(path).ok()?;
    let group = absolute.parent()?.file_name()?.to_str()?;
    Some(Gvk::new(if group == version { "" } else { group }, version, kind))
}

/// A catalog's paths have the kind in lower case.
fn catalog_key(kind: &Gvk) -> Gvk {
    Gvk { kind: kind.kind.to_lowercase(), ..kind.clone() }
}

/// One document of one of the index's files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct IndexedDocument {
    file: usize,
    document: NodeId,
}

/// In each list, what wins comes last.
pub(crate) struct Schemas<'w> {
    workspace: &'w Workspace,
    files: Vec<(FileId, OnceLock<Option<Arc<Tree>>>)>,
    /// By group, and then by kind.
    crds: HashMap<String, HashMap<String, Vec<IndexedDocument>>>,
    crds_by_name: HashMap<String, Vec<IndexedDocument>>,
    models: HashMap<Gvk, (IndexedDocument, String)>,
    json_schemas: HashMap<Gvk, IndexedDocument>,
    /// That of the inputs, and then that of `--schemas`.
    repositories: Vec<Arc<Repository>>,
    /// The files of `--schemas` in which to look for admission policies and what they need.
    pub configured_objects: ObjectFiles,
}

impl Workspace {
    /// The scan of `--schemas`, if there are any.
    pub fn scan_schemas(&self) -> Result<Option<Scan<()>>> {
        let inputs = &self.settings.schemas;
        (!inputs.is_empty()).then(|| self.scan_rendered(inputs, IN_SCHEMAS, |_, _| ())).transpose()
    }
}

impl<'w> Schemas<'w> {
    pub fn new<T>(
        workspace: &'w Workspace,
        configured: Option<&Scan<()>>,
        inputs: &Scan<T>,
    ) -> Self {
        let mut schemas = Self {
            workspace,
            files: Vec::new(),
            crds: HashMap::default(),
            crds_by_name: HashMap::default(),
            models: HashMap::default(),
            json_schemas: HashMap::default(),
            repositories: vec![inputs.repository.clone()],
            configured_objects: configured.map(ObjectFiles::of).unwrap_or_default(),
        };
        schemas.repositories.extend(configured.map(|scan| scan.repository.clone()));
        let inputs = &inputs.files;
        let is_input: foldhash::HashSet<_> = inputs.iter().map(|file| file.id).collect();
        for file in configured.iter().flat_map(|scan| &scan.files) {
            // The inputs' scan may have had no use for its OpenAPI, but has noted its CRDs.
            let is_new = |defined: &&Defined| {
                !(matches!(defined.by, DefinedBy::Crd { .. }) && is_input.contains(&file.id))
            };
            schemas.add(file.id, file.content.defines.iter().filter(is_new));
        }
        inputs.iter().for_each(|file| schemas.add(file.id, file.content.defines.iter()));
        schemas
    }

    fn add<'d>(&mut self, id: FileId, defines: impl Iterator<Item = &'d Defined>) {
        let file = self.files.len();
        self.files.push((id, OnceLock::new()));
        for Defined { document, by } in defines {
            let site = IndexedDocument { file, document: *document };
            match by {
                // With no group or kind it is a patch, or too broken to serve anything.
                DefinedBy::Crd { group, kind, .. } if group.is_empty() && kind.is_empty() => {}
                DefinedBy::Crd { name, group, kind } => {
                    let kinds = self.crds.entry(group.clone()).or_default();
                    kinds.entry(kind.clone()).or_default().push(site);
                    self.crds_by_name.entry(name.clone()).or_default().push(site);
                }
                DefinedBy::Model { name, kind } => {
                    self.models.insert(kind.clone(), (site, name.clone()));
                }
                DefinedBy::JsonSchema(kind) => {
                    let kind = kind.clone().or_else(|| kind_by_path(&self.workspace.file(id).path));
                    self.json_schemas.extend(kind.map(|kind| (catalog_key(&kind), site)));
                }
            }
        }
    }

    /// The CRDs of a kind, the one that wins first. Each is read when it is reached.
    pub fn crds(
        &self,
        group: &str,
        kind: &str,
    ) -> impl Iterator<Item = (FileId, Crd<'_>)> + use<'_, 'w> {
        self.read_crds(self.crds.get(group).and_then(|kinds| kinds.get(kind)))
    }

    /// As [`Self::crds`], by the CRD's own name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = (FileId, Crd<'_>)> + use<'_, 'w> {
        self.read_crds(self.crds_by_name.get(name))
    }

    /// The CRDs that serve a version of a kind, the one that wins first.
    pub fn serving<'s>(&'s self, kind: &'s Gvk) -> impl Iterator<Item = (FileId, Crd<'s>)> {
        let serves =
            |crd: &Crd<'_>| crd.version(&kind.version).is_some_and(|version| version.is_served());
        self.crds(&kind.group, &kind.kind).filter(move |(_, crd)| serves(crd))
    }

    /// Each group and kind that a CRD or an OpenAPI model defines.
    pub fn all_kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        let of_crds = self.crds.iter().flat_map(|(group, kinds)| {
            kinds.keys().map(move |kind| (group.as_str(), kind.as_str()))
        });
        of_crds.chain(self.models.keys().map(|gvk| (gvk.group.as_str(), gvk.kind.as_str())))
    }

    /// Compiles the schemas of these kinds. They come together, so that an OpenAPI document is modelled once.
    pub fn look_up(&self, kinds: Vec<Gvk>) -> HashMap<Gvk, KindSchema> {
        let releases = self.workspace.settings.releases;
        let mut found: HashMap<_, _> =
            kinds.map_in_parallel(|kind| (kind.clone(), self.in_crds(&kind))).collect();
        let (mut by_document, mut in_catalog) = (Vec::new(), Vec::new());
        for (kind, lookup) in &mut found {
            match (&lookup, self.models.get(kind), self.json_schemas.get(&catalog_key(kind))) {
                (KindSchema::Served(_), ..) => {}
                (_, Some((site, name)), _) => by_document.push((*site, (kind, name, lookup))),
                (KindSchema::Unknown, _, Some(site)) => in_catalog.push((kind, *site, lookup)),
                _ => {}
            }
        }
        for (site, kinds) in group_by_key(by_document) {
            let Some(document) = self.document(site).map(OpenApi::new) else { continue };
            kinds.map_in_parallel(|(kind, name, lookup)| {
                if let Some(model) = document.definition(name) {
                    *lookup = KindSchema::of_openapi(model, kind, releases);
                }
            });
        }
        in_catalog.map_in_parallel(|(kind, site, lookup)| {
            let Some(tree) = self.document(site).map(crdvet_schema::import) else { return };
            let Some(schema) = tree.document(0).map(JsonSchema::new) else { return };
            let model = Definition { name: &kind.kind, schema: schema.schema() };
            *lookup = KindSchema::of_openapi(model, kind, releases);
        });
        found
    }

    /// The builds that take in the file of a CRD.
    pub fn builds_of(&self, file: FileId) -> BuildsOfFile<'_> {
        let mut builds = self.repositories.iter().map(|repository| repository.all_builds_of(file));
        builds.find(|builds| !builds.is_empty()).unwrap_or_default()
    }

    /// A kind's schema in each form that builds give its CRD. Empty unless one of them patches it.
    pub fn patched(&self, kind: &Gvk) -> Vec<InBuilds<KindSchema>> {
        let Some((file, written)) = self.winner(kind) else { return Vec::new() };
        let mut editions = schema_editions(file, &self.builds_of(file), written.node());
        if editions.iter().all(|edition| edition.value.is_none()) {
            editions.clear();
        }
        let compile = |InBuilds { value: tree, builds }: InBuilds<Option<Tree>>| {
            let patched = tree.as_ref().and_then(|tree| tree.document(0)).map(Crd::new);
            InBuilds { value: self.compile(patched.as_ref().unwrap_or(&written), kind), builds }
        };
        editions.into_iter().map(compile).collect()
    }

    fn winner<'s>(&'s self, kind: &'s Gvk) -> Option<(FileId, Crd<'s>)> {
        self.serving(kind).next().or_else(|| self.crds(&kind.group, &kind.kind).next())
    }

    fn in_crds(&self, kind: &Gvk) -> KindSchema {
        self.winner(kind).map_or(KindSchema::Unknown, |(_, crd)| self.compile(&crd, kind))
    }

    fn compile(&self, crd: &Crd<'_>, kind: &Gvk) -> KindSchema {
        match crd.version(&kind.version).filter(|version| version.is_served()) {
            Some(version) => KindSchema::of_crd(version, self.workspace.settings.releases),
            None => KindSchema::not_served(crd),
        }
    }

    fn read_crds<'s>(
        &'s self,
        sites: Option<&'s Vec<IndexedDocument>>,
    ) -> impl Iterator<Item = (FileId, Crd<'s>)> + use<'s, 'w> {
        let read = |site: &IndexedDocument| {
            Some((self.files[site.file].0, Crd::new(self.document(*site)?)))
        };
        sites.into_iter().flatten().rev().filter_map(read)
    }

    /// `None` if the file has gone since the scan, which makes its kinds unknown.
    fn document(&self, site: IndexedDocument) -> Option<Node<'_>> {
        let (id, tree) = &self.files[site.file];
        let tree = tree.get_or_init(|| self.workspace.tree(*id).ok()).as_ref()?;
        tree.document_with_id(site.document)
    }
}

impl Crds for Schemas<'_> {
    fn of_kind(&self, group: &str, kind: &str) -> Vec<Crd<'_>> {
        let mut crds: Vec<_> = self.crds(group, kind).map(|(_, crd)| crd).collect();
        crds.reverse();
        crds
    }

    fn in_group(&self, group: &str) -> Vec<Crd<'_>> {
        let Some(kinds) = self.crds.get(group) else { return Vec::new() };
        let winner = |kind: &String| Some(self.crds(group, kind).next()?.1);
        BTreeSet::from_iter(kinds.keys()).into_iter().filter_map(winner).collect()
    }
}
