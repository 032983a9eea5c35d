//! What a file is for.

use std::path::Path;

use crdvet_rules::FileId;

use super::Repository;
use crate::evidence::{Check, Evidence, Guess, Hint, Inferred, Purpose};
use crate::names::{self, NameHint};
use crate::statements::Statement;
use crate::{ReleasePath, Store};

impl Repository {
    pub fn purpose(&self, file: FileId) -> Inferred<Purpose> {
        self.purpose_among(file, |_| true)
    }

    /// Whether a check applies to a file. Ask only where there is something to check: a "no" that rests on
    /// a name is counted as a guess.
    pub fn admits(&self, file: FileId, check: Check) -> bool {
        self.settle(file, check, self.obstacle(file, check))
    }

    /// As [`Self::admits`], but counts nothing.
    pub fn would_admit(&self, file: FileId, check: Check) -> bool {
        check.applies_to(self.obstacle(file, check).value)
    }

    pub(super) fn obstacle(&self, file: FileId, check: Check) -> Inferred<Purpose> {
        self.purpose_among(file, |purpose| !check.applies_to(purpose))
    }

    pub(super) fn settle(&self, file: FileId, check: Check, purpose: Inferred<Purpose>) -> bool {
        let applies = check.applies_to(purpose.value);
        if let (false, Evidence::Name(hint)) = (applies, purpose.because) {
            self.record(Guess { file, check, purpose: purpose.value, hint });
        }
        applies
    }

    /// The published release that a file is a part of. One that the user's PATH leads into is the thing to check.
    pub fn release(&self, file: FileId) -> Option<ReleasePath<'_>> {
        let purpose = self.purpose_among(file, |purpose| purpose == Purpose::Released);
        ReleasePath::of(self.sources.name(file)).filter(|_| purpose.value == Purpose::Released)
    }

    /// Looks only at the names that suggest a purpose of interest, since testing a name takes work.
    pub(super) fn purpose_among(
        &self,
        file: FileId,
        is_of_interest: impl Fn(Purpose) -> bool,
    ) -> Inferred<Purpose> {
        match self.statement(file) {
            Some(Statement::Has(value)) => return Inferred { value, because: Evidence::Config },
            Some(Statement::Original) => {
                return Inferred { value: Purpose::Shipped, because: Evidence::Config };
            }
            None => {}
        }
        let mut hints: Vec<_> =
            self.hints(file).filter(|hint| is_of_interest(hint.purpose)).collect();
        hints.sort_by_key(|hint| hint.purpose);
        let mut because = Evidence::Default;
        for hint in hints {
            match self.refutation(file, hint) {
                Some(evidence) => because = evidence,
                None => return Inferred { value: hint.purpose, because: self.support(file, hint) },
            }
        }
        Inferred { value: Purpose::Shipped, because }
    }

    /// All that a file's names suggest, before any evidence.
    pub(super) fn hints(&self, id: FileId) -> impl Iterator<Item = NameHint> {
        let (file, path) = (self.sources.file(id), self.walked_path(id));
        let is_in_a_test = || {
            path.hints().any(|hint| hint.purpose == Purpose::Test)
                || file.store.is_file(&file.path.with_file_name("chainsaw-test.yaml"))
        };
        let assertion = path.assertion_word(is_in_a_test).map(|word| NameHint {
            purpose: Purpose::TestData,
            hint: Hint::Word(word),
            levels_up: 0,
        });
        let release = ReleasePath::of(&file.name).map(|release| NameHint {
            purpose: Purpose::Released,
            hint: Hint::Version,
            levels_up: file.name[release.family.len()..].matches(['/', '\\']).count(),
        });
        let is_walked = |hint: &NameHint| hint.levels_up < path.depth && !self.listed(id).is_named;
        path.hints().chain(assertion).chain(release.filter(is_walked))
    }

    /// The go command itself takes `vendor` beside a go.mod for the dependencies, so that is no guess.
    fn support(&self, id: FileId, hint: NameHint) -> Evidence {
        let file = self.sources.file(id);
        let is_vendored = hint.purpose == Purpose::Dependency && file.is_vendored();
        if is_vendored { Evidence::Content } else { Evidence::Name(hint.hint) }
    }

    /// What shows that a name does not mean what it suggests.
    fn refutation(
        &self,
        id: FileId,
        NameHint { purpose, levels_up, .. }: NameHint,
    ) -> Option<Evidence> {
        let file = self.sources.file(id);
        // Documentation has whole examples too. Elsewhere the kustomization must be above suspicion itself.
        let vouches = |kustomization| {
            purpose == Purpose::Illustration
                || self.hints(kustomization).all(|hint| hint.purpose == Purpose::Illustration)
        };
        if let Some(line) = self.kustomizations.inclusion(file, vouches) {
            return Some(Evidence::Declared(line));
        }
        let name = names::file_name(&file.path);
        if levels_up == 0 {
            // The version in a sample's name is that of something else, such as an image.
            let is_no_release = purpose == Purpose::Released
                && !name.ends_with(".tgz")
                && !self.sources.outline(id).is_product;
            if is_no_release {
                return Some(Evidence::Content);
            }
        }
        if purpose == Purpose::Dependency || matches!(file.store, Store::Archive(_)) {
            return None;
        }
        if let Some(run) = self.crd_writer(id).filter(|_| names::is_data(name)) {
            return Some(run.because);
        }
        if levels_up == 0 || matches!(purpose, Purpose::TestData | Purpose::Released) {
            return None;
        }
        // A chart or a project may be called anything.
        let folder = file.path.ancestors().nth(levels_up).unwrap_or(Path::new(""));
        let is_product =
            file.store.is_file(&folder.join("Chart.yaml")) || !self.has_unsuspected_product();
        self.run_declared_in(id, levels_up).or(is_product.then_some(Evidence::Content))
    }

    /// If all that looks like a product lies in folders for tests or documentation, those names say nothing.
    fn has_unsuspected_product(&self) -> bool {
        let is_product = |id: FileId| match names::file_name(&self.sources.file(id).path) {
            name if name.ends_with(".tgz") => true,
            name if names::is_data(name) => self.sources.outline(id).is_product,
            name => {
                name.ends_with(".go")
                    && self
                        .sources
                        .go_outline(id)
                        .is_some_and(|go| go.may_hold_api || go.is_generated_openapi)
            }
        };
        let is_unsuspected = |id: FileId| {
            self.hints(id).all(|hint| hint.levels_up == 0 || hint.purpose == Purpose::Released)
        };
        *self
            .has_unsuspected_product
            .get_or_init(|| self.files.iter().any(|&id| is_unsuspected(id) && is_product(id)))
    }
}
