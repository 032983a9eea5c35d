//! Finds the CRD that is made from each kind, among its copies in charts, bundles and old releases.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_generate::ApiKind;
use crdvet_gosource::files::{folder_of, name_of};
use crdvet_rules::FileId;
use crdvet_schema::{Crd, DocumentKind};
use memchr::memmem;

use super::GoProject;
use crate::evidence::{Evidence, Purpose};
use crate::parallel::InParallel;
use crate::{CrdLocation, names};

#[derive(Clone)]
pub struct CommittedCrd {
    pub file: FileId,
    pub path: String,
    pub tree: Arc<Tree>,
    position: usize,
}

impl CommittedCrd {
    pub fn node(&self) -> Node<'_> {
        self.tree.documents().nth(self.position).expect("it was found there")
    }

    fn text_at(&self, path: &[&str]) -> &str {
        self.node().at(path).and_then(Node::as_str).unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.text_at(&["metadata", "name"])
    }

    pub fn group(&self) -> &str {
        self.text_at(&["spec", "group"])
    }

    pub(super) fn has_generated_name(&self) -> bool {
        names::is_generated_crd_name(name_of(&self.path), self.group())
    }

    fn defines(&self, kind: &ApiKind) -> bool {
        self.group() == kind.group
            && self.text_at(&["spec", "names", "kind"]).eq_ignore_ascii_case(&kind.name)
    }
}

#[derive(Default)]
pub struct Originals {
    /// Each kind, narrowed to the packages of its CRD, with that CRD if it has one.
    pub kinds: Vec<(ApiKind, Option<CommittedCrd>)>,
    /// CRDs that might as well be the originals: only a name has put them behind.
    pub rivals: Vec<(ApiKind, CommittedCrd)>,
    /// CRDs that lie beside the originals, and belong to no kind.
    pub strays: Vec<CommittedCrd>,
    /// Files that speak of a CRD and do not parse.
    pub unreadable: Vec<(FileId, Arc<Tree>)>,
}

/// Files are searched in this order, and only for the kinds that are still missing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Declared,
    Current,
    Released,
}

impl GoProject<'_> {
    /// `may_hold` says whether a file can hold the CRD of a kind, where that is known already.
    pub fn originals(
        &self,
        kinds: &[ApiKind],
        may_hold: impl Fn(FileId, &ApiKind) -> bool,
    ) -> Originals {
        let manifests = self.listed.iter().filter(|(path, _)| !path.ends_with(".go"));
        let files = manifests.filter_map(|(path, &id)| Some((path.as_str(), (id, self.tier(id)?))));
        let mut search = Search { project: self, files: files.collect(), read: BTreeMap::new() };
        let mut found = vec![Vec::new(); kinds.len()];
        for tier in [Tier::Declared, Tier::Current, Tier::Released] {
            let mut missing: Vec<_> =
                kinds.iter().zip(&mut found).filter(|(_, crds)| crds.is_empty()).collect();
            let candidates = search.files.iter().filter(|(_, (id, file_tier))| {
                *file_tier == tier && missing.iter().any(|(kind, _)| may_hold(*id, kind))
            });
            let candidates: Vec<_> = candidates.map(|(path, _)| *path).collect();
            let names: Vec<_> = missing.iter().map(|(kind, _)| kind.name.as_str()).collect();
            search.read_all(candidates.iter().copied(), &names);
            let crds: Vec<_> = candidates.iter().flat_map(|path| search.crds_in(path)).collect();
            for (kind, found) in &mut missing {
                **found =
                    self.original_and_rivals(crds.iter().filter(|crd| crd.defines(kind)).collect());
            }
        }
        search.finish(kinds, found)
    }

    fn tier(&self, file: FileId) -> Option<Tier> {
        let repository = &self.repository;
        let is_configured = repository.is_configured_original(file);
        if !repository.sources.statements.go.crds.is_empty() {
            return is_configured.then_some(Tier::Declared);
        }
        match repository.purpose(file).value {
            Purpose::Dependency | Purpose::TestData | Purpose::Patch => None,
            _ if is_configured || repository.crd_writer(file).is_some() => Some(Tier::Declared),
            Purpose::Released => Some(Tier::Released),
            _ => Some(Tier::Current),
        }
    }

    fn original_and_rivals(&self, holders: Vec<&CommittedCrd>) -> Vec<CommittedCrd> {
        let files: Vec<_> = holders.iter().map(|crd| crd.file).collect();
        let original = holders.first().and_then(|crd| self.repository.original(crd.name(), &files));
        let chosen = original
            .into_iter()
            .flat_map(|(original, rivals)| [original.value].into_iter().chain(rivals));
        chosen
            .filter_map(|file| holders.iter().copied().find(|crd| crd.file == file))
            .cloned()
            .collect()
    }

    /// Whether the config or a command says that controller-gen writes a CRD where this one is.
    pub(super) fn is_declared_output(&self, crd: &CommittedCrd) -> bool {
        let location = self.repository.crd_location(crd.file);
        location.because != Evidence::Content && location.value != CrdLocation::CopyOfOutput
    }
}

