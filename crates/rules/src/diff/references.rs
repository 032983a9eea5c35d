//! The parts of an OpenAPI document that `$ref`s bring in from other files.

use crdvet_diff::compare_referenced;
use crdvet_document::Node;
use crdvet_schema::JsonSchema;

use super::DiffOptions;
use super::matching::{ComparedDocument, ComparedFile};
use super::wording::{Compared, Wording};
use crate::json_schema::{follow, is_url, split_reference};
use crate::{FileId, Finding};

/// Where a `$ref` leads.
pub struct Target {
    /// From the folder of the file that refers. It is empty for that file itself.
    pub path: String,
    pub pointer: String,
}

impl Target {
    /// Of each `$ref` at or below a node, but for those on the network.
    pub fn all_below(node: Node<'_>) -> Vec<Self> {
        let mut references = Vec::new();
        crate::openapi::references(node, &mut references);
        let targets = references.into_iter().filter_map(Node::as_str).map(split_reference);
        targets
            .filter(|(path, _)| !is_url(path))
            .map(|(path, pointer)| Self { path, pointer })
            .collect()
    }

    pub fn find_in<'t>(&self, document: Node<'t>) -> Option<Node<'t>> {
        follow(document, &self.pointer)
    }
}

/// Compares what one `$ref` leads to on the old side and on the new.
pub fn compare_targets(
    name: &str,
    sides: [(ComparedFile<'_>, Node<'_>); 2],
    options: DiffOptions,
) -> Vec<(FileId, Finding)> {
    let [old, new] = sides.map(|(file, node)| [ComparedDocument { file, node }]);
    let schemas = [old, new].map(|[document]| JsonSchema::new(document.node));
    let wording =
        Wording { old: &old, new: &new, options, compared: Compared::Models, is_all_alpha: false };
    let changes = compare_referenced(name, schemas[0].schema(), schemas[1].schema());
    changes.iter().flat_map(|change| wording.findings(change)).collect()
}
