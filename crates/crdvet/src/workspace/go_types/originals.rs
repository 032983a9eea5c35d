//! Finds the CRD that is made from each kind, among its copies in charts, bundles and old releases.
//!
//! It goes by where a file lies, and never by what agrees with the Go: a copy that is up to date
//! must not hide that the original is stale.

use std::cmp::Reverse;
use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_gosource::ApiKind;
use crdvet_gosource::files::{folder_of, name_of};
use crdvet_rules::FileId;
use crdvet_schema::{Crd, DocumentKind};
use foldhash::HashMap;
use memchr::memmem;

use super::GoProject;
use crate::ordering::{Arrange, arranged, distinct};
use crate::parallel::InParallel;

/// Parts of the names of folders that hold copies.
const COPY_FOLDERS: [&str; 9] =
    ["bundle", "chart", "helm", "olm", "test", "e2e", "example", "doc", "release"];

pub(crate) struct CommittedCrd {
    pub file: FileId,
    pub path: String,
    pub tree: Arc<Tree>,
    position: usize,
}

impl CommittedCrd {
    pub fn node(&self) -> Node<'_> {
        self.tree.documents().nth(self.position).expect("it was found there")
    }

    fn says(&self, path: &[&str]) -> &str {
        self.node().at(path).and_then(Node::as_str).unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.says(&["metadata", "name"])
    }

    pub fn group(&self) -> &str {
        self.says(&["spec", "group"])
    }

    pub(super) fn has_generated_name(&self) -> bool {
        has_generated_name(&self.path, self.group())
    }

    fn defines(&self, kind: &ApiKind) -> bool {
        self.group() == kind.group && self.says(&["spec", "names", "kind"]) == kind.name
    }
}

#[derive(Default)]
pub(crate) struct Originals {
    /// Each kind, narrowed to the packages of its CRD, with that CRD if it has one.
    pub kinds: Vec<(ApiKind, Option<CommittedCrd>)>,
    /// CRDs that lie beside those, and belong to no kind.
    pub strays: Vec<CommittedCrd>,
    /// Files that speak of a CRD and do not parse.
    pub unreadable: Vec<(FileId, Arc<Tree>)>,
}

impl GoProject<'_> {
    /// `may_hold` says whether a file can hold the CRD of a kind, where that is known already.
    pub fn originals(
        &self,
        kinds: &[ApiKind],
        may_hold: impl Fn(FileId, &ApiKind) -> bool,
    ) -> Originals {
        let configured: Vec<_> = self
            .workspace
            .settings
            .config
            .go
            .crds
            .iter()
            .map(|path| self.path_of_configured(path))
            .collect();
        let is_configured = |path: &str| {
            configured.is_empty()
                || configured.iter().any(|top| std::path::Path::new(path).starts_with(top))
        };
        let files =
            self.listed.iter().filter(|(path, _)| !path.ends_with(".go") && is_configured(path));
        let files = arranged(files.map(|(path, id)| (path.as_str(), *id)));
        let mut search = Search { project: self, files, read: HashMap::default() };
        // Most projects keep controller-gen's names, and then no other folder is opened.
        let mut found: Vec<_> = kinds
            .iter()
            .map(|kind| {
                search.best(kind, |path, id| {
                    has_generated_name(path, &kind.group) && may_hold(id, kind)
                })
            })
            .collect();
        let missing: Vec<_> = kinds
            .iter()
            .zip(&found)
            .filter(|(_, found)| found.is_none())
            .map(|(kind, _)| kind)
            .collect();
        let candidates =
            search.files.iter().filter(|(_, id)| missing.iter().any(|kind| may_hold(*id, kind)));
        let names: Vec<_> = missing.iter().map(|kind| kind.name.as_str()).collect();
        search.read_all(candidates.map(|(path, _)| *path).collect(), &names);
        let read = arranged(search.read.keys().copied());
        for (kind, found) in kinds.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *found = search.best(kind, |path, _| read.binary_search(&path).is_ok());
        }
        search.finish(kinds, found)
    }
}

struct Search<'a> {
    project: &'a GoProject<'a>,
    /// In the order of their paths.
    files: Vec<(&'a str, FileId)>,
    /// `None` for a file that holds no CRD.
    read: HashMap<&'a str, Option<Arc<Tree>>>,
}

