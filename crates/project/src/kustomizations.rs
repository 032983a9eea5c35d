//! The kustomizations among a run's inputs and above them, and which files each of them lists.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crdvet_deploy::kustomize::Kustomization;
use crdvet_document::Tree;
use crdvet_rules::FileId;
use crdvet_schema::Manifest;
use foldhash::{HashMap, HashSet};

use crate::builds::{Build, BuildSources};
use crate::disk::without_detours;
use crate::evidence::Line;
use crate::store::{Store, StoreId};
use crate::{File, Sources, names};

/// A file or a folder, however the way to it was written.
pub type Location = (StoreId, PathBuf);

pub fn location(store: &Store, path: &Path) -> Location {
    (store.id(), without_detours(path))
}

impl File {
    pub fn location(&self) -> Location {
        location(&self.store, &self.path)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Resource,
    Patch,
}

/// Each kustomization is known by its position in `all`.
#[derive(Default)]
pub struct Kustomizations {
    pub all: Vec<Loaded>,
    by_folder: HashMap<Location, usize>,
    /// With the kustomizations that list the file for that use.
    files: HashMap<Location, (Use, Vec<usize>)>,
    /// The files that only a comment names, as Kubebuilder's scaffolded patches.
    mentioned: HashSet<Location>,
    /// A kustomization has a say in its own folder, and in those where it lists or mentions a file.
    governed_folders: HashSet<Location>,
    pub(crate) build_sources: BuildSources,
}

pub struct Loaded {
    pub file: FileId,
    tree: Arc<Tree>,
    /// The files that it lists itself: resources, and then patches.
    pub sources: Vec<PathBuf>,
    pub children: Vec<usize>,
    pub parents: Vec<usize>,
    /// It lists a ClusterServiceVersion, so a bundle is made of it. People install what it includes by itself.
    makes_bundle: bool,
    /// That is one which `operator-sdk generate kustomize manifests` has yet to write.
    pub awaits_csv: bool,
    pub(crate) build: OnceLock<Build>,
}

impl Loaded {
    pub fn model(&self) -> Option<Kustomization<'_>> {
        self.tree.document(0).map(Kustomization)
    }

    pub fn is_component(&self) -> bool {
        self.model().is_some_and(Kustomization::is_component)
    }

    fn patch_files(&self) -> impl Iterator<Item = &str> {
        self.model().into_iter().flat_map(Kustomization::patch_files)
    }

    pub(crate) fn resource_files(&self) -> &[PathBuf] {
        &self.sources[..self.sources.len() - self.patch_files().count()]
    }
}

