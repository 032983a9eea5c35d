//! Content that stands in for what the disk has, from one workspace to the next.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

/// Holds streams, which can be read only once, and the repairs that `--fix` has not written yet.
#[derive(Default)]
pub(crate) struct Overlay(RwLock<HashMap<PathBuf, Arc<[u8]>>>);

impl Overlay {
    pub fn get(&self, path: &Path) -> Option<Arc<[u8]>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    pub fn set(&self, path: &Path, content: Arc<[u8]>) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), content);
    }
}
