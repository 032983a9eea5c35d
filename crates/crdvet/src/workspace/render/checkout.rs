//! Puts the files of a revision on disk, where Helm and kustomize can read them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crdvet_project::disk::openable;
use crdvet_project::store::{Store, StoreId, WalkedKind};
use crdvet_project::{File, locked};
use foldhash::HashMap;

use crate::error::{Error, Result};
use crate::interrupt;

/// They are removed with it.
#[derive(Default)]
pub(super) struct Checkouts(Mutex<HashMap<StoreId, (tempfile::TempDir, interrupt::Hold)>>);

impl Checkouts {
    /// Where a program finds a file, by a path that it cannot take for a flag or a URL.
    pub fn path_of(&self, file: &File) -> Result<PathBuf> {
        let cannot = |cause| Error::cannot("copy", &file.name, cause);
        if let Store::Disk = file.store {
            return Ok(openable(Path::new("")).join(&file.path));
        }
        let mut checkouts = locked(&self.0);
        if let Some((folder, _)) = checkouts.get(&file.store.id()) {
            return Ok(folder.path().join(&file.path));
        }
        let hold = interrupt::Hold::new()?;
        let folder = tempfile::Builder::new().prefix("crdvet-render-").tempdir().map_err(cannot)?;
        // All of it, since a kustomization or a link can lead anywhere in the repository.
        let paths: Vec<_> = match &file.store {
            Store::Revision(revision) => {
                let walked = revision.walk(Path::new("")).into_iter();
                walked
                    .filter(|entry| matches!(entry.kind, WalkedKind::File))
                    .map(|entry| entry.path)
                    .collect()
            }
            _ => Vec::new(),
        };
        for path in paths {
            interrupt::check()?;
            // A file that cannot be read is missed, and named, by the program that needs it.
            let Ok(content) = file.store.read(&path) else { continue };
            let copy = folder.path().join(path);
            fs::create_dir_all(copy.with_file_name(""))
                .and_then(|()| fs::write(copy, content))
                .map_err(cannot)?;
        }
        let path = folder.path().join(&file.path);
        checkouts.insert(file.store.id(), (folder, hold));
        Ok(path)
    }
}
