//! CRDs that lie among those of a kustomization, which does not list them.

use crdvet_rules::install::UnlistedCrd;
use foldhash::HashSet;

use super::Audit;
use crate::workspace::Purpose;

impl Audit<'_> {
    pub(super) fn check_unlisted_crds(&mut self) {
        let (workspace, kustomizations) = (self.workspace, &self.scan.kustomizations);
        let with_crds = || self.summaries().filter(|(_, own)| !own.crds.is_empty());
        let (listed, others): (Vec<_>, Vec<_>) =
            with_crds().partition(|(file, _)| kustomizations.lists(workspace.file(file.id)));
        let installed: HashSet<_> =
            listed.iter().flat_map(|(_, own)| &own.crds).map(|crd| &crd.name).collect();
        let folders: HashSet<_> =
            listed.iter().map(|(file, _)| workspace.file(file.id).package()).collect();
        for (scanned, summary) in others {
            let file = workspace.file(scanned.id);
            // With --render, or where one file is named, the listed ones are not read.
            let is_among_crds =
                folders.contains(&file.package()) || workspace.keeping(scanned.id).is_original();
            if scanned.purpose != Purpose::Unlisted
                || file.origin.source().is_some()
                || !is_among_crds
                || !self.is_current(scanned)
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
