//! The files of a run, wherever they are kept, and the one way to read them.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crdvet_deploy::kustomize::Object;
use crdvet_document::Tree;
use crdvet_generate::GeneratedCrd;
use crdvet_gosource::openapi;
use crdvet_rules::FileId;
use crdvet_schema::Release;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::cache::{Cache, CachedFile, ContentKey};
use crate::chart::{PlaceInChart, RenderedCharts};
use crate::disk::{ReadFailure, path_from, slashed, without_detours};
use crate::evidence::Guess;
use crate::outline::{GoOutline, Outline};
use crate::store::{Revision, Store, StoreId};
use crate::{Overlay, Statements, recognise};

pub struct Sources {
    pub statements: Arc<Statements>,
    pub overlay: Arc<Overlay>,
    working_folder: PathBuf,
    /// By [`FileId`]. Files are added while others are in use, as by a `$ref` or an archive.
    files: boxcar::Vec<File>,
    /// Each with the hash of its store and path. A map would hold every path a second time.
    pub(crate) ids: Mutex<HashTable<(u64, FileId)>>,
    pub(crate) revisions: Mutex<HashMap<String, Arc<Revision>>>,
    /// By the file of each packaged chart that has been opened.
    pub(crate) archives: Mutex<HashMap<FileId, Store>>,
    /// Whether each folder that has been asked about holds a ClusterServiceVersion.
    has_csv: Mutex<HashMap<(StoreId, PathBuf), bool>>,
    cache: Cache,
    pub(crate) charts: RenderedCharts,
    guesses: Mutex<BTreeSet<Guess>>,
}

pub struct File {
    /// The path as reached from the argument. It is only for showing.
    pub name: Arc<str>,
    pub store: Store,
    /// In the store.
    pub path: PathBuf,
    pub origin: Origin,
    /// Its content, where that is not what the store has at its path.
    content: Option<Arc<[u8]>>,
    /// Known once it has been parsed.
    parsed: OnceLock<(ContentKey, Outline)>,
    go_outline: OnceLock<Option<GoOutline>>,
    /// Worked out once, since that asks the store.
    pub(crate) place_in_chart: OnceLock<PlaceInChart>,
}

pub enum Origin {
    /// The user can open it.
    Stored,
    /// What a generator makes in the place of another file.
    Generated { of: FileId },
    /// What `helm template` makes of one template.
    Rendered { template: FileId },
    /// What kustomize makes of a kustomization, with the files that it reads for that.
    Built { kustomization: FileId, sources: Vec<FileId> },
    /// What the model of kustomize makes of some documents of one file. It has an object for each of its own.
    Kustomized { resource: FileId, objects: Vec<Object> },
    /// What controller-gen would make of a kind, which that Go file declares.
    GoTypes { file: FileId, crd: Arc<GeneratedCrd> },
    /// A stream, which may be the output of `helm template`.
    Piped,
}

impl Origin {
    /// For what was made from a file that people edit: the file that it stands for.
    pub fn source(&self) -> Option<FileId> {
        match self {
            Self::Rendered { template: file }
            | Self::Built { kustomization: file, .. }
            | Self::Kustomized { resource: file, .. }
            | Self::GoTypes { file, .. } => Some(*file),
            Self::Stored | Self::Generated { .. } | Self::Piped => None,
        }
    }
}

impl Sources {
    /// Charts are worked out for the release `kubernetes`.
    pub fn new(statements: &Arc<Statements>, overlay: &Arc<Overlay>, kubernetes: Release) -> Self {
        Self {
            statements: statements.clone(),
            working_folder: std::env::current_dir().unwrap_or_default(),
            overlay: overlay.clone(),
            files: boxcar::Vec::new(),
            ids: Mutex::default(),
            revisions: Mutex::default(),
            archives: Mutex::default(),
            has_csv: Mutex::default(),
            cache: Cache::default(),
            charts: RenderedCharts::new(kubernetes.minor()),
            guesses: Mutex::default(),
        }
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }

