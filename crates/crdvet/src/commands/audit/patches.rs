//! A CRD is judged as each build leaves it. A patch may add a conversion webhook or an annotation, or break it.

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_project::parallel::InParallel;
use crdvet_project::{Origin, Store};
use crdvet_rules::{FileId, Finding, Role};
use crdvet_schema::{DocumentKind, Manifest};

use super::{Audit, Audited};
use crate::workspace::kustomized::Reconciled;
use crate::workspace::{Scanned, confined};

impl Audit<'_> {
    /// The findings of each file by itself, less those that every build cures, and with those that a build causes.
    pub(super) fn add_file_findings(&mut self) {
        let of_file = |file: &Scanned<Audited>| {
            let mut findings = file.value.findings.clone();
            // kube-rs writes empty lists into each CRD that a test hands to the library.
            let source = self.workspace.file(file.id);
            if matches!((&source.store, &source.origin), (Store::Memory(_), Origin::Stored)) {
                findings.retain(|finding| !finding.rule.is_about_committed_files());
            }
            let mut added = Vec::new();
            if file.content.crds > 0 {
                match confined(|| self.judge_built_crds(file.id, &mut findings)) {
                    Ok(found) => added = found,
                    Err(failure) => findings.push(failure),
                }
            }
            (file.id, findings, added)
        };
        for (file, findings, added) in self.scan.files.iter().map_in_parallel(of_file) {
            self.checked.add(file, findings);
            self.checked.add_each(added);
        }
    }

    /// Takes the cured ones out of `findings`, and gives those that only builds have.
    fn judge_built_crds(
        &self,
        file: FileId,
        findings: &mut Vec<Arc<Finding>>,
    ) -> Vec<(FileId, Finding)> {
        let (builds, mut added) = (self.repository.shipped_builds_of(file), Vec::new());
        let Some(tree) = (!builds.is_empty()).then(|| self.workspace.tree(file).ok()).flatten()
        else {
            return added;
        };
        // How an empty list is written in a committed file says nothing of a build.
        let judge = |built: &Tree| {
            let (mut findings, _) = self.settings.engine.audit(built, Role::Plain);
            findings.retain(|finding| !finding.rule.is_about_committed_files());
            findings
        };
        for crd in
            tree.written_documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Crd)
        {
            let editions = builds.editions(crd);
            if editions.is_empty() {
                continue;
            }
            let is_curable = |finding: &Finding| {
                finding.subject.is_crd(Manifest::new(crd).name())
                    && !finding.rule.is_about_text()
                    && !finding.rule.is_about_committed_files()
            };
            let written =
                findings.iter().map(|finding| &**finding).filter(|finding| is_curable(finding));
            let mut reconciled = Reconciled::new(self.workspace, file, written);
            editions.iter().for_each(|edition| reconciled.add_crd(edition, judge));
            let mut left = reconciled.left().into_iter();
            added.extend(reconciled.added.into_iter().filter(|_| !builds.are_all_tests));
            findings.retain(|finding| !is_curable(finding) || left.next().unwrap_or(true));
        }
        added
    }
}
