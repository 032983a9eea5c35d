//! The parsed files that were used last. A step that comes back to an older one reads it again.

use std::hash::Hash;
use std::sync::{Arc, Mutex};

use crdvet_deploy::helm::Rendition;
use crdvet_document::Tree;
use crdvet_rules::olm::CompiledVersions;
use crdvet_rules::{FileId, Role};
use lru::LruCache;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::locked;

/// In bytes of text. That holds the CRDs of nearly any repository, or a few releases of the largest operators.
const CAPACITY: usize = 16 << 20;

/// Files with one key parse to the same tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContentKey {
    Text {
        hash: u128,
        role: Role,
    },
    /// What generated Go means depends on the module around it.
    GeneratedGo(FileId),
}

impl ContentKey {
    /// What a template yields also depends on its chart's values and helpers.
    pub fn of(bytes: &[u8], role: Role, rendition: Option<&Rendition>) -> Self {
        let mut hash = xxh3_128(bytes);
        if let Some(rendition) = rendition {
            let mut hasher = Xxh3::new();
            (
                hash,
                rendition.judged_text(),
                &rendition.faults,
                Vec::from_iter(rendition.unread_crds()),
            )
                .hash(&mut hasher);
            hash = hasher.digest128();
        }
        Self::Text { hash, role }
    }
}

pub struct CachedFile {
    pub tree: Arc<Tree>,
    /// Successive bundles mostly ship the same CRDs, so what is compiled for one serves the next.
    pub compiled: CompiledVersions,
}

pub(crate) struct Cache(Mutex<Entries>);

struct Entries {
    by_key: LruCache<ContentKey, Arc<CachedFile>>,
    bytes: usize,
}

impl Default for Cache {
    fn default() -> Self {
        Self(Mutex::new(Entries { by_key: LruCache::unbounded(), bytes: 0 }))
    }
}

impl Cache {
    pub fn get(&self, key: ContentKey) -> Option<Arc<CachedFile>> {
        locked(&self.0).by_key.get(&key).cloned()
    }

    /// The newest entry stays, however large it is.
    pub fn insert(&self, key: ContentKey, tree: Arc<Tree>) -> Arc<CachedFile> {
        let file = Arc::new(CachedFile { tree, compiled: CompiledVersions::default() });
        // Declared before the guard, so that these are freed after the lock is released.
        let mut evicted = Vec::new();
        let mut entries = locked(&self.0);
        if let Some(known) = entries.by_key.get(&key) {
            return known.clone();
        }
        entries.bytes += weight(&file);
        while entries.bytes > CAPACITY
            && let Some((_, oldest)) = entries.by_key.pop_lru()
        {
            entries.bytes -= weight(&oldest);
            evicted.push(oldest);
        }
        entries.by_key.put(key, file.clone());
        file
    }
}

/// A tiny file takes more room than its text.
fn weight(file: &CachedFile) -> usize {
    file.tree.text().len() + 256
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_file_makes_room() {
        let cache = Cache::default();
        let key = |number| ContentKey::Text { hash: number, role: Role::Plain };
        let tree = Arc::new(Tree::of_go_text(vec![b' '; CAPACITY * 2 / 5]));
        cache.insert(key(1), tree.clone());
        cache.insert(key(2), tree.clone());
        cache.get(key(1));
        cache.insert(key(3), tree);
        assert_eq!([1, 2, 3].map(|number| cache.get(key(number)).is_some()), [true, false, true]);
    }
}
