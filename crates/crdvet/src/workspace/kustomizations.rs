//! The kustomizations among a run's inputs and just above them, and what each makes of the files around it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crdvet_document::Tree;
use crdvet_rules::{FileId, LaterPatch};
use crdvet_schema::{Kustomization, PatchBody};
use foldhash::{HashMap, HashSet};

use super::store::{Store, StoreId};
use super::{File, Workspace};
use crate::disk::without_detours;

/// How many folders above a file a kustomization still has a say, as in `config/crd/patches/`.
const LEVELS: usize = 3;

/// A file or a folder, however the way to it was written.
pub(super) type Location = (StoreId, PathBuf);

pub(super) fn location(store: &Store, path: &Path) -> Location {
    (store.id(), without_detours(path))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Resource,
    Patch,
}

#[derive(Default)]
pub(crate) struct Kustomizations {
    pub(super) all: Vec<Loaded>,
    by_folder: HashMap<Location, usize>,
    /// With the kustomizations that list it as a resource.
    files: HashMap<Location, (Use, Vec<usize>)>,
}

pub(super) struct Loaded {
    pub file: FileId,
    tree: Arc<Tree>,
    /// The files that it lists itself: resources, and then patches.
    pub sources: Vec<PathBuf>,
    pub children: Vec<usize>,
    pub parents: Vec<usize>,
    patches: OnceLock<Vec<Arc<LaterPatch>>>,
}

impl Loaded {
    pub fn model(&self) -> Option<Kustomization<'_>> {
        self.tree.document(0).map(Kustomization)
    }
}

impl Kustomizations {
    /// Looks in the folders of `files` that are named as kustomizations, and above each of `roots`.
    pub(super) fn load<'f>(
        workspace: &Workspace,
        files: impl Iterator<Item = &'f File>,
        roots: impl Iterator<Item = (Store, PathBuf)>,
    ) -> Self {
        let mut found = Self::default();
        let is_one =
            |file: &&File| Kustomization::FILE_NAMES.iter().any(|name| file.path.ends_with(name));
        for file in files.filter(is_one) {
            found.add(workspace, &file.store, file.path.parent().unwrap_or(&file.path));
        }
        let mut tried = HashSet::default();
        for (store, root) in roots {
            for folder in root.ancestors().skip(1).take(LEVELS) {
                if tried.insert(location(&store, folder)) {
                    found.add(workspace, &store, folder);
                }
            }
        }
        // The list grows as each brings in those that it includes.
        let mut next = 0;
        while next < found.all.len() {
            found.follow(workspace, next);
            next += 1;
        }
        found
    }

    fn add(&mut self, workspace: &Workspace, store: &Store, folder: &Path) -> Option<usize> {
        let key = location(store, folder);
        if let Some(&known) = self.by_folder.get(&key) {
            return Some(known);
        }
        let paths = Kustomization::FILE_NAMES.iter().map(|name| key.1.join(name));
        let path = paths.into_iter().find(|path| store.is_file(path))?;
        let file = workspace.add(store, path.clone(), store.name_of(&path));
        let tree = workspace.tree(file).ok()?;
        self.by_folder.insert(key, self.all.len());
        let (sources, children, parents, patches) = Default::default();
        self.all.push(Loaded { file, tree, sources, children, parents, patches });
        Some(self.all.len() - 1)
    }

    fn follow(&mut self, workspace: &Workspace, index: usize) {
        let (file, tree) = (workspace.file(self.all[index].file), self.all[index].tree.clone());
        let Some(model) = tree.document(0).map(Kustomization) else { return };
        let beside = |path| without_detours(&file.path.with_file_name("").join(path));
        for path in model.resources().map(beside) {
            if file.store.is_file(&path) {
                let entry = self.files.entry(location(&file.store, &path));
                let (usage, owners) = entry.or_insert((Use::Resource, Vec::new()));
                *usage = Use::Resource;
                owners.push(index);
                self.all[index].sources.push(path);
            } else if let Some(child) = self.add(workspace, &file.store, &path) {
                self.all[index].children.push(child);
                self.all[child].parents.push(index);
            }
        }
        for patch in model.patches() {
            let PatchBody::File(path) = patch.body else { continue };
            self.files
                .entry(location(&file.store, &beside(path)))
                .or_insert((Use::Patch, Vec::new()));
            self.all[index].sources.push(beside(path));
        }
    }

    /// What is a resource anywhere is never a patch.
    pub(super) fn usage(&self, file: &File) -> Option<Use> {
        self.entry(file).map(|(usage, _)| *usage)
    }

    fn entry(&self, file: &File) -> Option<&(Use, Vec<usize>)> {
        (!self.files.is_empty()).then(|| self.files.get(&location(&file.store, &file.path)))?
    }

    pub(super) fn is_near(&self, file: &File) -> bool {
        let mut folders = file.path.ancestors().skip(1).take(LEVELS);
        !self.all.is_empty()
            && folders.any(|folder| self.by_folder.contains_key(&location(&file.store, folder)))
    }

    /// The patches of each kustomization that includes a file, however indirectly, the nearest first.
    pub fn patches_for(&self, workspace: &Workspace, file: FileId) -> Vec<Arc<LaterPatch>> {
        let owners = self.entry(workspace.file(file)).map(|(_, owners)| owners.clone());
        let including = self.reachable(owners.unwrap_or_default(), |own| &own.parents);
        // A component's patches act on the resources of what includes it.
        let is_component =
            |index: &usize| self.all[*index].model().is_some_and(Kustomization::is_component);
        let components =
            |index: usize| self.all[index].children.iter().copied().filter(is_component);
        let all = including.iter().flat_map(|&index| components(index).chain([index]));
        all.flat_map(|index| self.own_patches(workspace, index)).cloned().collect()
    }

    /// These and all that they lead to, each once.
    pub(super) fn reachable(
        &self,
        mut found: Vec<usize>,
        next: fn(&Loaded) -> &Vec<usize>,
    ) -> Vec<usize> {
        let mut seen = HashSet::default();
        found.retain(|index| seen.insert(*index));
        let mut position = 0;
        while let Some(&index) = found.get(position) {
            found.extend(next(&self.all[index]).iter().filter(|index| seen.insert(**index)));
            position += 1;
        }
        found
    }

    fn own_patches(&self, workspace: &Workspace, index: usize) -> &[Arc<LaterPatch>] {
        let own = &self.all[index];
        let read = |patch: crdvet_schema::Patch<'_>| {
            let tree = match patch.body {
                PatchBody::Inline(text) => Arc::new(Tree::read(text.into())),
                PatchBody::File(path) => {
                    workspace.tree(workspace.neighbour(own.file, path)).ok()?
                }
            };
            Some(LaterPatch::all_in(&tree, patch.target.as_ref(), workspace.name(own.file)))
        };
        let patches = || own.model().into_iter().flat_map(Kustomization::patches);
        own.patches.get_or_init(|| patches().filter_map(read).flatten().collect())
    }
}
