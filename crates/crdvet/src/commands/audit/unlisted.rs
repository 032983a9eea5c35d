//! CRDs that lie among those of a kustomization, which does not list them.

use crdvet_project::{Check, Reading};
use crdvet_rules::install::UnlistedCrd;
use foldhash::HashSet;

use super::Audit;

impl Audit<'_> {
    pub(super) fn check_unlisted_crds(&mut self) {
        let (workspace, kustomizations) = (self.workspace, &self.repository.kustomizations);
        let with_crds = || self.summaries().filter(|(_, summary)| !summary.crds.is_empty());
        let (listed, others): (Vec<_>, Vec<_>) =
            with_crds().partition(|(file, _)| kustomizations.lists(workspace.file(file.id)));
        let installed: HashSet<_> =
            listed.iter().flat_map(|(_, summary)| &summary.crds).map(|crd| &crd.name).collect();
        let folders: HashSet<_> =
            listed.iter().map(|(file, _)| workspace.file(file.id).package()).collect();
        for (scanned, summary) in others {
            let file = workspace.file(scanned.id);
            // With --render, or where one file is named, the listed ones are not read.
            let is_among_crds =
                || folders.contains(&file.package()) || self.may_lie_among_listed_crds(scanned.id);
            if scanned.reading != Reading::Unlisted
                || file.origin.source().is_some()
                || !is_among_crds()
            {
                continue;
            }
            let Some((id, kustomization, path)) =
                kustomizations.lister_of_siblings(workspace, file)
            else {
                continue;
            };
            for crd in summary
                .crds
                .iter()
                .filter(|crd| !crd.kind.is_empty() && !installed.contains(&crd.name))
                .filter(|_| self.repository.admits(scanned.id, Check::Copy))
            {
                let unlisted = UnlistedCrd {
                    crd: (scanned.id, crd),
                    kustomization: (id, kustomization.0),
                    path: &path,
                };
                self.checked
                    .add_each(self.settings.engine.check_unlisted_crd(&unlisted, workspace));
                self.checked.consulted.push(id);
            }
        }
    }
}
