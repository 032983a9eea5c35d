//! Which kustomizations and bundles are finished, so that people install them as they are.

use crdvet_deploy::kustomize::Kustomization;
use crdvet_rules::FileId;

use super::Repository;
use crate::builds::{Build, BuildsOfFile};
use crate::evidence::{Check, Evidence, Hint, Inferred, Purpose};
use crate::names;
use crate::parallel::InParallel;

impl Repository {
    /// One for each kustomization that is shipped, and that no other of those includes.
    pub fn builds(&self) -> Vec<&Build> {
        let all = Vec::from_iter(0..self.kustomizations.all.len());
        let roots =
            self.kustomizations.roots_among(&all, |file| self.is_shipped_kustomization(file));
        roots.map_in_parallel(|root| self.kustomizations.build(&self.sources, root)).collect()
    }

    /// Whether people install a build as it is. Another repository may complete a base.
    pub fn is_finished_build(&self, build: &Build) -> bool {
        self.is_finished(build.root, names::KUSTOMIZE_BASES)
    }

    /// The builds that take in a file. A test's build counts only if there is no other.
    pub fn shipped_builds_of(&self, file: FileId) -> BuildsOfFile<'_> {
        self.builds_of(file, false)
    }

    /// As [`Self::shipped_builds_of`], with those of tests.
    pub fn all_builds_of(&self, file: FileId) -> BuildsOfFile<'_> {
        self.builds_of(file, true)
    }

    fn builds_of(&self, file: FileId, counts_tests: bool) -> BuildsOfFile<'_> {
        let (kustomizations, file) = (&self.kustomizations, self.sources.file(file));
        if !kustomizations.lists(file) {
            return BuildsOfFile::default();
        }
        let including = kustomizations.including(file);
        let mut roots =
            kustomizations.roots_among(&including, |file| self.is_shipped_kustomization(file));
        let are_all_tests = roots.is_empty();
        if are_all_tests || counts_tests {
            roots.extend(kustomizations.roots_among(&including, |_| true));
        }
        roots.sort_unstable();
        roots.dedup();
        let builds = roots.into_iter().map(|root| kustomizations.build(&self.sources, root));
        BuildsOfFile::new(&file.location(), builds, are_all_tests)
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
