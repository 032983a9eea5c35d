//! The texts that a build reads, and places in them.

use std::ops::Range;
use std::sync::Arc;

use crdvet_document::{Node, NodeId, Tree};

/// The caller's number for a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceId(pub usize);

/// How a build reads. Each path starts at the folder of the file `from`.
pub trait Files {
    /// `None` for a folder, a URL, and a file that is absent or cannot be read.
    fn yaml(&self, from: SourceId, path: &str) -> Option<Arc<Source>>;
    /// The kustomization of a folder.
    fn kustomization(&self, from: SourceId, folder: &str) -> Option<Arc<Source>>;
    fn bytes(&self, from: SourceId, path: &str) -> Option<Vec<u8>>;
}

/// A file, or YAML that is written inside one of its strings.
pub struct Source {
    pub(super) id: SourceId,
    pub(super) tree: Arc<Tree>,
    inside: Option<Site>,
}

impl Source {
    pub fn new(id: SourceId, tree: Arc<Tree>) -> Arc<Self> {
        Arc::new(Self { id, tree, inside: None })
    }

    pub(super) fn inline(string: &Site) -> Arc<Self> {
        let tree = Tree::read(string.node().as_str().unwrap_or_default().into());
        Arc::new(Self { id: string.file(), tree: Arc::new(tree), inside: Some(string.clone()) })
    }

    pub(super) fn documents(self: &Arc<Self>) -> impl Iterator<Item = Site> {
        self.tree.written_documents().filter(|node| !node.is_null()).map(|node| self.site(node))
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn site(self: &Arc<Self>, node: Node<'_>) -> Site {
        Site { source: self.clone(), node: node.id() }
    }
}

/// Where a value is written.
#[derive(Clone)]
pub struct Site {
    pub(super) source: Arc<Source>,
    node: NodeId,
}

impl Site {
    pub fn file(&self) -> SourceId {
        self.source.id
    }

    /// In an inline patch, it is of that patch's own tree.
    pub fn node(&self) -> Node<'_> {
        self.source.tree.node(self.node)
    }

    /// Turns a span of [`Self::node`]'s tree into one of the file, whose tree comes with it.
    pub fn in_file(&self, span: Range<usize>) -> (&Tree, Range<usize>) {
        let Some(string) = &self.source.inside else { return (&self.source.tree, span) };
        let start = string.node().offset_within(span.start);
        string.in_file(start..start + span.len())
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.node == other.node && Arc::ptr_eq(&self.source, &other.source)
    }
}
