//! Keeps the trees of the last two releases, since the next one mostly ships the same files.

use std::rc::Rc;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::olm::CompiledVersions;
use foldhash::HashMap;

use super::Audited;
use crate::workspace::{Scanned, Workspace};

pub(super) struct Shelf<'w> {
    workspace: &'w Workspace,
    current: HashMap<ContentId, Rc<Shelved>>,
    previous: HashMap<ContentId, Rc<Shelved>>,
}

pub(super) struct Shelved {
    pub tree: Arc<Tree>,
    pub compiled: CompiledVersions,
}

/// The same for the files of equal content, for as long as their scan lasts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ContentId(usize);

impl ContentId {
    pub fn of(file: &Scanned<Audited>) -> Self {
        Self(Arc::as_ptr(&file.content).addr())
    }
}

impl<'w> Shelf<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, current: HashMap::default(), previous: HashMap::default() }
    }

    /// Goes on to another release, and takes those of its trees that are in memory.
    pub fn turn_to(&mut self, files: &[&Scanned<Audited>]) {
        self.previous = std::mem::take(&mut self.current);
        for file in files {
            let kept = || self.workspace.kept_tree(file.id).map(Shelved::new);
            let shelved = self.previous.get(&ContentId::of(file)).cloned().or_else(kept);
            self.current.extend(shelved.map(|own| (ContentId::of(file), own)));
        }
    }

    /// Reads the file again if need be.
    pub fn get(&mut self, file: &Scanned<Audited>) -> Option<Rc<Shelved>> {
        let id = ContentId::of(file);
        if let Some(known) = self.current.get(&id).or(self.previous.get(&id)) {
            return Some(known.clone());
        }
        let shelved = Shelved::new(self.workspace.tree(file.id).ok()?);
        self.current.insert(id, shelved.clone());
        Some(shelved)
    }
}

impl Shelved {
    fn new(tree: Arc<Tree>) -> Rc<Self> {
        Rc::new(Self { tree, compiled: CompiledVersions::default() })
    }
}
