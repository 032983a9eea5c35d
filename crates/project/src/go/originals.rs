//! Finds the CRD that is made from each kind, among its copies in charts, bundles and old releases.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use crdvet_document::{Node, NodeId, Tree};
use crdvet_generate::{ApiKind, KindKey};
use crdvet_gosource::files::{folder_of, name_of};
use crdvet_rules::FileId;
use crdvet_schema::{Crd, DocumentKind};
use foldhash::{HashMap, HashSet};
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
    root: NodeId,
}

impl CommittedCrd {
    pub fn node(&self) -> Node<'_> {
        self.tree.node(self.root)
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

    fn key(&self) -> KindKey {
        KindKey::new(self.group(), self.text_at(&["spec", "names", "kind"]))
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
    /// `may_hold` says whether a file can hold the CRD of one of these kinds, where that is known already.
    pub fn originals(
        &self,
        kinds: &[ApiKind],
        may_hold: impl Fn(FileId, &HashSet<KindKey>) -> bool,
    ) -> Originals {
        let manifests = self.listed.iter().filter(|(path, _)| !path.ends_with(".go"));
        let files = manifests.filter_map(|(path, &id)| Some((path.as_str(), (id, self.tier(id)?))));
        let mut search = Search { project: self, files: files.collect(), read: BTreeMap::new() };
        let mut found = vec![Vec::new(); kinds.len()];
        for tier in [Tier::Declared, Tier::Current, Tier::Released] {
            let mut missing: Vec<_> =
                kinds.iter().zip(&mut found).filter(|(_, crds)| crds.is_empty()).collect();
            let wanted: HashSet<_> = missing.iter().map(|(kind, _)| kind.key()).collect();
            if wanted.is_empty() {
                break;
            }
            let candidates = search
                .files
                .iter()
                .filter(|(_, (id, file_tier))| *file_tier == tier && may_hold(*id, &wanted));
            let candidates: Vec<_> = candidates.map(|(path, _)| *path).collect();
            let names = AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .build(missing.iter().map(|(kind, _)| &kind.name))
                .ok();
            search.read_all(candidates.iter().copied(), names.as_ref());
            let crds: Vec<_> = candidates.iter().flat_map(|path| search.crds_in(path)).collect();
            let holders = by_kind(&crds);
            for (kind, found) in &mut missing {
                **found =
                    self.original_and_rivals(holders.get(&kind.key()).map_or(&[], Vec::as_slice));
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

    fn original_and_rivals(&self, holders: &[&CommittedCrd]) -> Vec<CommittedCrd> {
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
    fn read_all(&mut self, paths: impl Iterator<Item = &'a str>, kinds: Option<&AhoCorasick>) {
        let sources = self.project.sources;
        let read = |path: &'a str| {
            let (id, _) = self.files[path];
            let bytes = sources.bytes(id).ok()?;
            let is_utf16 = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
            let is_crd = is_utf16 || memmem::find(&bytes, b"CustomResourceDefinition").is_some();
            let is_wanted = !is_crd || is_utf16 || kinds.is_none_or(|kinds| kinds.is_match(&bytes));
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
        let crds = tree.written_documents().filter(|node| is_whole_crd(*node));
        let committed = |node: Node<'_>| CommittedCrd {
            file: self.files[path].0,
            path: path.into(),
            tree: tree.clone(),
            root: node.id(),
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
        self.read_all(neighbours.iter().copied(), None);
        let neighbours: Vec<_> = neighbours.iter().flat_map(|path| self.crds_in(path)).collect();
        // A folder with a copy of a sibling's CRD holds only copies, so this kind's original is gone.
        let holders = by_kind(&neighbours);
        let mut folders_of_copies = HashSet::default();
        for (sibling, original_folder) in kinds.iter().zip(&folders) {
            let Some(original_folder) = original_folder else { continue };
            let folders =
                holders.get(&sibling.key()).into_iter().flatten().map(|crd| folder_of(&crd.path));
            for folder in folders.filter(|folder| folder != original_folder) {
                folders_of_copies.extend(package_folders(sibling).map(|package| (package, folder)));
            }
        }
        for (kind, crds) in kinds.iter().zip(&mut found) {
            let is_copy = |crd: &CommittedCrd| {
                !self.project.is_declared_output(crd)
                    && package_folders(kind)
                        .any(|package| folders_of_copies.contains(&(package, folder_of(&crd.path))))
            };
            if crds.first().is_some_and(is_copy) {
                crds.clear();
            }
        }
        let with_originals: HashSet<_> =
            found.iter().filter_map(|crds| Some(folder_of(&crds.first()?.path))).collect();
        let declared: HashSet<_> = kinds.iter().map(ApiKind::key).collect();
        let is_stray = |crd: &&CommittedCrd| {
            with_originals.contains(folder_of(&crd.path)) && !declared.contains(&crd.key())
        };
        let broken = self.read.iter().filter_map(|(path, tree)| {
            Some((self.files[path].0, tree.clone().filter(|tree| !tree.faults().is_empty())?))
        });
        let mut originals = Originals {
            strays: neighbours.iter().filter(is_stray).cloned().collect(),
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

fn by_kind(crds: &[CommittedCrd]) -> HashMap<KindKey, Vec<&CommittedCrd>> {
    let mut by_kind = HashMap::<_, Vec<_>>::default();
    crds.iter().for_each(|crd| by_kind.entry(crd.key()).or_default().push(crd));
    by_kind
}

fn package_folders(kind: &ApiKind) -> impl Iterator<Item = &str> {
    kind.versions.iter().map(|version| version.declared.package.folder.as_str())
}

impl Originals {
    /// The files that hold them, each once.
    pub(super) fn trees(&self) -> Vec<Arc<Tree>> {
        let crds = self.kinds.iter().filter_map(|(_, crd)| crd.as_ref());
        let by_file: BTreeMap<_, _> = crds.map(|crd| (&crd.path, Arc::clone(&crd.tree))).collect();
        by_file.into_values().collect()
    }
}
