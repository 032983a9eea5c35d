//! Whose a CRD is, and who installs it: another project, a test, a past release, Crossplane or the operator itself.

use std::sync::Arc;

use crdvet_project::Check;
use crdvet_rules::install::Surroundings;
use crdvet_rules::{FileId, Level};
use foldhash::HashSet;

use super::surroundings::Lookups;
use super::{Audit, Audited};
use crate::checked::Found;
use crate::workspace::Scanned;

impl Audit<'_> {
    /// Nobody here can mend another project's CRD, and nobody but a test meets a test's.
    pub(super) fn excuse_crds_of_others(&mut self) {
        let crds = self.summaries().flat_map(|(_, summary)| &summary.crds);
        let has_several_owners =
            crds.map(|crd| domain(&crd.group)).collect::<HashSet<_>>().len() > 1;
        let (repository, lookups) =
            (self.repository, Lookups::new(self.repository, &[], Vec::new()));
        let is_borrowed = |file: FileId, group: &str| {
            let code = has_several_owners.then(|| lookups.go(file)).flatten();
            code.is_some_and(|code| {
                !code.groups.is_empty()
                    && code.groups.iter().all(|declared| domain(declared) != domain(group))
            })
        };
        for found in
            self.checked.findings.iter_mut().filter(|found| found.facts.level == Level::Warning)
        {
            let Some(crd) = found.facts.subject.as_crd() else { continue };
            // How a CRD is applied is up to the project that ships it.
            let is_for_its_authors = !found.facts.rule.is_about_client_side_apply();
            if !repository.admits(found.file, Check::Advice)
                || (is_for_its_authors && is_borrowed(found.file, crd.group()))
            {
                Arc::make_mut(&mut found.facts).level = Level::Note;
            }
        }
    }

    /// A published release cannot be mended. Where the current CRD has the same warning, that one is enough.
    pub(super) fn excuse_published_copies(&mut self) {
        let is_on_a_crd = |found: &&mut Found| {
            found.facts.level == Level::Warning && found.facts.subject.as_crd().is_some()
        };
        let warnings = self.checked.findings.iter_mut().filter(is_on_a_crd);
        let (published, current): (Vec<_>, Vec<_>) =
            warnings.partition(|found| self.repository.release(found.file).is_some());
        let current: HashSet<_> = current.iter().map(|found| found.facts.fingerprint("")).collect();
        for found in published.into_iter().filter(|_| !current.is_empty()) {
            if current.contains(&found.facts.fingerprint("")) {
                Arc::make_mut(&mut found.facts).level = Level::Note;
            }
        }
    }

    /// False where what a kustomization lists beside the file is the operator itself, and no CRD. Then the operator, or
    /// its manual, installs them in another way.
    pub(super) fn may_lie_among_listed_crds(&self, id: FileId) -> bool {
        let is_listed_neighbour = |other: &Scanned<Audited>| {
            let file = self.workspace.file(other.id);
            file.package() == self.workspace.file(id).package()
                && other.value.summary.parts.has_workload()
                && self.repository.kustomizations.lists(file)
        };
        self.repository.is_in_crd_folder(id) && !self.scan.files.iter().any(is_listed_neighbour)
    }

    /// Crossplane's package manager gives each CRD of a provider the Service and the certificate of its
    /// conversion webhook (`APIEstablisher`).
    pub(super) fn drop_what_crossplane_cures(&mut self) {
        let workspace = self.workspace;
        let with_metadata = self.summaries().filter(|(_, summary)| {
            summary.object_groups.iter().any(|group| group == "meta.pkg.crossplane.io")
        });
        let packages: Vec<_> =
            with_metadata.map(|(file, _)| workspace.file(file.id).folder()).collect();
        self.checked.findings.retain(|found| {
            let is_in_a_package = || {
                packages
                    .iter()
                    .any(|package| workspace.file(found.file).folder().is_within(*package))
            };
            let field = found.facts.cause.as_ref().and(found.facts.field.as_deref());
            !(field.is_some_and(|field| field.starts_with("spec.conversion.webhookClientConfig"))
                && is_in_a_package())
        });
    }
}

/// The last two labels of an API group, which the groups of one project share.
fn domain(group: &str) -> &str {
    group.rmatch_indices('.').nth(1).map_or(group, |(dot, _)| &group[dot + 1..])
}
