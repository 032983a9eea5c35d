//! Finds OLM bundles, which are folders with one ClusterServiceVersion, and hands each to its rules.

use std::sync::Arc;

use crdvet_deploy::olm::packed_size_if_large;
use crdvet_project::{CachedFile, Repository, Store};
use crdvet_rules::olm::{Bundle, BundledCrd, CatalogFact, CsvSummary};
use crdvet_rules::{self as rules, FileId, Role, words};
use crdvet_schema::{ClusterServiceVersion, DocumentKind, Manifest};
use foldhash::{HashMap, HashSet};
use memchr::memmem;

use super::{Audit, Audited, claims, compact};
use crate::settings::Settings;
use crate::workspace::{Scanned, Workspace, confined};

/// The files of a folder that hold a ClusterServiceVersion or a CRD. There is at least one of the former.
struct BundleFolder<'s> {
    files: Vec<&'s Scanned<Audited>>,
}

pub(super) struct BundleOutcome {
    /// Its first ClusterServiceVersion.
    file: FileId,
    findings: Vec<(FileId, Arc<rules::Finding>)>,
    /// A CRD that it owns may be in a file of its folder that the run has left out.
    is_partial: bool,
}

/// Checks the bundles among the files of one folder.
pub(super) fn check(
    workspace: &Workspace,
    settings: &Settings,
    repository: &Repository,
    files: &[&Scanned<Audited>],
) -> Vec<BundleOutcome> {
    let check = |folder: BundleFolder<'_>| {
        let mut outcome =
            BundleOutcome { file: folder.files[0].id, findings: Vec::new(), is_partial: false };
        if let Err(failure) =
            confined(|| folder.check(workspace, settings, repository, &mut outcome))
        {
            outcome.findings.push((outcome.file, failure));
        }
        outcome
    };
    BundleFolder::all_among(workspace, files.iter().copied()).into_iter().map(check).collect()
}

impl Audit<'_> {
    pub(super) fn add_bundle_findings(&mut self, mut outcomes: Vec<BundleOutcome>) {
        self.drop_what_olm_cures(&BundleFolder::all_among(self.workspace, self.scan.files.iter()));
        // An old release is set aside only after the scan.
        let kept: HashSet<_> = self.scan.files.iter().map(|file| file.id).collect();
        outcomes.retain(|outcome| kept.contains(&outcome.file));
        let partial = outcomes.iter().filter(|outcome| outcome.is_partial).count();
        self.checked.notices.extend((partial > 0).then(|| {
            let bundles = words::count(partial, "OLM bundle");
            format!("not all owned CRDs of {bundles} were checked: their files are unreadable or not among the inputs")
        }));
        self.checked.add_each(outcomes.into_iter().flat_map(|outcome| outcome.findings));
    }

    fn drop_what_olm_cures(&mut self, folders: &[BundleFolder<'_>]) {
        let converting = folders
            .iter()
            .filter(|folder| folder.csvs().any(|(_, csv)| !csv.converted_crds.is_empty()));
        let by_file: HashMap<_, _> = converting
            .flat_map(|folder| folder.files.iter().map(move |file| (file.id, folder)))
            .collect();
        self.checked.findings.retain(|found| {
            !by_file
                .get(&found.file)
                .is_some_and(|folder| folder.csvs().any(|(_, csv)| csv.cures(&found.facts)))
        });
    }
}

impl<'s> BundleFolder<'s> {
    fn all_among(
        workspace: &Workspace,
        files: impl Iterator<Item = &'s Scanned<Audited>> + Clone,
    ) -> Vec<Self> {
        // What kustomize builds is not yet a bundle: `operator-sdk generate bundle` goes on to complete it.
        let is_stored = |file: &&Scanned<Audited>| {
            file.role == Role::Plain && workspace.stored(file.id) == file.id
        };
        let has_csv = |file: &&Scanned<Audited>| !file.value.summary.csvs.is_empty();
        let package = |file: &Scanned<Audited>| workspace.file(file.id).package();
        let (mut folders, mut positions) = (Vec::new(), HashMap::default());
        for file in files.clone().filter(has_csv).filter(is_stored) {
            let position = *positions.entry(package(file)).or_insert(folders.len());
            folders.resize_with(positions.len(), || Self { files: Vec::new() });
            folders[position].files.push(file);
        }
        let has_only_crds = |file: &&Scanned<Audited>| file.content.crds > 0 && !has_csv(file);
        for file in files.filter(|_| !positions.is_empty()).filter(has_only_crds).filter(is_stored)
        {
            if let Some(&position) = positions.get(&package(file)) {
                folders[position].files.push(file);
            }
        }
        folders
    }

