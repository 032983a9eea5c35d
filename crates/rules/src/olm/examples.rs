//! The objects in `alm-examples`, and where each part of them is written in the ClusterServiceVersion.

use std::cell::OnceCell;
use std::ops::Range;

use crdvet_document::{Node, Position, ScalarOffsets, Tree};
use crdvet_schema::Manifest;

use crate::Excerpt;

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
    pub fn in_file(&self, place: &Excerpt) -> Excerpt {
        let start = self.tree.offset(Position { line: place.line, column: place.column });
        self.span_in_file(start..start + place.marked.len())
    }

    pub(super) fn span_in_file(&self, span: Range<usize>) -> Excerpt {
        let offsets = self.offsets.get_or_init(|| ScalarOffsets::new(self.annotation));
        Excerpt::at(self.annotation.tree(), offsets.in_file(span.start)..offsets.in_file(span.end))
    }
}
