//! The files of a run, wherever they are kept, and the schemas in them. It knows no command and no report.

mod chart;
mod chart_loader;
mod chart_members;
mod dumps;
mod go_module;
pub(crate) mod go_types;
mod keeping;
mod kustomizations;
mod listing;
mod overlay;
mod progress;
mod project_code;
mod purpose;
mod recognise;
mod release_path;
mod releases;
mod render;
mod scan;
mod scanner;
mod schemas;
pub(crate) mod store;

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use crdvet_document::Tree;
use crdvet_gosource::openapi;
use crdvet_rules::FileId;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

pub(crate) use chart::Package;
pub(crate) use chart_members::ChartMembers;
pub(crate) use dumps::Dumps;
pub(crate) use keeping::Keeping;
pub(crate) use kustomizations::Build;
pub(crate) use listing::Listing;
pub(crate) use overlay::Overlay;
pub(crate) use purpose::Purpose;
pub(crate) use recognise::is_template;
pub(crate) use release_path::{ReleaseFolder, ReleasePath};
pub(crate) use releases::RELEASES_IN_A_RUN;
pub(crate) use scan::{Scan, Scanned, confined};
pub(crate) use schemas::Schemas;
pub(crate) use store::Store;

use crate::disk::{ReadFailure, without_detours};
use crate::finding::FileNames;
use crate::settings::Settings;
use chart::PlaceInChart;
use store::{Revision, StoreId};

pub(crate) struct Workspace {
    settings: Arc<Settings>,
    overlay: Arc<Overlay>,
    /// By [`FileId`]. Files are added while others are in use, as by a `$ref` or an archive.
    files: boxcar::Vec<File>,
    /// Each with the hash of its store and path. A map would hold every path a second time.
    ids: Mutex<HashTable<(u64, FileId)>>,
    revisions: Mutex<HashMap<String, Arc<Revision>>>,
    /// By the file of each packaged chart that has been opened.
    archives: Mutex<HashMap<FileId, Store>>,
}

pub(crate) struct File {
    /// The path as reached from the argument. It is only for showing.
    pub name: Arc<str>,
    pub store: Store,
    /// In the store.
    pub path: PathBuf,
    pub origin: Origin,
    /// The tree, for as long as a command keeps it.
    tree: Mutex<Weak<Tree>>,
    /// For Go that a scan has read and passed over: whether it may declare a kind or hold markers.
    may_hold_api: OnceLock<bool>,
    /// Worked out once, since that asks the store.
    place_in_chart: OnceLock<PlaceInChart>,
}

pub(crate) enum Origin {
    /// The user can open it.
    Stored,
    /// What a generator makes in the place of another file.
    Generated { of: FileId },
    /// What `helm template` makes of one template.
    Rendered { template: FileId },
    /// What kustomize makes of a kustomization, with the files that it reads for that.
    Built { kustomization: FileId, sources: Vec<FileId> },
    /// A stream, which may be the output of `helm template`.
    Piped,
}

impl Origin {
    /// For what `--render` has made: the file that it stands for.
    pub fn source(&self) -> Option<FileId> {
        match self {
            Self::Rendered { template: file } | Self::Built { kustomization: file, .. } => {
                Some(*file)
            }
            Self::Stored | Self::Generated { .. } | Self::Piped => None,
        }
    }
}

impl Workspace {
    pub fn new(settings: &Arc<Settings>, overlay: &Arc<Overlay>) -> Self {
        Self {
            settings: settings.clone(),
            overlay: overlay.clone(),
            files: boxcar::Vec::new(),
            ids: Mutex::default(),
            revisions: Mutex::default(),
            archives: Mutex::default(),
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

    pub fn names(&self) -> FileNames {
        FileNames((0..self.files.count()).map(|index| self.files[index].name.clone()).collect())
    }

    /// A file has one id however often it is reached, and keeps the name by which it was reached first.
    pub fn add(&self, store: &Store, path: PathBuf, name: impl Into<Arc<str>>) -> FileId {
        self.add_from(store, path, name, Origin::Stored)
    }

    fn add_from(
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

    /// A file that has content of its own, whatever stands at its path.
    pub fn push(
        &self,
        store: &Store,
        path: PathBuf,
        name: impl Into<Arc<str>>,
        origin: Origin,
    ) -> FileId {
        let (name, store, tree) = (name.into(), store.clone(), Mutex::default());
        FileId::new(self.files.push(File {
            name,
            store,
            path,
            origin,
            tree,
            may_hold_api: OnceLock::new(),
            place_in_chart: OnceLock::new(),
        }))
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

    /// The only way to read a file again. It costs nothing while a command keeps the tree.
    pub fn tree(&self, id: FileId) -> Result<Arc<Tree>, ReadFailure> {
        if let Some(tree) = self.kept_tree(id) {
            return Ok(tree);
        }
        let file = self.file(id);
        // Only a walk or a command line gives a file that is known to be no pipe or device.
        if file.disk_path().is_some_and(|path| path.exists() && !path.is_file()) {
            return Err(std::io::Error::other("it is no regular file").into());
        }
        Ok(self.parse(id, self.bytes(id)?))
    }

    /// The tree, if it is in memory anyway.
    pub fn kept_tree(&self, id: FileId) -> Option<Arc<Tree>> {
        locked(&self.file(id).tree).upgrade()
    }

    /// Takes bytes for a file's content, be that YAML, JSON, generated Go or a template with CRDs.
    pub fn parse(&self, id: FileId, bytes: Vec<u8>) -> Arc<Tree> {
        let file = self.file(id);
        let mut tree = match openapi::declares_definitions(&bytes) {
            true => go_module::read_generated(&file.store, &file.path, bytes),
            false => recognise::in_place(Tree::read(bytes), file.role()).tree,
        };
        tree.retain_documents(|document| !recognise::is_encrypted(document));
        let tree = Arc::new(tree);
        *locked(&file.tree) = Arc::downgrade(&tree);
        tree
    }

    pub fn bytes(&self, id: FileId) -> Result<Vec<u8>, ReadFailure> {
        let file = self.file(id);
        match file.disk_path().and_then(|path| self.overlay.get(path)) {
            Some(bytes) => Ok(bytes.to_vec()),
            None => file.store.read(&file.path),
        }
    }
}

impl File {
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
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl crdvet_rules::Texts for Workspace {
    fn text(&self, file: FileId) -> Option<Arc<Tree>> {
        Some(Arc::new(Tree::of_go_text(self.bytes(file).ok()?)))
    }
}