struct Search<'a> {
    project: &'a GoProject<'a>,
    files: BTreeMap<&'a str, (FileId, Tier)>,
    /// `None` for a file that holds no CRD.
    read: BTreeMap<&'a str, Option<Arc<Tree>>>,
}

impl<'a> Search<'a> {
    /// With `kinds`, a file is parsed only if it names one of them.
    fn read_all(&mut self, paths: impl Iterator<Item = &'a str>, kinds: &[&str]) {
        let sources = self.project.sources;
        let read = |path: &'a str| {
            let (id, _) = self.files[path];
            let bytes = sources.bytes(id).ok()?;
            let is_utf16 = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
            let has = |text: &str| is_utf16 || memmem::find(&bytes, text.as_bytes()).is_some();
            let (is_crd, is_wanted) = (
                has("CustomResourceDefinition"),
                kinds.is_empty()
                    || kinds
                        .iter()
                        .any(|kind| has(kind) || has(&format!(": {}", kind.to_ascii_lowercase()))),
            );
            is_wanted.then(|| (path, is_crd.then(|| sources.parse(id, bytes).tree.clone())))
        };
        let trees: Vec<_> = paths
            .filter(|path| !self.read.contains_key(path))
            .map_in_parallel(read)
            .flatten()
            .collect();
        self.read.extend(trees);
    }

    fn crds_in(&self, path: &str) -> Vec<CommittedCrd> {
        let Some(Some(tree)) = self.read.get(path) else { return Vec::new() };
        // A kustomize patch has no versions of its own.
        let is_whole_crd = |node: Node<'_>| {
            DocumentKind::of(node) == DocumentKind::Crd
                && node.get("apiVersion").and_then(Node::as_str) == Some("apiextensions.k8s.io/v1")
                && ["versions", "names"].iter().all(|key| node.at(&["spec", key]).is_some())
        };
        let crds = tree.written_documents().enumerate().filter(|(_, node)| is_whole_crd(*node));
        let committed = |(position, _)| CommittedCrd {
            file: self.files[path].0,
            path: path.into(),
            tree: tree.clone(),
            position,
        };
        crds.map(committed).collect()
    }

    /// `found` has the original of each kind, and then its rivals.
    fn finish(mut self, kinds: &[ApiKind], mut found: Vec<Vec<CommittedCrd>>) -> Originals {
        let folders: Vec<_> =
            found.iter().map(|crds| Some(folder_of(&crds.first()?.path).to_owned())).collect();
        let all_folders: BTreeSet<_> = folders.iter().flatten().map(String::as_str).collect();
        let neighbours: Vec<_> = self
            .files
            .keys()
            .copied()
            .filter(|path| all_folders.contains(folder_of(path)))
            .collect();
        self.read_all(neighbours.iter().copied(), &[]);
        let neighbours: Vec<_> = neighbours.iter().flat_map(|path| self.crds_in(path)).collect();
        // A folder with a copy of a sibling's CRD holds only copies, so this kind's original is gone.
        for (kind, crds) in kinds.iter().zip(&mut found) {
            let Some(crd) = crds.first().filter(|crd| !self.project.is_declared_output(crd)) else {
                continue;
            };
            let folder = folder_of(&crd.path);
            let is_copied_here = |(sibling, original_folder): (&ApiKind, &Option<String>)| {
                shares_a_package(sibling, kind)
                    && original_folder.as_ref().is_some_and(|original| original != folder)
                    && neighbours
                        .iter()
                        .any(|other| other.defines(sibling) && folder_of(&other.path) == folder)
            };
            if kinds.iter().zip(&folders).any(is_copied_here) {
                crds.clear();
            }
        }
        let is_stray = |crd: &CommittedCrd| {
            let mut originals = found.iter().filter_map(|crds| crds.first());
            originals.any(|original| folder_of(&original.path) == folder_of(&crd.path))
                && !kinds.iter().any(|kind| crd.defines(kind))
        };
        let broken = self.read.iter().filter_map(|(path, tree)| {
            Some((self.files[path].0, tree.clone().filter(|tree| !tree.faults().is_empty())?))
        });
        let mut originals = Originals {
            strays: neighbours.into_iter().filter(is_stray).collect(),
            unreadable: broken.collect(),
            ..Originals::default()
        };
        for (kind, crds) in kinds.iter().zip(found) {
            let narrowed =
                |crd: CommittedCrd| (kind.narrowed(Some((&crd.path, &Crd::new(crd.node())))), crd);
            let mut crds = crds.into_iter().map(narrowed);
            originals.kinds.push(
                crds.next()
                    .map_or_else(|| (kind.narrowed(None), None), |(kind, crd)| (kind, Some(crd))),
            );
            originals.rivals.extend(crds);
        }
        originals
    }
}

fn shares_a_package(left: &ApiKind, right: &ApiKind) -> bool {
    let mut packages = left.versions.iter().map(|version| &version.declared.package);
    packages.any(|package| {
        right.versions.iter().any(|version| Arc::ptr_eq(package, &version.declared.package))
    })
}
