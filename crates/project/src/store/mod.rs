//! Where files are kept: on disk, in memory, in a git revision or in an archive.

mod archive;
mod changes;
pub mod git;
mod history;
mod revision;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use archive::{Archive, is_gzip};
pub use changes::Changes;
pub use history::FileHistory;
pub use revision::Revision;
pub(crate) use walk::walk_disk;
pub use walk::{Walked, WalkedKind};

use crate::disk::{ReadFailure, openable, read_all, read_limited};

#[derive(Clone)]
pub enum Store {
    Disk,
    /// One text with no neighbours.
    Memory(Arc<[u8]>),
    Revision(Arc<Revision>),
    Archive(Arc<Archive>),
}

/// Tells the stores of one run apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StoreId(usize);

/// Each method takes `.`, `..` and links in a path as a file system does.
impl Store {
    pub fn id(&self) -> StoreId {
        StoreId(match self {
            Self::Disk => 0,
            Self::Memory(bytes) => Arc::as_ptr(bytes).addr(),
            Self::Revision(revision) => Arc::as_ptr(revision).addr(),
            Self::Archive(archive) => Arc::as_ptr(archive).addr(),
        })
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFailure> {
        match self {
            Self::Disk => read_limited(path),
            Self::Memory(bytes) => read_all(&bytes[..], bytes.len() as u64),
            Self::Revision(revision) => revision.read(path),
            Self::Archive(archive) => archive.read(path),
        }
    }

    pub fn read_if_present(&self, path: &Path) -> Option<Vec<u8>> {
        self.is_file(path).then(|| self.read(path).ok())?
    }

    pub fn is_file(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_file(),
            Self::Memory(_) => false,
            Self::Revision(revision) => revision.is_file(path),
            Self::Archive(archive) => archive.is_file(path),
        }
    }

    /// Whether there is a file or a folder at a path.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.exists(),
            Self::Revision(revision) => revision.exists(path),
            Self::Memory(_) | Self::Archive(_) => self.is_file(path),
        }
    }

    /// Whether a `.gitignore` leaves out the file at a whole path, which need not exist.
    pub(crate) fn is_ignored(&self, path: &Path) -> bool {
        for folder in path.ancestors().skip(1) {
            let mut patterns = ignore::gitignore::GitignoreBuilder::new("");
            for line in String::from_utf8_lossy(
                &self.read_if_present(&folder.join(".gitignore")).unwrap_or_default(),
            )
            .lines()
            {
                // git passes over a line that it cannot read, too.
                let _ = patterns.add_line(None, line);
            }
            let inside = path.strip_prefix(folder).unwrap_or(path);
            let verdict = patterns
                .build()
                .ok()
                .map(|patterns| patterns.matched_path_or_any_parents(inside, false).map(drop));
            match verdict {
                Some(verdict) if !verdict.is_none() => return verdict.is_ignore(),
                _ if self.exists(&folder.join(".git")) => break,
                _ => {}
            }
        }
        false
    }

    /// Enough of a file to tell what it is.
    pub(crate) fn read_head(&self, path: &Path) -> Option<Vec<u8>> {
        match self {
            Self::Disk => path.is_file().then(|| crate::disk::read_head(path).ok())?,
            _ => self.read_if_present(path),
        }
    }

    /// How to show a file that no walk has come upon.
    pub fn name_of(&self, path: &Path) -> String {
        match self {
            Self::Disk | Self::Memory(_) => path.to_string_lossy().into_owned(),
            Self::Revision(revision) => format!("{}:{}", revision.name, path.display()),
            Self::Archive(archive) => {
                format!("{}/{}", archive.store.name_of(&archive.path), path.display())
            }
        }
    }

    /// Where a file of a revision would lie on disk, which is what the config speaks of.
    pub fn in_work_tree(&self, path: &Path) -> PathBuf {
        match self {
            Self::Revision(revision) => revision.top.join(path),
            _ => path.to_owned(),
        }
    }

    /// The files directly in a folder, sorted.
    pub fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let mut names: Vec<_> = match self {
            Self::Disk => {
                let entries = openable(folder).read_dir().into_iter().flatten().flatten();
                let files =
                    entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
                files.map(|entry| entry.file_name()).collect()
            }
            Self::Memory(_) => Vec::new(),
            Self::Revision(revision) => revision.names_in(folder),
            Self::Archive(archive) => archive.names_in(folder),
        };
        names.sort();
        names.into_iter().map(|name| folder.join(name)).collect()
    }
}