    pub fn name(&self, id: FileId) -> &str {
        &self.file(id).name
    }

    /// The file itself, or the one that it was rendered from.
    pub fn stored(&self, id: FileId) -> FileId {
        self.file(id).origin.source().unwrap_or(id)
    }

    /// By [`FileId`].
    pub fn all_names(&self) -> impl Iterator<Item = Arc<str>> {
        (0..self.files.count()).map(|index| self.files[index].name.clone())
    }

    /// The older package format has no metadata. Operator SDK names its ClusterServiceVersions for their kind.
    pub(crate) fn is_in_bundle(&self, id: FileId) -> bool {
        let file = self.file(id);
        let folder = file.path.parent().unwrap_or(Path::new(""));
        let has_csv = || file.store.files_in(folder).iter().any(|path| crate::names::is_csv(path));
        file.has_bundle_metadata()
            || *locked(&self.has_csv)
                .entry((file.store.id(), folder.to_owned()))
                .or_insert_with(has_csv)
    }

    pub(crate) fn record(&self, guess: Guess) {
        locked(&self.guesses).insert(guess);
    }

    /// The checks that a name has kept from running, in any repository of the run.
    pub fn guesses(&self) -> Vec<Guess> {
        locked(&self.guesses).iter().copied().collect()
    }

    /// The path by which `gosource` and recipes know a file. On disk it is absolute, so that a go.mod above the
    /// working folder is found. In a revision it starts at the top of the repository.
    pub fn whole_path(&self, id: FileId) -> String {
        match self.file(id) {
            File { store: Store::Disk, path, .. } => {
                slashed(&without_detours(&self.working_folder.join(path)))
            }
            File { path, .. } => slashed(path),
        }
    }

    /// The whole path in a store of a path from the working folder, as the config has them.
    pub fn whole_path_in(&self, store: &Store, path: &Path) -> String {
        let absolute = without_detours(&self.working_folder.join(path));
        slashed(&match store {
            Store::Revision(revision) => without_detours(
                &revision.working_folder.join(path_from(&self.working_folder, &absolute)),
            ),
            _ => absolute,
        })
    }

    /// The way from the working folder to a whole path on disk.
    pub fn relative_path(&self, whole_path: &str) -> PathBuf {
        path_from(&self.working_folder, Path::new(whole_path))
    }

    /// The file at a [whole path](Self::whole_path) in the store of `anchor`, named in the way that `anchor` is.
    pub fn at_whole_path(&self, anchor: FileId, path: &str) -> FileId {
        let anchor = self.file(anchor);
        let path = match anchor.store {
            Store::Disk if anchor.path.is_relative() => {
                path_from(&self.working_folder, Path::new(path))
            }
            _ => path.into(),
        };
        self.add(&anchor.store, path.clone(), anchor.store.name_of(&path))
    }

    /// A file has one id however often it is reached, and keeps the name by which it was reached first.
    pub fn add(&self, store: &Store, path: PathBuf, name: impl Into<Arc<str>>) -> FileId {
        self.add_from(store, path, name, Origin::Stored)
    }

