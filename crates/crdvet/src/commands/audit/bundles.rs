//! Finds OLM bundles, which are folders with one ClusterServiceVersion, and hands each to its rules.

use std::path::Path;
use std::sync::Arc;

use crdvet_document::Node;
use crdvet_rules::olm::{Bundle, BundledCrd, CsvSummary};
use crdvet_rules::{self as rules, FileId, Role, words};
use crdvet_schema::{ClusterServiceVersion, DocumentKind, Kustomization};
use foldhash::{HashMap, HashSet};
use memchr::memmem;

use super::follower::ByFiles;
use super::shelf::Shelf;
use super::{Audit, Audited, compact};
use crate::parallel::InParallel;
use crate::settings::Settings;
use crate::workspace::{Purpose, Scanned, Store, Workspace, confined};

/// The files of a folder that hold a ClusterServiceVersion or a CRD. There is at least one of the former.
pub(super) struct BundleFolder<'s> {
    files: Vec<&'s Scanned<Audited>>,
}

#[derive(Default)]
pub(super) struct BundleOutcome {
    findings: Vec<(FileId, Arc<rules::Finding>)>,
    /// A CRD that it owns may be in a file of its folder that the run has left out.
    is_partial: bool,
}

impl Audit<'_> {
    pub(super) fn check_bundles(&mut self, mut early: ByFiles<BundleOutcome>) {
        let (workspace, settings) = (self.workspace, self.settings);
        let folders = BundleFolder::all_among(workspace, self.scan.files.iter());
        self.drop_what_olm_cures(&folders);
        let pending: Vec<_> = folders.iter().map(|own| (own, early.remove(&own.ids()))).collect();
        let settle = |(folder, known): (&BundleFolder<'_>, Option<_>)| {
            known.unwrap_or_else(|| folder.check(workspace, settings, &mut Shelf::new(workspace)))
        };
        let outcomes: Vec<_> = pending.map_in_parallel(settle).collect();
        let partial = outcomes.iter().filter(|own| own.is_partial).count();
        self.checked.notices.extend((partial > 0).then(|| {
            let bundles = words::count(partial, "OLM bundle");
            format!("not all owned CRDs of {bundles} were checked: their files are unreadable or not among the inputs")
        }));
        self.checked.add_each(outcomes.into_iter().flat_map(|own| own.findings));
    }

    fn drop_what_olm_cures(&mut self, folders: &[BundleFolder<'_>]) {
        let converting =
            folders.iter().filter(|own| own.csvs().any(|(_, csv)| !csv.converted_crds.is_empty()));
        let by_file: HashMap<_, _> = converting
            .flat_map(|folder| folder.files.iter().map(move |file| (file.id, folder)))
            .collect();
        self.checked.findings.retain(|found| {
            !by_file
                .get(&found.file)
                .is_some_and(|own| own.csvs().any(|(_, csv)| csv.cures(&found.facts)))
        });
    }
}

impl<'s> BundleFolder<'s> {
    pub fn all_among(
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

    pub fn ids(&self) -> Vec<FileId> {
        self.files.iter().map(|file| file.id).collect()
    }

    fn csvs(&self) -> impl Iterator<Item = (&'s Scanned<Audited>, &'s CsvSummary)> {
        let in_file = |&file: &&'s Scanned<Audited>| {
            file.value.summary.csvs.iter().map(move |csv| (file, csv))
        };
        self.files.iter().flat_map(in_file).filter(|(_, csv)| !csv.is_template)
    }

    pub fn check(
        &self,
        workspace: &Workspace,
        settings: &Settings,
        shelf: &mut Shelf<'_>,
    ) -> BundleOutcome {
        confined(|| self.check_unconfined(workspace, settings, shelf)).unwrap_or_else(|failure| {
            BundleOutcome { findings: vec![(self.files[0].id, failure)], is_partial: false }
        })
    }

