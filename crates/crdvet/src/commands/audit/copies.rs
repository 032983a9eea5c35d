//! Compares the copies of each CRD with its original.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_deploy::helm::Rendition;
use crdvet_document::{Node, Tree};
use crdvet_project::parallel::InParallel;
use crdvet_project::{Check, CrdHolder, group_by_key};
use crdvet_rules::{self as rules, CrdCopies, CrdSummary, Excerpt, FileId};
use crdvet_schema::{Crd, DocumentKind, Manifest};
use foldhash::HashMap;

use super::{Audit, Audited};
use crate::workspace::kustomized::Printed;
use crate::workspace::{Scanned, confined};

/// One CRD in one file.
#[derive(Clone, Copy)]
pub(super) struct CrdInFile<'a> {
    pub file: &'a Scanned<Audited>,
    pub crd: &'a CrdSummary,
}

/// By the CRD's name.
pub(super) type CurrentCrds<'a> = BTreeMap<&'a str, Vec<CrdInFile<'a>>>;

impl<'a> Audit<'a> {
    /// The CRDs that are no part of a test or a published release.
    pub(super) fn current_crds(&self) -> CurrentCrds<'a> {
        let with_crds = self.scan.files.iter().filter(|file| !file.value.summary.crds.is_empty());
        let (current, others): (Vec<_>, Vec<_>) =
            with_crds.partition(|file| self.repository.would_admit(file.id, Check::Copy));
        let crds_in = |file: &'a Scanned<Audited>| {
            let crds = file.value.summary.crds.iter().filter(|crd| !crd.kind.is_empty());
            crds.map(move |crd| (&*crd.name, CrdInFile { file, crd }))
        };
        let current = group_by_key(current.into_iter().flat_map(crds_in));
        // One that is passed over counts as a guess only if there was something to compare it with.
        for (name, other) in others.into_iter().flat_map(crds_in) {
            let is_alike =
                |holder: &CrdInFile<'_>| holder.file.content.key == other.file.content.key;
            if current.get(name).is_some_and(|holders| !holders.iter().any(is_alike)) {
                self.repository.admits(other.file.id, Check::Copy);
            }
        }
        current
    }

    pub(super) fn check_copies(&mut self, crds: &CurrentCrds<'a>) {
        // By the file of the copy, which may hold many CRDs and is read once.
        let mut pending = Vec::new();
        for (&name, holders) in crds.iter().filter(|(_, holders)| holders.len() > 1) {
            let contents: HashMap<_, _> =
                holders.iter().map(|holder| (holder.file.id, holder.file.content.key)).collect();
            let mut holders: Vec<_> = holders
                .iter()
                .map(|holder| CrdHolder { file: holder.file.id, variant: &holder.crd.variant })
                .collect();
            holders.dedup_by_key(|holder| holder.file);
            let differ = |left, right| contents[&left] != contents[&right];
            for lineage in self.repository.lineages(name, &holders, differ) {
                let differs = |copy: &&FileId| {
                    lineage.originals.iter().all(|original| differ(*original, **copy))
                };
                pending.extend(
                    lineage
                        .copies
                        .iter()
                        .filter(differs)
                        .map(|copy| (*copy, (name, lineage.originals.clone()))),
                );
            }
        }
        let check = |(copy, crds): (FileId, Vec<(&str, Vec<FileId>)>)| {
            let compare = || {
                let Ok(tree) = self.workspace.tree(copy) else { return Vec::new() };
                let template = self.workspace.rendition(copy);
                let compare = |(name, originals): &(&str, Vec<_>)| {
                    self.compare((&tree, template.as_deref()), name, originals)
                };
                crds.iter().map_in_parallel(compare).flatten().flatten().collect()
            };
            (copy, confined(compare).unwrap_or_else(|failure| vec![Arc::unwrap_or_clone(failure)]))
        };
        for (file, findings) in group_by_key(pending).map_in_parallel(check) {
            self.checked.add(file, findings);
        }
    }

    /// It is enough that a copy is like one of the originals, be that with the patches of a build or without.
    fn compare(
        &self,
        (tree, template): (&Tree, Option<&Rendition>),
        name: &str,
        originals: &[FileId],
    ) -> Option<Vec<rules::Finding>> {
        let copy = crd_named(tree, name)?;
        let mut differences = Vec::new();
        for &original_file in originals {
            let original_template = self.workspace.rendition(original_file);
            let differences_from = |tree: &Tree| {
                let copies = CrdCopies {
                    copy: &copy,
                    original: &crd_named(tree, name)?,
                    original_file,
                    templates: [template, original_template.as_deref()],
                    only_version: None,
                };
                Some(self.settings.engine.check_copies(copies)).filter(|found| !found.is_empty())
            };
            let tree = self.workspace.tree(original_file).ok()?;
            differences.push(differences_from(&tree)?);
            let builds = self.repository.shipped_builds_of(original_file);
            let editions = builds.editions(document_of_crd(&tree, name)?);
            for edition in editions.iter().filter(|edition| !edition.changes_only(&["metadata"])) {
                let mut found =
                    differences_from(&Printed::whole(original_file, edition.object).tree)?;
                // No file has the lines of the patched CRD.
                let start = Excerpt::of(document_of_crd(&tree, name)?);
                found
                    .iter_mut()
                    .flat_map(|finding| &mut finding.related)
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
