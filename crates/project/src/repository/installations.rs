//! Which kustomizations and bundles are finished, so that people install them as they are.

use std::sync::Arc;

use crdvet_rules::{FileId, LaterPatch};
use crdvet_schema::Kustomization;

use super::Repository;
use crate::evidence::{Check, Evidence, Hint, Inferred, Purpose};
use crate::kustomizations::Build;
use crate::names;

impl Repository {
    /// One for each kustomization that is shipped, and that no other of those includes.
    pub fn builds(&self) -> Vec<Build> {
        self.kustomizations.builds(&self.sources, |file| self.is_shipped_kustomization(file))
    }

    /// Whether people install a build as it is. Another repository may complete a base.
    pub fn is_finished_build(&self, build: &Build) -> bool {
        self.is_finished(build.root, names::KUSTOMIZE_BASES)
    }

    /// For each build that takes in a file, the patches that act on it. A test's build counts only if there is no other.
    pub fn patches_by_build(&self, file: FileId) -> Vec<Vec<Arc<LaterPatch>>> {
        self.kustomizations
            .patches_by_build(&self.sources, file, |file| self.is_shipped_kustomization(file))
    }

    fn is_shipped_kustomization(&self, file: FileId) -> bool {
        self.would_admit(file, Check::Rendering)
    }

    /// Whether a ClusterServiceVersion is a bundle's, and not what a bundle is yet to be made from.
    pub fn is_finished_bundle(&self, csv: FileId) -> bool {
        let file = self.sources.file(csv);
        let is_kustomized = self.kustomizations.lists(file) && !self.listed(csv).is_named
            || Kustomization::FILE_NAMES
                .iter()
                .any(|name| file.store.is_file(&file.path.with_file_name(name)));
        !is_kustomized && self.is_finished(csv, names::BUNDLE_SOURCES)
    }

    fn is_finished(&self, file: FileId, base_folders: &[&'static str]) -> bool {
        let folder = self.sources.file(file).path.parent().map_or("", names::file_name);
        let is_unfinished = |purpose| matches!(purpose, Purpose::Illustration | Purpose::Base);
        let purpose =
            match (self.purpose_among(file, is_unfinished), names::among(base_folders, folder)) {
                (Inferred { because, .. }, Some(word)) if because != Evidence::Config => {
                    Inferred { value: Purpose::Base, because: Evidence::Name(Hint::Word(word)) }
                }
                (purpose, _) => purpose,
            };
        self.settle(file, Check::Completeness, purpose)
    }
}
