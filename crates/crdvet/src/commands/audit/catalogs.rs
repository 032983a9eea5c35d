//! Finds OLM's file-based catalogs, and the CRDs that several operators own.

use crdvet_deploy::olm::{CatalogFile, CatalogPackage, PackageBlobs, Refusal};
use crdvet_project::group_by_key;
use crdvet_project::parallel::InParallel;
use crdvet_rules::FileId;
use crdvet_rules::olm::{CatalogFact, CrdOwner, SharedCrd};
use foldhash::HashSet;

use super::copies::crd_named;
use super::{Audit, Audited};
use crate::workspace::{Scanned, confined};

/// Each is compared with each, and real catalogs have a handful.
const MOST_SCHEMAS_OF_A_CRD: usize = 16;

type ScannedCatalog<'a> = (&'a Scanned<Audited>, &'a CatalogFile);

impl<'a> Audit<'a> {
    pub(super) fn check_catalogs(&mut self) {
        let files: Vec<ScannedCatalog<'a>> = self
            .summaries()
            .filter_map(|(file, summary)| Some((file, &**summary.catalog.as_ref()?)))
            .collect();
        let packages = files.iter().flat_map(|&(file, catalog)| {
            catalog.packages.iter().map(move |package| ((file, catalog), package))
        });
        let check = |(anchor, package): (ScannedCatalog<'a>, &'a CatalogPackage)| {
            let refusals = self.blobs_of(anchor, package, &files).map(|blobs| blobs.refusals());
            let check = |refusal| {
                self.settings.engine.check_catalog(CatalogFact::Refused(refusal), self.workspace)
            };
            Vec::from_iter(refusals.iter().flatten().flat_map(check))
        };
        let findings: Vec<_> = Vec::from_iter(packages).map_in_parallel(check).flatten().collect();
        self.checked.add_each(findings);
        for &(file, catalog) in &files {
            for refusal in self.stray_channels((file, catalog), &files) {
                let findings = self
                    .settings
                    .engine
                    .check_catalog(CatalogFact::Refused(&refusal), self.workspace);
                self.checked.add_each(findings);
            }
        }
    }

    /// Those whose package is defined neither beside them nor above. With no package at all around it, a file is a fragment.
    fn stray_channels(
        &self,
        (file, catalog): ScannedCatalog<'a>,
        all: &[ScannedCatalog<'a>],
    ) -> Vec<Refusal<'a, FileId>> {
        let folder = self.workspace.file(file.id).folder();
        let around = all
            .iter()
            .filter(|(other, _)| folder.is_within(self.workspace.file(other.id).folder()));
        let is_whole = around.clone().all(|(other, _)| other.content.faults.is_empty());
        let defined: HashSet<_> = around
            .flat_map(|(_, other)| &other.packages)
            .map(|package| &package.name.text)
            .collect();
        let strays = catalog.channels.iter().filter(|channel| {
            is_whole && !defined.is_empty() && !defined.contains(&channel.package)
        });
        strays.map(|channel| Refusal::of_stray(file.id, channel)).collect()
    }

    /// A repository has a catalog for each release of OpenShift, so a package's blobs are only those in the file of
    /// its `olm.package`, and in files below that folder which do not define it again. `None` if its channels are
    /// not among the inputs.
    fn blobs_of(
        &self,
        (anchor, catalog): ScannedCatalog<'a>,
        package: &'a CatalogPackage,
        all: &[ScannedCatalog<'a>],
    ) -> Option<PackageBlobs<'a, FileId>> {
        let (name, folder) = (&package.name.text, self.workspace.file(anchor.id).folder());
        let adds_to_it = |(file, other): &&ScannedCatalog<'a>| {
            !catalog.is_template
                && other.packages.iter().all(|package| package.name.text != *name)
                && self.workspace.file(file.id).folder().is_within(folder)
        };
        let files: Vec<_> =
            [(anchor, catalog)].into_iter().chain(all.iter().filter(adds_to_it).copied()).collect();
        let (mut channels, mut bundles) = (Vec::new(), Vec::new());
        for &(file, catalog) in &files {
            channels.extend(
                catalog.channels.iter().filter(|it| it.package == *name).map(|it| (file.id, it)),
            );
            bundles.extend(
                catalog.bundles.iter().filter(|it| it.package == *name).map(|it| (file.id, it)),
            );
        }
        let is_damaged = files.iter().any(|(file, _)| !file.content.faults.is_empty());
        let has_bundles =
            !files.iter().any(|(_, catalog)| catalog.is_template) && !bundles.is_empty();
        (!is_damaged && (!channels.is_empty() || !anchor.is_named)).then(|| PackageBlobs {
            package: (anchor.id, package),
            channels,
            bundles: has_bundles.then_some(bundles),
        })
    }

    pub(super) fn check_shared_crds(&mut self) {
        let is_current = |file: &&Scanned<Audited>| {
            file.content.crds > 0
                && self.workspace.file(file.id).is_in_manifests_folder()
                && !self.repository.is_superseded(file.id)
        };
        let holders = self.scan.files.iter().filter(is_current).flat_map(|file| {
            let accepted =
                file.value.summary.crds.iter().filter(|crd| !file.value.is_refused(&crd.name));
            accepted.map(move |crd| (&*crd.name, file))
        });
        let check = |(name, files): (&str, Vec<&Scanned<Audited>>)| {
            confined(|| self.check_owners(name, &files))
                .unwrap_or_else(|failure| vec![(files[0].id, (*failure).clone())])
        };
        let mut shared = group_by_key(holders);
        shared.retain(|_, files| files.iter().any(|file| file.content.key != files[0].content.key));
        let findings: Vec<_> = shared.map_in_parallel(check).flatten().collect();
        self.checked.add_each(findings);
    }

    fn check_owners(
        &self,
        name: &str,
        files: &[&Scanned<Audited>],
    ) -> Vec<(FileId, crdvet_rules::Finding)> {
        let (mut contents, mut operators) = (HashSet::default(), HashSet::default());
        let distinct = files.iter().filter(|file| contents.insert(file.content.key));
        let owned = distinct
            .filter_map(|file| Some((self.workspace.file(file.id).olm_package()?, file.id)));
        let owned = owned
            .filter(|(operator, _)| operators.insert(operator.clone()))
            .take(MOST_SCHEMAS_OF_A_CRD);
        let trees: Vec<_> = owned
            .filter_map(|(operator, file)| Some((operator, file, self.workspace.tree(file).ok()?)))
            .collect();
        let owners = trees.iter().filter_map(|(operator, file, tree)| {
            Some(CrdOwner { operator, file: *file, crd: crd_named(tree, name)? })
        });
        self.settings
            .engine
            .check_catalog(CatalogFact::Shared(&SharedCrd(owners.collect())), self.workspace)
    }
}
