//! `crdvet test --mutate`: adds up what the suites of each CRD notice.

use std::collections::BTreeMap;

use crdvet_rules::FileId;
use crdvet_rules::suite::{MutationScore, SuiteFates};
use crdvet_schema::{Crd, DocumentKind};
use crdvet_suite::{Fates, MutationProgress};

use super::policies::AllMeasures;
use crate::checked::Checked;
use crate::commands::go_source;
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::workspace::{Progress, Workspace};

/// The fates of the mutants of each version, by the CRD's file, its name and the version's.
#[derive(Default)]
pub(super) struct AllFates(BTreeMap<(FileId, String, String), Fates>);

impl AllFates {
    pub fn add(&mut self, file: FileId, crd: &str, suite: SuiteFates) {
        self.0.entry((file, crd.to_owned(), suite.api_version)).or_default().add(suite.fates);
    }

    /// Reports each survivor, and a score that is too low.
    pub fn score(
        self,
        policies: &AllMeasures,
        workspace: &Workspace,
        settings: &Settings,
        progress: &Progress,
        checked: &mut Checked,
    ) -> Result<MutationScore<FileId>> {
        let (engine, mut score, mut files) =
            (&settings.engine, MutationScore::default(), Vec::new());
        let mut versions = Vec::from_iter(self.0);
        versions.sort_by_key(|((file, ..), _)| workspace.name(*file));
        for ((file, name, version), fates) in versions {
            let tree = workspace
                .tree(file)
                .map_err(|cause| Error::cannot("read", workspace.name(file), cause))?;
            let crds = tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Crd);
            let crd = crds.map(Crd::new).find(|crd| crd.name() == name);
            if let Some(version) = crd.as_ref().and_then(|crd| crd.version(&version)) {
                checked
                    .add(file, engine.score_mutants((file, version), &fates, progress, &mut score));
            }
            files.push((file, tree.clone()));
        }
        policies.add_to_score(settings, &mut score, checked);
        score.equivalent.sort_by_key(|(file, mutant)| (workspace.name(*file), mutant.line));
        let too_low =
            settings.options.min_score.map(|least| engine.require_score(&score, least, workspace));
        checked.add_each(too_low.into_iter().flatten());
        go_source::lead_from_module(workspace, &files, checked);
        Ok(score)
    }
}

impl MutationProgress for Progress {
    fn expect(&self, more: usize) {
        self.add_to_total(more);
    }

    fn advance(&self) {
        Progress::advance(self);
    }
}