    fn check_unconfined(
        &self,
        workspace: &Workspace,
        settings: &Settings,
        shelf: &mut Shelf<'_>,
    ) -> BundleOutcome {
        let first = workspace.file(self.files[0].id);
        let folder =
            Folder { store: &first.store, path: first.path.parent().unwrap_or(Path::new("")) };
        let has_metadata = folder.path.ends_with("manifests")
            && folder
                .store
                .is_file(&folder.path.with_file_name("metadata").join("annotations.yaml"));
        let is_shipped = |&(file, csv): &(_, _)| has_metadata || !folder.is_source(file, csv);
        let mut outcome = BundleOutcome::default();
        if !self.csvs().any(|own| is_shipped(&own)) {
            return outcome;
        }
        let shelved: Vec<_> =
            self.files.iter().filter_map(|&file| Some((file, shelf.get(file)?))).collect();
        // Several releases in one folder do not say which copy of a CRD is whose.
        let is_alone = self.csvs().count() == 1;
        let mut crds = Vec::new();
        for (file, own) in shelved.iter().filter(|_| is_alone) {
            let (audited, is_crd) =
                (&file.value, |node: &Node<'_>| DocumentKind::of(*node) == DocumentKind::Crd);
            let nodes: HashMap<_, _> = own
                .tree
                .documents()
                .filter(is_crd)
                .map(|node| (crdvet_schema::Manifest::new(node).name(), node))
                .collect();
            crds.extend(audited.summary.crds.iter().filter_map(|summary| {
                let (node, is_refused) =
                    (*nodes.get(&*summary.name)?, audited.is_refused(&summary.name));
                Some(BundledCrd {
                    file: file.id,
                    node,
                    summary,
                    is_refused,
                    compiled: &own.compiled,
                })
            }));
        }
        let names: HashSet<_> = crds.iter().map(|crd| &*crd.summary.name).collect();
        for (file, own) in &shelved {
            let summaries = &file.value.summary.csvs;
            for (csv, summary) in
                own.tree.documents().filter_map(ClusterServiceVersion::of).zip(summaries)
            {
                if summary.is_template || !is_shipped(&(*file, summary)) {
                    continue;
                }
                let is_at_hand = || csv.owned_crds().map(|owned| names.contains(owned.name()));
                let is_laid_out = has_metadata
                    || is_at_hand().any(|own| own)
                    || (folder.path.ends_with("manifests") && !crds.is_empty());
                let is_partial =
                    is_at_hand().any(|own| !own) && self.has_unread_crds(workspace, &folder);
                let is_whole = is_alone
                    && is_laid_out
                    && !is_partial
                    && !matches!(folder.store, Store::Memory(_));
                let findings = settings.engine.check_bundle(&Bundle::new(csv, &crds, is_whole));
                outcome.findings.extend(findings.iter().map(|own| (file.id, compact(own))));
                outcome.is_partial |= is_partial;
            }
        }
        outcome
    }

    /// Such as one that is excluded, or that a hook has not named.
    fn has_unread_crds(&self, workspace: &Workspace, folder: &Folder<'_>) -> bool {
        let whole = self.files.iter().filter(|file| file.content.faults.is_empty());
        let read: HashSet<_> = whole.map(|file| workspace.file(file.id).path.file_name()).collect();
        let others = folder
            .store
            .files_in(folder.path)
            .into_iter()
            .filter(|path| !read.contains(&path.file_name()));
        let mut texts = others.map(|path| folder.store.read_if_present(&path));
        texts.any(|text| {
            text.is_none_or(|text| memmem::find(&text, b"CustomResourceDefinition").is_some())
        })
    }
}

struct Folder<'w> {
    store: &'w Store,
    path: &'w Path,
}

impl Folder<'_> {
    /// Whether a bundle is yet to be made from this ClusterServiceVersion, or it only illustrates one.
    fn is_source(&self, file: &Scanned<Audited>, csv: &CsvSummary) -> bool {
        let is_listed =
            !file.is_named && !matches!(file.purpose, Purpose::Open | Purpose::Unlisted);
        is_listed
            || self.path.ends_with("bases")
            || self.path.ends_with("templates")
            // What Operator SDK scaffolds.
            || csv.version == Some(semver::Version::new(0, 0, 0))
            || Kustomization::FILE_NAMES.iter().any(|name| self.store.is_file(&self.path.join(name)))
    }
}