impl Kustomizations {
    /// Looks in the folders of those `files` that are kustomizations, and above each of `roots`.
    pub(crate) fn load<'f>(
        sources: &Sources,
        files: impl Iterator<Item = &'f File>,
        roots: impl Iterator<Item = (Store, PathBuf)>,
    ) -> Self {
        let mut found = Self::default();
        for file in
            files.filter(|file| Kustomization::FILE_NAMES.contains(&names::file_name(&file.path)))
        {
            found.add(sources, &file.store, file.path.parent().unwrap_or(&file.path));
        }
        let mut tried = HashSet::default();
        for (store, root) in roots {
            for folder in root.ancestors().skip(1) {
                if tried.insert(location(&store, folder)) {
                    found.add(sources, &store, folder);
                }
            }
        }
        // The list grows as each brings in those that it includes.
        let mut next = 0;
        while next < found.all.len() {
            found.follow(sources, next);
            next += 1;
        }
        found
    }

    fn add(&mut self, sources: &Sources, store: &Store, folder: &Path) -> Option<usize> {
        let key = location(store, folder);
        if let Some(&known) = self.by_folder.get(&key) {
            return Some(known);
        }
        let mut paths = Kustomization::FILE_NAMES.iter().map(|name| key.1.join(name));
        let path = paths.find(|path| store.is_file(path))?;
        let file = sources.add(store, path.clone(), store.name_of(&path));
        let tree = sources.tree(file).ok()?;
        self.governed_folders.insert(key.clone());
        self.by_folder.insert(key, self.all.len());
        let (sources, children, parents, makes_bundle, awaits_csv, build) = Default::default();
        self.all.push(Loaded {
            file,
            tree,
            sources,
            children,
            parents,
            makes_bundle,
            awaits_csv,
            build,
        });
        Some(self.all.len() - 1)
    }

    fn follow(&mut self, sources: &Sources, index: usize) {
        let (file, tree) = (sources.file(self.all[index].file), self.all[index].tree.clone());
        let Some(model) = tree.document(0).map(Kustomization) else { return };
        let beside = |path: &str| without_detours(&file.path.with_file_name("").join(path));
        for path in model.resources().map(beside) {
            if names::is_csv(&path) {
                // With another one in its folder, the name is a mistake.
                let beside = file.store.files_in(path.parent().unwrap_or(&path));
                self.all[index].makes_bundle = true;
                self.all[index].awaits_csv |= !beside.iter().any(|other| names::is_csv(other));
            }
            if file.store.is_file(&path) {
                self.list(index, &file.store, path, Use::Resource);
            } else if let Some(child) = self.add(sources, &file.store, &path) {
                self.all[index].children.push(child);
                self.all[child].parents.push(index);
            }
        }
        for path in self.all[index].patch_files().map(beside).collect::<Vec<_>>() {
            self.list(index, &file.store, path, Use::Patch);
        }
        let comments = tree.text().lines().filter_map(|line| Some(line.split_once('#')?.1));
        for word in comments
            .flat_map(|text| text.split([' ', '[', ']', ',', '"', '\'']))
            .filter(|word| names::is_data(word))
        {
            let path = beside(word);
            self.governed_folders.extend(path.parent().map(|folder| location(&file.store, folder)));
            self.mentioned.insert(location(&file.store, &path));
        }
    }

    /// What is a resource anywhere is never a patch.
    fn list(&mut self, index: usize, store: &Store, path: PathBuf, usage: Use) {
        let (known_usage, listers) =
            self.files.entry(location(store, &path)).or_insert((usage, Vec::new()));
        if (*known_usage, usage) == (Use::Patch, Use::Resource) {
            (*known_usage, *listers) = (usage, Vec::new());
        }
        listers.extend((*known_usage == usage).then_some(index));
        self.governed_folders.extend(path.parent().map(|folder| location(store, folder)));
        self.all[index].sources.push(path);
    }

    pub(crate) fn usage(&self, file: &File) -> Option<Use> {
        self.entry(file).map(|(usage, _)| *usage)
    }

    pub fn lists(&self, file: &File) -> bool {
        file.origin.source().is_none() && self.usage(file) == Some(Use::Resource)
    }

    pub(crate) fn mentions(&self, file: &File) -> bool {
        self.mentioned.contains(&file.location())
    }

    /// Whether a file lies among those of a kustomization, listed or not.
    pub fn governs(&self, file: &File) -> bool {
        let is_governed = |folder| self.governed_folders.contains(&location(&file.store, folder));
        !self.all.is_empty() && file.path.parent().is_some_and(is_governed)
    }

    fn entry(&self, file: &File) -> Option<&(Use, Vec<usize>)> {
        (!self.files.is_empty()).then(|| self.files.get(&file.location()))?
    }

    /// The kustomizations that take in a resource, however indirectly, the nearest first.
    pub(crate) fn including(&self, file: &File) -> Vec<usize> {
        let listers = self.entry(file).filter(|(usage, _)| *usage == Use::Resource);
        listers.map_or(Vec::new(), |(_, listers)| {
            self.reachable(listers.clone(), |loaded| &loaded.parents)
        })
    }

    /// Where a file is listed, if a kustomization that `vouches` takes it in.
    pub(crate) fn inclusion(&self, file: &File, vouches: impl Fn(FileId) -> bool) -> Option<Line> {
        let (_, listers) = self.entry(file)?;
        let including = self.reachable(listers.clone(), |loaded| &loaded.parents);
        including.iter().find(|index| vouches(self.all[**index].file))?;
        let Loaded { file: lister, tree, .. } = &self.all[listers[0]];
        let offset = tree.text().find(names::file_name(&file.path)).unwrap_or_default();
        Some(Line { file: *lister, number: tree.position(offset).line })
    }

    /// The kustomizations at or above a file's folder, the nearest first.
    pub(crate) fn around(&self, file: &File) -> impl Iterator<Item = usize> {
        let (store, path) = file.location();
        let folders: Vec<_> = path.ancestors().skip(1).map(Path::to_owned).collect();
        folders.into_iter().filter_map(move |folder| self.by_folder.get(&(store, folder)).copied())
    }

    /// Whether the kustomization around a file already has an object of the same kind and name as its first.
    pub(crate) fn has_target_of(&self, sources: &Sources, id: FileId) -> bool {
        let file = sources.file(id);
        let Some((nearest, patch)) = self.around(file).next().zip(sources.tree(id).ok()) else {
            return false;
        };
        let Some(patch) = patch.document(0).map(Manifest::new) else { return false };
        let holds_target = |path: &PathBuf| {
            let resource =
                sources.tree(sources.add(&file.store, path.clone(), file.store.name_of(path)));
            resource.is_ok_and(|tree| {
                let mut objects = tree.documents().map(Manifest::new);
                objects.any(|object| (object.kind(), object.name()) == (patch.kind(), patch.name()))
            })
        };
        let included = self.reachable(vec![nearest], |loaded| &loaded.children);
        included.iter().flat_map(|index| self.all[*index].resource_files()).any(holds_target)
    }

    /// The kustomization that lists other files of this one's folder, and the path that it would have there.
    pub fn lister_of_siblings(
        &self,
        sources: &Sources,
        file: &File,
    ) -> Option<(FileId, Kustomization<'_>, String)> {
        let (_, path) = file.location();
        let lists_sibling = |loaded: &&Loaded| {
            loaded.resource_files().iter().any(|listed| listed.parent() == path.parent())
        };
        let lister = self.around(file).map(|index| &self.all[index]).find(lists_sibling)?;
        let way = path.strip_prefix(sources.file(lister.file).location().1.parent()?).ok()?;
        Some((lister.file, lister.model()?, way.to_string_lossy().replace('\\', "/")))
    }

    /// The candidates that `count`, and that no other which counts includes.
    pub(crate) fn roots_among(
        &self,
        candidates: &[usize],
        counts: impl Fn(FileId) -> bool,
    ) -> Vec<usize> {
        let counts = |index: &usize| counts(self.all[*index].file);
        let takes_in = |index: &usize| counts(index) && !self.all[*index].makes_bundle;
        let is_root =
            |index: &usize| counts(index) && !self.all[*index].parents.iter().any(takes_in);
        candidates.iter().copied().filter(is_root).collect()
    }

    pub(crate) fn in_folder(&self, folder: &Location) -> Option<&Loaded> {
        self.by_folder.get(folder).map(|index| &self.all[*index])
    }

    /// These and all that they lead to, each once.
    pub fn reachable(&self, mut found: Vec<usize>, next: fn(&Loaded) -> &Vec<usize>) -> Vec<usize> {
        let mut seen = HashSet::default();
        found.retain(|index| seen.insert(*index));
        let mut position = 0;
        while let Some(&index) = found.get(position) {
            found.extend(next(&self.all[index]).iter().filter(|index| seen.insert(**index)));
            position += 1;
        }
        found
    }
}
