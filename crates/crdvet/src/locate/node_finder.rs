//! From a finding's place back to its node.

use crdvet_document::{Node, NodeId, Position, Tree};
use foldhash::HashMap;

/// Finds the nodes of one tree by their places. It lists the children of a node once, however many findings are below it.
pub(crate) struct NodeFinder<'t> {
    tree: &'t Tree,
    /// By the parent, or `None` for the documents. Each has the furthest start so far, which keeps the list
    /// sorted where an alias stands for an earlier node.
    children: HashMap<Option<NodeId>, Vec<(usize, Node<'t>)>>,
}

impl<'t> NodeFinder<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { tree, children: HashMap::default() }
    }

    /// The value that a finding points at, or at whose key it points.
    pub fn node_at(&mut self, place: Position) -> Option<Node<'t>> {
        let offset = self.tree.offset(place);
        let mut node = self.child_at(None, offset)?;
        while start(node) != offset
            && let Some(child) = self.child_at(Some(node), offset)
        {
            node = child;
        }
        Some(node)
    }

    /// The last child that starts at or before `offset`.
    fn child_at(&mut self, parent: Option<Node<'t>>, offset: usize) -> Option<Node<'t>> {
        let children = self.children.entry(parent.map(Node::id)).or_insert_with(|| {
            let nodes: Vec<_> = match parent {
                Some(parent) => {
                    parent.entries().map(|entry| entry.value).chain(parent.items()).collect()
                }
                None => self.tree.documents().collect(),
            };
            let with_start = nodes.into_iter().scan(0, |furthest, node| {
                *furthest = start(node).max(*furthest);
                Some((*furthest, node))
            });
            with_start.collect()
        });
        let before = children.partition_point(|&(furthest, _)| furthest <= offset);
        Some(children[..before].last()?.1)
    }
}

fn start(node: Node<'_>) -> usize {
    node.key().unwrap_or(node).span().start
}
