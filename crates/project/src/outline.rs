//! The little of a file's content that is evidence of what it is for. It is kept for the whole run.

use crdvet_document::{Node, Tree};
use crdvet_generate::{Provenance, may_hold_api};
use crdvet_gosource::{AccessMarker, openapi};
use crdvet_schema::{DocumentKind, Manifest};

#[derive(Clone, Copy, Default)]
pub struct Outline {
    pub(crate) crds: u32,
    /// controller-gen has signed its first CRD.
    pub(crate) is_stamped: bool,
    /// It holds something beside CRDs, as an install file does.
    pub(crate) has_other_documents: bool,
    /// It holds an API's definition, a workload or a chart's metadata: what a project is there to ship.
    pub(crate) is_product: bool,
}

impl Outline {
    pub fn of(tree: &Tree) -> Self {
        let mut outline = Self::default();
        for document in tree.written_documents() {
            let kind = DocumentKind::of(document);
            if kind == DocumentKind::Crd {
                outline.is_stamped |= outline.crds == 0 && Provenance::stamp(document).is_some();
                outline.crds += 1;
            }
            outline.has_other_documents |= kind == DocumentKind::Manifest;
            outline.is_product |= match kind {
                DocumentKind::Crd | DocumentKind::OpenApi | DocumentKind::Chart => true,
                DocumentKind::Manifest => is_workload(document),
                _ => false,
            };
        }
        outline
    }
}

fn is_workload(document: Node<'_>) -> bool {
    let object = Manifest::new(document);
    object.group() == "apps" || object.kind() == "ClusterServiceVersion"
}

/// What is known of a Go file before it is parsed. Most need not be.
#[derive(Clone, Copy)]
pub struct GoOutline {
    /// It may declare a kind, or hold markers for CRDs.
    pub(crate) may_hold_api: bool,
    pub(crate) may_hold_access_markers: bool,
    /// openapi-gen wrote it.
    pub is_generated_openapi: bool,
    pub(crate) has_generate_directive: bool,
}

impl GoOutline {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self {
            may_hold_api: may_hold_api(bytes),
            may_hold_access_markers: AccessMarker::may_be_in(bytes),
            is_generated_openapi: openapi::declares_definitions(bytes),
            has_generate_directive: memchr::memmem::find(bytes, b"//go:generate ").is_some(),
        }
    }
}