    fn csvs(&self) -> impl Iterator<Item = (&'s Scanned<Audited>, &'s CsvSummary)> {
        let in_file = |&file: &&'s Scanned<Audited>| {
            file.value.summary.csvs.iter().map(move |csv| (file, csv))
        };
        self.files.iter().flat_map(in_file).filter(|(_, csv)| !csv.is_template)
    }

    fn check(
        &self,
        workspace: &Workspace,
        settings: &Settings,
        repository: &Repository,
        outcome: &mut BundleOutcome,
    ) {
        let first = workspace.file(self.files[0].id);
        let has_metadata = first.has_bundle_metadata();
        let is_shipped = |file: &Scanned<Audited>, csv: &CsvSummary| {
            // Operator SDK scaffolds the version 0.0.0.
            let is_scaffold = csv.version == Some(semver::Version::new(0, 0, 0));
            has_metadata || !is_scaffold && repository.is_finished_bundle(file.id)
        };
        if !self.csvs().any(|(file, csv)| is_shipped(file, csv)) {
            return;
        }
        let parsed: Vec<_> = self
            .files
            .iter()
            .filter_map(|&file| Some((file, workspace.cached(file.id).ok()?)))
            .collect();
        // Several releases in one folder do not say which copy of a CRD is whose.
        let is_alone = self.csvs().count() == 1;
        let crds = parsed
            .iter()
            .filter(|_| is_alone)
            .flat_map(|(file, cached)| bundled_crds(file, cached));
        let crds: Vec<_> = crds.collect();
        let names: HashSet<_> = crds.iter().map(|crd| &*crd.summary.name).collect();
        for (file, cached) in &parsed {
            let csvs = cached.tree.documents().filter_map(ClusterServiceVersion::of);
            for (csv, summary) in csvs.zip(&file.value.summary.csvs) {
                if summary.is_template || !is_shipped(file, summary) {
                    continue;
                }
                let at_hand: Vec<_> =
                    csv.owned_crds().map(|owned| names.contains(owned.name())).collect();
                let is_laid_out = has_metadata
                    || at_hand.contains(&true)
                    || (first.is_in_manifests_folder() && !crds.is_empty());
                let is_partial = at_hand.contains(&false) && self.has_unread_crds(workspace);
                let is_whole = is_alone
                    && is_laid_out
                    && !is_partial
                    && !matches!(first.store, Store::Memory(_));
                let findings = settings.engine.check_bundle(&Bundle::new(csv, &crds, is_whole));
                outcome.findings.extend(findings.iter().map(|finding| (file.id, compact(finding))));
                outcome.is_partial |= is_partial;
                // A published release's claim cannot be mended, but that of the next one can.
                if is_alone && !repository.is_superseded(file.id) {
                    let files = self.files.iter().map(|file| file.id);
                    let findings = claims::check_bundle(workspace, settings, (file.id, csv), files);
                    let findings = findings.iter().flatten();
                    outcome.findings.extend(findings.map(|(file, found)| (*file, compact(found))));
                    if let Some(size) = self.packed_size_if_large(workspace) {
                        let findings = settings
                            .engine
                            .check_catalog(CatalogFact::Large(file.id, csv, size), workspace);
                        outcome.findings.extend(
                            findings.into_iter().map(|(file, found)| (file, Arc::new(found))),
                        );
                    }
                }
            }
        }
    }

    /// Of all files in the folder, also those that are no input.
    fn packed_size_if_large(&self, workspace: &Workspace) -> Option<usize> {
        let first = workspace.file(self.files[0].id);
        let paths =
            first.is_in_manifests_folder().then(|| first.store.files_in(first.folder().root))?;
        let files: Vec<_> = paths.iter().filter_map(|path| first.store.read(path).ok()).collect();
        packed_size_if_large(&files)
    }

    /// Such as one that is excluded, or that a hook has not named.
    fn has_unread_crds(&self, workspace: &Workspace) -> bool {
        let whole = self.files.iter().filter(|file| file.content.faults.is_empty());
        let read: HashSet<_> = whole.map(|file| workspace.file(file.id).path.file_name()).collect();
        let first = workspace.file(self.files[0].id);
        let others = first
            .store
            .files_in(first.folder().root)
            .into_iter()
            .filter(|path| !read.contains(&path.file_name()));
        let mut texts = others.map(|path| first.store.read_if_present(&path));
        texts.any(|text| {
            text.is_none_or(|text| memmem::find(&text, b"CustomResourceDefinition").is_some())
        })
    }
}

fn bundled_crds<'a>(
    file: &'a Scanned<Audited>,
    cached: &'a CachedFile,
) -> impl Iterator<Item = BundledCrd<'a>> {
    let crds = cached.tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Crd);
    let nodes: HashMap<_, _> = crds.map(|node| (Manifest::new(node).name(), node)).collect();
    file.value.summary.crds.iter().filter_map(move |summary| {
        let (node, is_refused) =
            (*nodes.get(&*summary.name)?, file.value.is_refused(&summary.name));
        Some(BundledCrd { file: file.id, node, summary, is_refused, compiled: &cached.compiled })
    })
}
