//! Content that stands in for what the disk has, from one run of a command to the next.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use foldhash::HashMap;

use crate::locked;

/// A copy of a stream of objects.
#[derive(Clone)]
pub enum Spooled {
    Small(Arc<[u8]>),
    Large(Arc<std::fs::File>),
}

/// Holds streams, which can be read only once, and the repairs that `--fix` has not written yet.
#[derive(Default)]
pub struct Overlay {
    contents: RwLock<HashMap<PathBuf, Arc<[u8]>>>,
    dumps: Mutex<HashMap<PathBuf, Spooled>>,
}

impl Overlay {
    pub fn get(&self, path: &Path) -> Option<Arc<[u8]>> {
        self.contents.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    /// A dump that came through a stream. `copy` is called only the first time.
    pub fn spooled(
        &self,
        path: &Path,
        copy: impl FnOnce() -> io::Result<Spooled>,
    ) -> io::Result<Spooled> {
        let mut dumps = locked(&self.dumps);
        let known = dumps.get(path).cloned().or_else(|| self.get(path).map(Spooled::Small));
        let spooled = known.map_or_else(copy, Ok)?;
        dumps.insert(path.to_owned(), spooled.clone());
        Ok(spooled)
    }

    pub fn set(&self, path: &Path, content: Arc<[u8]>) {
        self.contents
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.to_owned(), content);
    }
}
