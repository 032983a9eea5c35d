//! Matches old documents with new ones by name, whatever files they are in.

use std::collections::BTreeMap;

use crdvet_document::{Node, Tree};
use crdvet_schema::{Crd, DocumentKind, Manifest};
use foldhash::{HashMap, HashSet};

use super::{Comparison, DiffOptions, json_schemas};
use crate::{FileId, Finding};

/// One file of one side.
#[derive(Clone, Copy)]
pub struct ComparedFile<'a> {
    pub id: FileId,
    /// The path from the top of its side. It pairs copies of one CRD, and OpenAPI documents.
    pub relative: &'a str,
    pub tree: &'a Tree,
    /// A part of it could not be read, so what it seems to lack is not known to be gone.
    pub is_damaged: bool,
    /// The server is known to take each CRD in it.
    pub is_admitted: bool,
    /// The names of the CRDs that OLM gives a conversion webhook.
    pub converted_crds: &'a [String],
}

impl<'a> ComparedFile<'a> {
    pub fn new(id: FileId, relative: &'a str, tree: &'a Tree) -> Self {
        let has_misspelt_header = tree.documents().any(crate::input::has_misspelt_header);
        let is_damaged = has_misspelt_header || !tree.faults().is_empty();
        Self { id, relative, tree, is_damaged, is_admitted: false, converted_crds: &[] }
    }
}

/// Every change, with the file that its finding is in.
pub fn compare(
    old: &[ComparedFile<'_>],
    new: &[ComparedFile<'_>],
    options: DiffOptions,
) -> Vec<(FileId, Finding)> {
    comparisons(old, new).iter().flat_map(|comparison| comparison.run(options)).collect()
}

/// The work of [`compare`] in parts that can run side by side.
pub fn comparisons<'a>(old: &[ComparedFile<'a>], new: &[ComparedFile<'a>]) -> Vec<Comparison<'a>> {
    let damaged: HashSet<_> =
        new.iter().filter(|file| file.is_damaged).map(|file| file.relative).collect();
    let (old, new) = (schemas(old), schemas(new));
    let mut by_name = BTreeMap::<_, [Vec<_>; 2]>::new();
    let (mut apis, mut stand_alone) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for (side, documents) in [old, new].into_iter().enumerate() {
        for document in documents {
            match DocumentKind::of(document.node) {
                DocumentKind::Crd => {
                    by_name.entry(Manifest::new(document.node).name()).or_default()[side]
                        .push(document)
                }
                DocumentKind::JsonSchema => stand_alone[side].push(document),
                _ => apis[side].push(document),
            }
        }
    }
    let mut comparisons: Vec<_> =
        by_name.into_values().flat_map(|[old, new]| pair_copies(old, new)).collect();
    let one_each = |[old, new]: [Option<_>; 2]| Comparison {
        old: Vec::from_iter(old),
        new: Vec::from_iter(new),
    };
    comparisons.extend(json_schemas::pair(stand_alone).into_iter().map(one_each));
    let [old, new] = apis;
    if !(old.is_empty() && new.is_empty()) {
        comparisons.push(Comparison { old, new });
    }
    // What a damaged file seems to lack is not known to be gone.
    comparisons.retain(|Comparison { old, new }| {
        !new.is_empty() || !old.iter().any(|document| damaged.contains(document.file.relative))
    });
    comparisons
}

/// Whether `diff` compares a document. A kustomize patch looks like a CRD, but names no group.
pub fn is_schema(document: Node<'_>) -> bool {
    match DocumentKind::of(document) {
        DocumentKind::Crd => {
            document.at(&["spec", "group"]).or(document.at(&["spec", "names", "kind"])).is_some()
        }
        kind => matches!(kind, DocumentKind::OpenApi | DocumentKind::JsonSchema),
    }
}

#[derive(Clone, Copy)]
pub(super) struct ComparedDocument<'a> {
    pub file: ComparedFile<'a>,
    pub node: Node<'a>,
}

impl<'a> ComparedDocument<'a> {
    pub fn is_converted(self) -> bool {
        self.file.converted_crds.iter().any(|name| name == Manifest::new(self.node).name())
    }

    pub fn crd(self) -> Crd<'a> {
        Crd::new(self.node).with_installed_conversion(self.is_converted())
    }
}

fn schemas<'a>(files: &[ComparedFile<'a>]) -> Vec<ComparedDocument<'a>> {
    let mut schemas = Vec::new();
    for &file in files {
        for node in file.tree.documents().filter(|node| is_schema(*node)) {
            schemas.push(ComparedDocument { file, node });
        }
    }
    schemas
}

/// A repository often holds one CRD several times: generated, in a chart, in a bundle. A copy is
/// compared with the one at the same path, or else with an equal one, or else with any.
fn pair_copies<'a>(
    old: Vec<ComparedDocument<'a>>,
    new: Vec<ComparedDocument<'a>>,
) -> Vec<Comparison<'a>> {
    const MOST_TRIED: usize = 16;
    if old.is_empty() || new.is_empty() {
        let first = |documents: Vec<ComparedDocument<'a>>| documents.into_iter().take(1).collect();
        return vec![Comparison { old: first(old), new: first(new) }];
    }
    let mut by_path = HashMap::<_, Vec<_>>::default();
    for &document in old.iter().rev() {
        by_path.entry(document.file.relative).or_default().push(document);
    }
    let at_same_path: Vec<_> =
        new.iter().map(|new| by_path.get_mut(new.file.relative)?.pop()).collect();
    let is_left = |old: &&ComparedDocument<'a>| {
        by_path.get(old.file.relative).is_some_and(|left| !left.is_empty())
    };
    let fallback = *old.iter().find(is_left).unwrap_or(&old[0]);
    let pair = |(new, same_path): (ComparedDocument<'a>, Option<ComparedDocument<'a>>)| {
        let equal =
            || old.iter().take(MOST_TRIED).find(|old| old.node.same_value(new.node)).copied();
        let partner = if old.len() == 1 { None } else { same_path.or_else(equal) };
        Comparison { old: vec![partner.unwrap_or(fallback)], new: vec![new] }
    };
    new.into_iter().zip(at_same_path).map(pair).collect()
}
