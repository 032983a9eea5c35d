//! What a kustomization's patches add to a CRD counts: a conversion webhook, an annotation, a subresource.

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::{self as rules, CrdSummary, FileId, Role};
use crdvet_schema::Manifest;
use foldhash::{HashMap, HashSet};

use super::copies::document_of_crd;
use super::{Audit, Audited};
use crate::parallel::InParallel;
use crate::workspace::{Origin, Scanned, Store, confined};

impl Audit<'_> {
    /// Each file's own findings, less those that its CRDs no longer have once they are patched.
    pub(super) fn add_own_findings(&mut self) {
        let of_file = |file: &Scanned<Audited>| {
            let mut findings = file.value.findings.clone();
            // kube-rs writes empty lists into each CRD that a test hands to the library.
            let own = self.workspace.file(file.id);
            if matches!((&own.store, &own.origin), (Store::Memory(_), Origin::Stored)) {
                findings.retain(|finding| !finding.rule.is_about_committed_files());
            }
            if file.content.crds > 0 && !findings.is_empty() {
                let patched = confined(|| self.after_patches(file, &findings)).unwrap_or_default();
                let stands = |finding: &Arc<rules::Finding>| {
                    let left = finding
                        .subject
                        .as_crd()
                        .and_then(|crd| patched.get(crd.as_str()))
                        .filter(|_| !finding.rule.is_about_text());
                    left.is_none_or(|left| left.contains(&finding.fingerprint("")))
                };
                findings.retain(stands);
            }
            (file.id, findings)
        };
        for (file, findings) in self.scan.files.iter().map_in_parallel(of_file) {
            self.checked.add(file, findings);
        }
    }

    /// For each CRD that has findings and patches, the fingerprints of what is found with the patches.
    fn after_patches(
        &self,
        file: &Scanned<Audited>,
        findings: &[Arc<rules::Finding>],
    ) -> HashMap<String, HashSet<String>> {
        let has_patches = !self.scan.kustomizations.patches_for(self.workspace, file.id).is_empty();
        let Some(tree) = has_patches.then(|| self.workspace.tree(file.id).ok()).flatten() else {
            return HashMap::default();
        };
        let audit_patched = |crd: &CrdSummary| {
            let mut own =
                findings.iter().filter(|finding| finding.subject.is_crd(&crd.name)).peekable();
            own.peek()?;
            let (left, _) =
                self.settings.engine.audit(&self.patched(file.id, &tree, &crd.name)?, Role::Plain);
            // A patch with a placeholder in it may make a CRD that cannot be decoded, and that hides the rest.
            let is_judged =
                left.iter().all(|own| own.cause.is_none()) || own.all(|own| own.cause.is_none());
            is_judged
                .then(|| (crd.name.clone(), left.iter().map(|own| own.fingerprint("")).collect()))
        };
        file.value.summary.crds.iter().filter_map(audit_patched).collect()
    }

    /// One CRD of a file as its kustomizations leave it, unless none of them has a patch for it.
    pub(super) fn patched(&self, file: FileId, tree: &Tree, name: &str) -> Option<Tree> {
        let patches = self.scan.kustomizations.patches_for(self.workspace, file);
        let crd = (!patches.is_empty()).then(|| document_of_crd(tree, name)).flatten()?;
        let mut own = patches.iter().filter(|patch| patch.selects(Manifest::new(crd))).peekable();
        own.peek()?;
        let mut value = crd.to_value();
        own.for_each(|patch| patch.apply(&mut value));
        Some(Tree::read(value.to_string().into_bytes()))
    }
}
