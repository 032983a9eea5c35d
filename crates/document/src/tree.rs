//! One file, read.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use crate::encoding::{self, Decoded, Encoding};
use crate::fault::{Fault, limits};
use crate::node::{Node, NodeId};
use crate::position::{LineIndex, Position};
use crate::slot::NodeStore;
use crate::stream::{self, Reading, YamlReader};

/// A file's text, the documents that kubectl would find in it, and the faults in the rest.
pub struct Tree {
    pub(crate) text: String,
    pub(crate) store: NodeStore,
    pub(crate) attachment: Option<Box<dyn Any + Send + Sync>>,
    encoding: Encoding,
    lossless: bool,
    is_whole: bool,
    syntax: Syntax,
    pub(crate) faults: Vec<Fault>,
    lines: OnceLock<LineIndex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    Yaml,
    Json,
    Go,
}

impl Tree {
    /// Reads YAML or JSON. What cannot be read is in [`Tree::faults`].
    pub fn read(bytes: Vec<u8>) -> Self {
        Self::read_with(bytes, |text| stream::read(text, YamlReader::Fastest))
    }

    /// Go source as text alone, for its lines and columns.
    pub fn of_go_text(bytes: Vec<u8>) -> Self {
        Self::read_with(bytes, |_| Reading {
            store: NodeStore::default(),
            syntax: Syntax::Go,
            faults: Vec::new(),
        })
    }

    /// As [`Tree::read`] without the fast path for block style, to test one against the other.
    #[doc(hidden)]
    pub fn read_with_full_parser(bytes: Vec<u8>) -> Self {
        Self::read_with(bytes, |text| stream::read(text, YamlReader::Full))
    }

    pub(crate) fn read_with(mut bytes: Vec<u8>, reader: impl FnOnce(&str) -> Reading) -> Self {
        let too_large = bytes.len() > limits::FILE_BYTES;
        if too_large {
            bytes = Vec::new();
        }
        let Decoded { text, encoding, lossless } = encoding::decode(bytes);
        let Reading { store, syntax, mut faults } = reader(&text);
        if too_large {
            faults = vec![Fault::limit(0, "the file's size", limits::FILE_BYTES >> 20, "MiB")];
        }
        Self {
            text,
            store,
            attachment: None,
            encoding,
            lossless,
            is_whole: true,
            syntax,
            faults,
            lines: OnceLock::new(),
        }
    }

    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// The file without its byte order mark. All offsets count bytes of this text.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Whether the text encodes back to the file's very bytes: none was replaced by U+FFFD.
    pub fn is_lossless(&self) -> bool {
        self.lossless
    }

    pub fn syntax(&self) -> Syntax {
        self.syntax
    }

    /// The documents that are not empty, with each Kubernetes list replaced by its items. Any that
    /// are derived come last.
    pub fn documents(&self) -> impl Iterator<Item = Node<'_>> {
        self.store.documents.iter().map(|&id| Node::new(self, id))
    }

    /// The document at a position in [`Tree::documents`].
    pub fn document(&self, index: usize) -> Option<Node<'_>> {
        self.store.documents.get(index).map(|&id| Node::new(self, id))
    }

    /// Drops the unwanted documents. The others keep their line numbers.
    pub fn retain_documents(&mut self, is_wanted: impl Fn(Node<'_>) -> bool) {
        let unwanted = self.documents().filter(|document| !is_wanted(*document));
        // The nodes of a document follow each other.
        let mut dropped: Vec<_> = unwanted.map(|root| root.id().0..root.slot().next).collect();
        dropped.sort_unstable_by_key(|nodes| nodes.start);
        let is_kept = |id: &u32| {
            let candidate = dropped.get(dropped.partition_point(|nodes| nodes.end <= *id));
            !candidate.is_some_and(|nodes| nodes.contains(id))
        };
        self.is_whole &= dropped.is_empty();
        self.store.documents.retain(is_kept);
        self.store.ambiguous.retain(is_kept);
        self.store.duplicates.retain(|(_, later)| is_kept(later));
    }

    /// Whether [`Tree::retain_documents`] has dropped none.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// `None` if no document has this id, which can happen once the file has changed.
    pub fn document_with_id(&self, id: NodeId) -> Option<Node<'_>> {
        let documents = &self.store.documents;
        // Ids rise, except in a list of which only some items were copied to get their kind.
        let is_document = documents.binary_search(&id.0).is_ok() || documents.contains(&id.0);
        is_document.then(|| self.node(id))
    }

    /// The node that gave this id, which must be one of this tree's.
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node::new(self, id.0)
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(self.text.as_bytes(), offset)
    }

    /// The inverse of [`Tree::position`]. A position past the end of its line gives that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line_span(self.lines().start_of(self.text.as_bytes(), position.line));
        let mut characters = self.text[line.clone()].char_indices();
        let before = characters.nth(position.column.saturating_sub(1) as usize);
        before.map_or(line.end, |(offset, _)| line.start + offset)
    }

    /// The last written document that starts at or before an offset.
    pub fn document_at(&self, offset: usize) -> Option<Node<'_>> {
        let documents = &self.store.documents;
        let has_started = |node: Node<'_>| !node.is_derived() && node.span().start <= offset;
        let after = documents.partition_point(|&id| has_started(Node::new(self, id)));
        self.document(after.checked_sub(1)?)
    }

    /// The line that holds an offset, without its line end.
    pub fn line_span(&self, offset: usize) -> Range<usize> {
        self.lines().line_span(self.text.as_bytes(), offset)
    }

    pub fn has_aliases(&self) -> bool {
        self.store.has_aliases
    }

    /// Pairs of an earlier key and the later one that silently replaces it.
    pub fn duplicate_keys(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        let pairs = self.store.duplicates.iter();
        pairs.map(|&(earlier, later)| (Node::new(self, earlier), Node::new(self, later)))
    }

    /// Untagged plain YAML scalars, keys too, whose meaning may not be what they look like: those
    /// that are no string (but for nothing, `true` and `false`), those that start like a number,
    /// and `=` or `<<` as a value.
    pub fn ambiguous_scalars(&self) -> impl Iterator<Item = Node<'_>> {
        self.store.ambiguous.iter().map(|&id| Node::new(self, id))
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.text.as_bytes()))
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tree = f.debug_struct("Tree");
        tree.field("syntax", &self.syntax).field("faults", &self.faults).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first item is copied to get its kind, and so has a higher id than the second.
    const MIXED_LIST: &str = "kind: AList\nitems:\n- name: a\n- kind: B\n- kind: C\n";

    #[test]
    fn each_item_of_a_mixed_list_is_found_by_its_id() {
        let tree = Tree::read(MIXED_LIST.into());
        assert_eq!(tree.documents().count(), 3);
        for document in tree.documents() {
            assert!(tree.document_with_id(document.id()).is_some());
        }
    }

    #[test]
    fn any_items_of_a_mixed_list_can_be_dropped() {
        let mut tree = Tree::read(MIXED_LIST.into());
        tree.retain_documents(|_| false);
        assert_eq!(tree.documents().count(), 0);
    }
}