impl<'a> Search<'a> {
    /// With `kinds`, a file is parsed only if it names one of them.
    fn read_all(&mut self, mut paths: Vec<&'a str>, kinds: &[&str]) {
        paths.retain(|path| !self.read.contains_key(path));
        let workspace = self.project.workspace;
        let read = |path: &&'a str| {
            let id = self.project.listed[*path];
            let bytes = workspace.bytes(id).ok()?;
            let has = |text: &str| memmem::find(&bytes, text.as_bytes()).is_some();
            let is_crd = has("CustomResourceDefinition")
                || bytes.starts_with(&[0xff, 0xfe])
                || bytes.starts_with(&[0xfe, 0xff]);
            let is_wanted = kinds.is_empty() || kinds.iter().any(|kind| has(kind));
            is_wanted.then(|| (*path, is_crd.then(|| workspace.parse(id, bytes))))
        };
        let trees: Vec<_> = paths.iter().map_in_parallel(read).flatten().collect();
        self.read.extend(trees);
    }

    fn crds_in(&self, path: &str) -> Vec<CommittedCrd> {
        let Some(Some(tree)) = self.read.get(path) else { return Vec::new() };
        let crds = tree
            .written_documents()
            .enumerate()
            .filter(|(_, node)| DocumentKind::of(*node) == DocumentKind::Crd);
        let crds = crds.filter(|(_, node)| {
            node.get("apiVersion").and_then(Node::as_str) == Some("apiextensions.k8s.io/v1")
        });
        // A kustomize patch has no versions of its own.
        let whole = crds.filter(|(_, node)| {
            node.at(&["spec", "versions"]).is_some() && node.at(&["spec", "names"]).is_some()
        });
        whole
            .map(|(position, _)| CommittedCrd {
                file: self.project.listed[path],
                path: path.into(),
                tree: Arc::clone(tree),
                position,
            })
            .collect()
    }

    fn beside(&self, path: &str) -> Vec<&'a str> {
        let paths = self.files.iter().map(|(other, _)| *other);
        paths.filter(|other| folder_of(other) == folder_of(path)).collect()
    }

    fn best(
        &mut self,
        kind: &ApiKind,
        is_candidate: impl Fn(&str, FileId) -> bool,
    ) -> Option<CommittedCrd> {
        let mut paths: Vec<_> = self
            .files
            .iter()
            .filter(|(path, id)| is_candidate(path, *id))
            .map(|(path, _)| *path)
            .collect();
        paths.arrange_by_key(|path| Reverse(likelihood(path, kind)));
        paths.into_iter().find_map(|path| {
            if !self.read.contains_key(path) {
                self.read_all(self.beside(path), &[]);
            }
            self.crds_in(path).into_iter().find(|crd| crd.defines(kind))
        })
    }

    fn finish(mut self, kinds: &[ApiKind], mut found: Vec<Option<CommittedCrd>>) -> Originals {
        let homes: Vec<_> =
            found.iter().map(|crd| crd.as_ref().map(|crd| crd.path.clone())).collect();
        let neighbours = distinct(homes.iter().flatten().flat_map(|path| self.beside(path)));
        self.read_all(neighbours.clone(), &[]);
        let others: Vec<_> = neighbours.iter().flat_map(|path| self.crds_in(path)).collect();
        // A folder with a copy of a sibling's CRD holds only copies, so this one's original is gone.
        for (kind, crd) in kinds.iter().zip(&mut found) {
            crd.take_if(|crd| {
                let mut siblings =
                    kinds.iter().zip(&homes).filter(|(other, _)| shares_a_package(other, kind));
                siblings.any(|(sibling, home)| {
                    home.as_ref().is_some_and(|home| folder_of(home) != folder_of(&crd.path))
                        && others.iter().any(|other| {
                            other.defines(sibling) && folder_of(&other.path) == folder_of(&crd.path)
                        })
                })
            });
        }
        let is_beside_an_original = |crd: &CommittedCrd| {
            found.iter().flatten().any(|own| folder_of(&own.path) == folder_of(&crd.path))
        };
        let is_stray = |crd: &CommittedCrd| {
            is_beside_an_original(crd) && !kinds.iter().any(|kind| crd.defines(kind))
        };
        let strays = others.into_iter().filter(is_stray).collect();
        let broken = self.files.iter().filter_map(|(path, id)| {
            Some((*id, self.read.get(path)?.clone().filter(|tree| !tree.faults().is_empty())?))
        });
        let narrowed = kinds.iter().zip(found).map(|(kind, crd)| {
            let kind = match &crd {
                Some(crd) => kind.narrowed(Some((&crd.path, &Crd::new(crd.node())))),
                None => kind.narrowed(None),
            };
            (kind, crd)
        });
        Originals { unreadable: broken.collect(), strays, kinds: narrowed.collect() }
    }
}

fn shares_a_package(one: &ApiKind, other: &ApiKind) -> bool {
    let mut packages = one.versions.iter().map(|version| &version.declared.package);
    packages
        .any(|own| other.versions.iter().any(|version| Arc::ptr_eq(own, &version.declared.package)))
}

fn has_generated_name(path: &str, group: &str) -> bool {
    name_of(path).strip_prefix(group).is_some_and(|rest| rest.starts_with('_'))
}

/// The greater, the likelier that controller-gen writes there.
fn likelihood(path: &str, kind: &ApiKind) -> impl Ord + use<> {
    let folder = folder_of(path);
    let shared = |package: &str| {
        package.split('/').zip(folder.split('/')).take_while(|(a, b)| a == b).count()
    };
    let nearness = kind
        .versions
        .iter()
        .map(|version| shared(&version.declared.package.folder))
        .max()
        .unwrap_or(0);
    let apart: Vec<_> = folder.split('/').skip(nearness).collect();
    let is_copy = apart.iter().any(|name| COPY_FOLDERS.iter().any(|word| name.contains(word)));
    (
        !is_copy,
        folder.ends_with("/bases"),
        has_generated_name(path, &kind.group),
        folder.contains("crd"),
        nearness,
        Reverse(apart.len()),
    )
}
