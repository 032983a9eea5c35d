//! Compares the copies of each CRD with its original.

use std::path::PathBuf;
use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_rules::{self as rules, CrdCopies, CrdSummary, Excerpt, FileId};
use crdvet_schema::{Crd, DocumentKind, Manifest};

use super::{Audit, Audited};
use crate::disk::repository_top;
use crate::ordering::{Arrange, by_key};
use crate::parallel::InParallel;
use crate::workspace::{Keeping, Scanned, confined};

/// A copy below a folder of such a name differs on purpose, from one that is not below the same.
const VARIANTS: &[&str] = &[
    "experimental",
    "standard",
    "stable",
    "minimal",
    "slim",
    "lite",
    "stripped",
    "legacy",
    "external",
    "third_party",
];

/// One CRD in one file.
#[derive(Clone, Copy)]
pub(super) struct CrdInFile<'a> {
    pub file: &'a Scanned<Audited>,
    pub crd: &'a CrdSummary,
    pub keeping: Keeping,
}

impl CrdInFile<'_> {
    /// From the original. A generator writes a file for each CRD.
    fn distance(&self) -> (Keeping, bool) {
        (self.keeping, self.file.content.documents > 1)
    }
}

impl<'a> Audit<'a> {
    /// The CRDs that are no part of a test or a release, by name, the nearest to an original first.
    pub(super) fn current_crds(&self) -> Vec<(&'a str, Vec<CrdInFile<'a>>)> {
        let mut holdings = Vec::new();
        for (file, summary) in
            self.summaries().filter(|(file, own)| !own.crds.is_empty() && self.is_current(file))
        {
            let keeping = self.workspace.keeping(file.id);
            for crd in summary.crds.iter().filter(|crd| !crd.kind.is_empty()) {
                holdings.push((&*crd.name, CrdInFile { file, crd, keeping }));
            }
        }
        holdings.arrange_by_key(|(_, holding)| holding.distance());
        by_key(holdings)
    }

    pub(super) fn check_copies(&mut self, crds: &[(&str, Vec<CrdInFile<'a>>)]) {
        // By the file of the copy, which may hold many CRDs and is read once.
        let mut pending = Vec::new();
        for (name, holdings) in crds.iter().filter(|(_, holdings)| holdings.len() > 1) {
            let is_original = |own: &&CrdInFile<'_>| {
                own.keeping.is_original() && own.distance() == holdings[0].distance()
            };
            let (originals, copies): (Vec<_>, Vec<_>) = holdings.iter().partition(is_original);
            for copy in copies.into_iter().filter(|_| !originals.is_empty()) {
                let own = originals
                    .iter()
                    .filter(|original| self.lineage(original) == self.lineage(&copy));
                if !own
                    .clone()
                    .any(|original| Arc::ptr_eq(&original.file.content, &copy.file.content))
                {
                    pending.push((copy.file.id, (*name, own.map(|own| own.file.id).collect())));
                }
            }
        }
        let check = |(copy, crds): (FileId, Vec<(&str, Vec<FileId>)>)| {
            let compare = || {
                let Ok(tree) = self.workspace.tree(copy) else { return Vec::new() };
                let compare =
                    |(name, originals): &(&str, Vec<_>)| self.compare(&tree, name, originals);
                crds.iter().map_in_parallel(compare).flatten().flatten().collect()
            };
            (copy, confined(compare).unwrap_or_else(|failure| vec![Arc::unwrap_or_clone(failure)]))
        };
        for (file, findings) in by_key(pending).map_in_parallel(check) {
            self.checked.add(file, findings);
        }
    }

    /// Only what is alike in these can be a copy of another.
    fn lineage(&self, own: &CrdInFile<'a>) -> (Option<PathBuf>, &'a str, Vec<&'static str>) {
        let file = self.workspace.file(self.workspace.stored(own.file.id));
        let repository = file.container_on_disk().and_then(repository_top);
        let is_in_path =
            |variant: &&str| self.workspace.walked_path(own.file).mentions(usize::MAX, &[variant]);
        // Where an annotation names the variant, the path need not.
        let variants = VARIANTS
            .iter()
            .copied()
            .filter(|variant| own.crd.variant.is_empty() && is_in_path(variant));
        (repository, &own.crd.variant, variants.collect())
    }

    /// It is enough that a copy is like one of the originals, be that with its patches or without.
    fn compare(
        &self,
        tree: &Tree,
        name: &str,
        originals: &[FileId],
    ) -> Option<Vec<rules::Finding>> {
        let copy = crd_named(tree, name)?;
        let mut differences = Vec::new();
        for &original_file in originals {
            let differences_from = |tree: &Tree| {
                let copies = CrdCopies {
                    copy: &copy,
                    original: &crd_named(tree, name)?,
                    original_file,
                    only_version: None,
                };
                Some(self.settings.engine.check_copies(copies)).filter(|found| !found.is_empty())
            };
            let tree = self.workspace.tree(original_file).ok()?;
            differences.push(differences_from(&tree)?);
            if let Some(patched) = self.patched(original_file, &tree, name) {
                let mut found = differences_from(&patched)?;
                // No file has the lines of the patched CRD.
                let start = Excerpt::of(document_of_crd(&tree, name)?);
                found
                    .iter_mut()
                    .flat_map(|own| &mut own.related)
                    .for_each(|related| related.place = start.clone());
                differences.push(found);
            }
        }
        differences.into_iter().min_by_key(|found| found[0].fields.len())
    }
}

pub(super) fn crd_named<'t>(tree: &'t Tree, name: &str) -> Option<Crd<'t>> {
    document_of_crd(tree, name).map(Crd::new)
}

pub(super) fn document_of_crd<'t>(tree: &'t Tree, name: &str) -> Option<Node<'t>> {
    let mut crds = tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Crd);
    crds.find(|node| Manifest::new(*node).name() == name)
}