    pub(crate) fn add_from(
        &self,
        store: &Store,
        path: PathBuf,
        name: impl Into<Arc<str>>,
        origin: Origin,
    ) -> FileId {
        fn key<'p>(store: &Store, path: &'p Path) -> (StoreId, &'p Path) {
            (store.id(), path.strip_prefix(".").unwrap_or(path))
        }
        let wanted = key(store, &path);
        let hash = FixedState::default().hash_one(wanted);
        let is_wanted = |(_, id): &(u64, FileId)| {
            let known = self.file(*id);
            key(&known.store, &known.path) == wanted
        };
        // The copy has none of the spare room that the path grew as it was joined.
        let add = || (hash, self.push(store, path.clone(), name, origin));
        locked(&self.ids).entry(hash, is_wanted, |(hash, _)| *hash).or_insert_with(add).get().1
    }

    /// A file of its own, even where another has the same path.
    pub fn push(
        &self,
        store: &Store,
        path: PathBuf,
        name: impl Into<Arc<str>>,
        origin: Origin,
    ) -> FileId {
        FileId::new(self.files.push(File::new(store, path, name.into(), origin)))
    }

    /// As [`Self::push`], for a path on disk that held this content at some time.
    pub fn push_content(
        &self,
        path: PathBuf,
        name: String,
        origin: Origin,
        content: Vec<u8>,
    ) -> FileId {
        let file = File::new(&Store::Disk, path, name.into(), origin);
        FileId::new(self.files.push(File { content: Some(content.into()), ..file }))
    }

    /// The file at a path from another one's folder, whether or not it is there.
    pub fn neighbour(&self, id: FileId, relative: &str) -> FileId {
        let file = self.file(id);
        let beside = |path: &Path| path.parent().unwrap_or(path).join(relative);
        // The `REV:` of a name is no folder that `..` could leave.
        let revision = match &file.store {
            Store::Revision(revision) => {
                file.name.strip_prefix(&*revision.name).map_or(0, |_| revision.name.len() + 1)
            }
            _ => 0,
        };
        let (revision, name) = file.name.split_at(revision);
        let name = format!("{revision}{}", without_detours(&beside(Path::new(name))).display());
        let (store, path) = match &file.store {
            // A text in memory has no folder but the working one.
            Store::Disk | Store::Memory(_) => {
                // On disk, `..` after a link to a folder is no detour.
                let (whole, short) = (beside(&file.path), without_detours(&beside(&file.path)));
                let is_same =
                    whole == short || whole.canonicalize().ok() == short.canonicalize().ok();
                (&Store::Disk, if is_same { short } else { whole })
            }
            store => (store, without_detours(&beside(&file.path))),
        };
        self.add(store, path, name)
    }

    pub fn tree(&self, id: FileId) -> Result<Arc<Tree>, ReadFailure> {
        Ok(self.cached(id)?.tree.clone())
    }

    /// Reads and parses the file, unless its content is in the cache.
    pub fn cached(&self, id: FileId) -> Result<Arc<CachedFile>, ReadFailure> {
        let file = self.file(id);
        if let Some(cached) = file.parsed.get().and_then(|(key, _)| self.cache.get(*key)) {
            return Ok(cached);
        }
        // Only a walk or a command line gives a file that is known to be no pipe or device.
        if file.content.is_none()
            && file.disk_path().is_some_and(|path| path.exists() && !path.is_file())
        {
            return Err(std::io::Error::other("it is no regular file").into());
        }
        Ok(self.parse(id, self.bytes(id)?))
    }

    /// Parses a file's bytes, be they YAML, JSON or generated Go. Of a template, it parses what Helm makes of it.
    pub(crate) fn parse(&self, id: FileId, bytes: Vec<u8>) -> Arc<CachedFile> {
        let file = self.file(id);
        let rendition = self.rendition(id);
        let key = match file.parsed.get() {
            Some((key, _)) => *key,
            None if openapi::declares_definitions(&bytes) => ContentKey::GeneratedGo(id),
            None => ContentKey::of(&bytes, file.role(), rendition.as_deref()),
        };
        let cached = self.cache.get(key).unwrap_or_else(|| {
            let mut tree = match key {
                ContentKey::GeneratedGo(_) => file.read_generated_openapi(bytes),
                ContentKey::Text { .. } => {
                    recognise::read(rendition.map_or(bytes, |rendition| rendition.judged_text()))
                }
            };
            tree.retain_documents(|document| !recognise::is_encrypted(document));
            self.cache.insert(key, Arc::new(tree))
        });
        file.parsed.get_or_init(|| (key, Outline::of(&cached.tree)));
        cached
    }

    /// Hands the cache a tree that a scan has parsed. One that lacks some of its documents is of no use to others.
    pub fn offer(&self, key: ContentKey, tree: &Arc<Tree>) {
        if tree.is_whole() {
            self.cache.insert(key, tree.clone());
        }
    }

    /// Notes what a scan has found in a file, which may have been parsed under another name.
    pub fn note_content(&self, id: FileId, key: ContentKey, outline: Outline) {
        self.file(id).parsed.get_or_init(|| (key, outline));
    }

    /// Empty for a file that cannot be read.
    pub(crate) fn outline(&self, id: FileId) -> Outline {
        let known = || self.file(id).parsed.get().map(|(_, outline)| *outline);
        known().or_else(|| self.cached(id).ok().and_then(|_| known())).unwrap_or_default()
    }

    /// `None` for a file that cannot be read.
    pub fn go_outline(&self, id: FileId) -> Option<GoOutline> {
        *self.file(id).go_outline.get_or_init(|| Some(GoOutline::of(&self.bytes(id).ok()?)))
    }

    pub fn bytes(&self, id: FileId) -> Result<Vec<u8>, ReadFailure> {
        let file = self.file(id);
        match file.content.clone().or_else(|| self.overlay.get(file.disk_path()?)) {
            Some(bytes) => Ok(bytes.to_vec()),
            None => file.store.read(&file.path),
        }
    }
}

