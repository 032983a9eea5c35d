//! Lenient reads of what a document has at a path of keys.

use crdvet_document::Node;

/// The value at a path. A null counts as absent, as it does for the server.
pub(crate) fn written<'t>(node: Node<'t>, path: &[&str]) -> Option<Node<'t>> {
    node.at(path).filter(|value| !value.is_null())
}

/// The string at a path. What is missing, or no string, reads as empty.
pub(crate) fn text<'t>(node: Node<'t>, path: &[&str]) -> &'t str {
    node.at(path).and_then(Node::as_str).unwrap_or_default()
}

/// The items of the list at a path. What is missing, or no list, has none.
pub fn items<'t>(node: Node<'t>, path: &[&str]) -> impl Iterator<Item = Node<'t>> + use<'t> {
    node.at(path).into_iter().flat_map(Node::items)
}
