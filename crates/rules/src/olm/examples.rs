//! The objects in `alm-examples`, and where each part of them is written in the ClusterServiceVersion.

use std::cell::OnceCell;
use std::ops::Range;

use crdvet_document::{Node, ScalarOffsets, Tree};
use crdvet_schema::Manifest;

use crate::Place;

pub(crate) struct Examples<'a> {
    annotation: Node<'a>,
    /// Of the annotation's text alone.
    pub(super) tree: Tree,
    offsets: OnceCell<ScalarOffsets<'a>>,
}

impl<'a> Examples<'a> {
    pub(super) fn read(annotation: Node<'a>) -> Self {
        let tree = Tree::read_json_list(annotation.as_str().unwrap_or_default());
        Self { annotation, tree, offsets: OnceCell::new() }
    }

    pub fn objects(&self) -> impl Iterator<Item = Manifest<'_>> {
        self.tree.documents().map(Manifest::new)
    }

    /// From a place in the annotation's text to the same in the file.
    pub fn in_file(&self, place: Place) -> Place {
        match place {
            Place::Span { start, end } => self.span_in_file(start..end),
            Place::File | Place::Position { .. } => Place::of(self.annotation),
        }
    }

    pub(super) fn span_in_file(&self, span: Range<usize>) -> Place {
        let offsets = self.offsets.get_or_init(|| ScalarOffsets::new(self.annotation));
        Place::span(offsets.in_file(span.start)..offsets.in_file(span.end))
    }
}
