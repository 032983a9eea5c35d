//! What a kustomization's patches add to a CRD counts: a conversion webhook, an annotation, a subresource.

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_project::parallel::InParallel;
use crdvet_project::{Origin, Store};
use crdvet_rules::{self as rules, CrdSummary, FileId, LaterPatch, Role};
use crdvet_schema::Manifest;
use foldhash::{HashMap, HashSet};

use super::copies::document_of_crd;
use super::{Audit, Audited};
use crate::workspace::{Scanned, confined};

impl Audit<'_> {
    /// The findings of each file by itself, less those that the patches of every build cure.
    pub(super) fn add_file_findings(&mut self) {
        let of_file = |file: &Scanned<Audited>| {
            let mut findings = file.value.findings.clone();
            // kube-rs writes empty lists into each CRD that a test hands to the library.
            let source = self.workspace.file(file.id);
            if matches!((&source.store, &source.origin), (Store::Memory(_), Origin::Stored)) {
                findings.retain(|finding| !finding.rule.is_about_committed_files());
            }
            if file.content.crds > 0 && !findings.is_empty() {
                let patched = confined(|| self.after_patches(file, &findings)).unwrap_or_default();
                findings.retain(|finding| {
                    let left = finding.subject.as_crd().and_then(|crd| patched.get(crd.as_str()));
                    finding.rule.is_about_text()
                        || left.is_none_or(|left| left.contains(&finding.fingerprint("")))
                });
            }
            (file.id, findings)
        };
        for (file, findings) in self.scan.files.iter().map_in_parallel(of_file) {
            self.checked.add(file, findings);
        }
    }

    /// For each CRD that has findings and that every build patches, the fingerprints of what any build leaves.
    fn after_patches(
        &self,
        file: &Scanned<Audited>,
        findings: &[Arc<rules::Finding>],
    ) -> HashMap<String, HashSet<String>> {
        let has_patches =
            !self.repository.kustomizations.patches_for(self.workspace, file.id).is_empty();
        let Some(tree) = has_patches.then(|| self.workspace.tree(file.id).ok()).flatten() else {
            return HashMap::default();
        };
        let audit_patched = |crd: &CrdSummary| {
            let before: Vec<_> =
                findings.iter().filter(|finding| finding.subject.is_crd(&crd.name)).collect();
            before.first()?;
            let mut fingerprints = HashSet::default();
            for patched in self.patched(file.id, &tree, &crd.name) {
                let (left, _) = self.settings.engine.audit(&patched?, Role::Plain);
                // A patch with a placeholder in it may make a CRD that cannot be decoded, and that hides the rest.
                let is_judged = left.iter().all(|finding| finding.cause.is_none())
                    || before.iter().all(|finding| finding.cause.is_none());
                fingerprints.extend(
                    is_judged.then_some(left)?.iter().map(|finding| finding.fingerprint("")),
                );
            }
            Some((crd.name.clone(), fingerprints))
        };
        file.value.summary.crds.iter().filter_map(audit_patched).collect()
    }

    /// One CRD of a file as each build leaves it: `None` for a build with no patch for it. There is at least one.
    pub(super) fn patched(&self, file: FileId, tree: &Tree, name: &str) -> Vec<Option<Tree>> {
        let Some(crd) = document_of_crd(tree, name) else { return vec![None] };
        let mut builds = self.repository.patches_by_build(file);
        builds
            .iter_mut()
            .for_each(|patches| patches.retain(|patch| patch.selects(Manifest::new(crd))));
        // Overlays mostly share the patches of one base.
        let identity =
            |patches: &Vec<Arc<LaterPatch>>| Vec::from_iter(patches.iter().map(Arc::as_ptr));
        builds.sort_by_key(identity);
        builds.dedup_by_key(|patches| identity(patches));
        builds.resize_with(builds.len().max(1), Vec::new);
        let apply = |patches: Vec<Arc<LaterPatch>>| {
            patches.first()?;
            let mut value = crd.to_value();
            patches.iter().for_each(|patch| patch.apply(&mut value));
            Some(Tree::read(value.to_string().into_bytes()))
        };
        builds.into_iter().map(apply).collect()
    }
}