impl File {
    /// Its content, where that is not what its store has.
    pub(crate) fn replaced_content(&self) -> Option<&[u8]> {
        self.content.as_deref()
    }

    fn new(store: &Store, path: PathBuf, name: Arc<str>, origin: Origin) -> Self {
        let (content, parsed, go_outline, place_in_chart) = Default::default();
        Self {
            name,
            store: store.clone(),
            path,
            origin,
            content,
            parsed,
            go_outline,
            place_in_chart,
        }
    }

    /// Whether it lies where an OLM bundle keeps its manifests.
    pub fn is_in_manifests_folder(&self) -> bool {
        self.folder().root.ends_with("manifests")
    }

    /// Whether that folder has a bundle's `metadata` beside it.
    pub fn has_bundle_metadata(&self) -> bool {
        let annotations = || self.folder().root.with_file_name("metadata").join("annotations.yaml");
        self.is_in_manifests_folder() && self.store.is_file(&annotations())
    }

    /// Where it is on disk, if it is a file of its own there.
    pub fn disk_path(&self) -> Option<&Path> {
        matches!(self.store, Store::Disk).then_some(&self.path)
    }

    /// Its path from the file or folder that a PATH names. In an archive, that starts at the archive.
    pub fn path_below(&self, root: &Path) -> PathBuf {
        let below = |path: &Path| {
            let path = without_detours(path);
            path.strip_prefix(without_detours(root)).unwrap_or(&path).to_owned()
        };
        match &self.store {
            Store::Archive(archive) => below(&archive.path).join(&self.path),
            _ => below(&self.path),
        }
    }

    pub fn is_below_go_mod(&self) -> bool {
        let absolute = self.disk_path().and_then(|path| std::path::absolute(path).ok());
        let mut folders = absolute.as_deref().unwrap_or(&self.path).ancestors().skip(1);
        folders.any(|folder| self.store.is_file(&folder.join("go.mod")))
    }

    /// The file on disk that holds it: itself, or an archive.
    pub fn container_on_disk(&self) -> Option<&Path> {
        match &self.store {
            Store::Archive(archive) if matches!(archive.store, Store::Disk) => Some(&archive.path),
            _ => self.disk_path(),
        }
    }
}

/// A panic is confined to its file, and leaves these maps whole.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl crdvet_rules::Texts for Sources {
    fn text(&self, file: FileId) -> Option<Arc<Tree>> {
        Some(Arc::new(Tree::of_go_text(self.bytes(file).ok()?)))
    }
}
