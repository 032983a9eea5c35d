//! How CRDs reach a cluster: through a Flux Kustomization, in a bundle, or by a server-side apply.

use std::cell::LazyCell;
use std::sync::Arc;

use crdvet_deploy::kustomize::Kustomization;
use crdvet_document::Tree;
use crdvet_project::Check;
use crdvet_rules::{FileId, Level, Substitution};
use crdvet_schema::Manifest;
use foldhash::HashSet;
use memchr::memmem;

use super::Audit;

impl Audit<'_> {
    pub(super) fn check_syncs(&mut self) {
        let with_crds = self.summaries().filter(|(_, summary)| !summary.crds.is_empty());
        let with_crds: Vec<_> = with_crds.map(|(file, _)| file.id).collect();
        let (mut synced, mut reported) = (HashSet::default(), HashSet::default());
        for (file, tree) in self.flux_files().into_iter().filter(|_| !with_crds.is_empty()) {
            for spec in tree.documents().map(Manifest::new).filter_map(Kustomization::of_flux) {
                let build = self.repository.flux_build(file, spec, &with_crds);
                if !build.resources.is_empty()
                    && Substitution::is_done_by(spec)
                    && !self.may_opt_out(spec, &build.edits)
                {
                    let applied = with_crds.iter().filter(|crds| build.resources.contains(crds));
                    for &crds in applied {
                        if !reported.contains(&crds) && self.check_substitution((file, spec), crds)
                        {
                            reported.insert(crds);
                        }
                    }
                }
                synced.extend(build.resources);
            }
        }
        self.excuse_large_crds(&synced);
    }

    fn flux_files(&self) -> Vec<(FileId, Arc<Tree>)> {
        let files = self.summaries().filter(|(file, summary)| {
            summary.object_groups.iter().any(|group| group == "kustomize.toolkit.fluxcd.io")
                && self.repository.would_admit(file.id, Check::Installation)
        });
        files.filter_map(|(file, _)| Some((file.id, self.workspace.tree(file.id).ok()?))).collect()
    }

    /// Whether a patch or a kustomization may exempt the CRDs from substitution.
    fn may_opt_out(&self, spec: Kustomization<'_>, edits: &[FileId]) -> bool {
        let mentions = |text: &[u8]| memmem::find(text, Substitution::OPT_OUT.as_bytes()).is_some();
        let patches = spec.0.get("patches").map(|patches| &spec.0.tree().text()[patches.span()]);
        patches.is_some_and(|patches| mentions(patches.as_bytes()))
            || edits
                .iter()
                .any(|file| self.workspace.bytes(*file).is_ok_and(|text| mentions(&text)))
    }

    /// Says whether there was a fault.
    fn check_substitution(
        &mut self,
        kustomization: (FileId, Kustomization<'_>),
        file: FileId,
    ) -> bool {
        let Ok(tree) = self.workspace.tree(file) else { return false };
        let substitution = Substitution { kustomization, file: (file, &tree) };
        let findings = self.settings.engine.check_substitution(&substitution, self.workspace);
        let has_fault = !findings.is_empty();
        self.checked.add_each(findings);
        has_fault
    }

    /// Neither Flux nor OLM keeps a copy of a CRD in an annotation, and a server-side apply does not either.
    fn excuse_large_crds(&mut self, synced: &HashSet<FileId>) {
        let (workspace, repository) = (self.workspace, self.repository);
        let with_csv = self.summaries().filter(|(_, summary)| !summary.csvs.is_empty());
        let bundles: HashSet<_> =
            with_csv.map(|(file, _)| workspace.file(file.id).folder()).collect();
        let applies_on_the_server = LazyCell::new(|| repository.applies_on_the_server());
        for found in &mut self.checked.findings {
            if found.facts.rule.is_about_client_side_apply()
                && (synced.contains(&found.file)
                    || bundles.contains(&workspace.file(found.file).folder())
                    || *applies_on_the_server)
            {
                Arc::make_mut(&mut found.facts).level = Level::Note;
            }
        }
    }
}
