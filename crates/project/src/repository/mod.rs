//! One model of the files that a command was given. Commands and rules ask it, and look at no name themselves.
//!
//! The config outranks evidence, and evidence outranks a name. Where a name alone keeps a check from running,
//! the run records a [`Guess`].

mod flux;
mod generators;
mod habits;
mod installations;
mod originals;
mod purpose;
mod reading;

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use crdvet_rules::FileId;
use foldhash::HashMap;

pub use originals::{CrdHolder, CrdLocation, Lineage};
pub use reading::Reading;

use crate::evidence::Guess;
use crate::kustomizations::Kustomizations;
use crate::listing::Listed;
use crate::names::WalkedPath;
use crate::recipes::Recipes;
use crate::statements::Statement;
use crate::{Sources, Store};

pub struct Repository {
    pub sources: Arc<Sources>,
    pub kustomizations: Kustomizations,
    /// The files of the inputs, in their order.
    files: Vec<FileId>,
    /// Also those that have since been unpacked or rendered.
    listed: RwLock<HashMap<FileId, Listed>>,
    recipes: OnceLock<Recipes>,
    has_unsuspected_product: OnceLock<bool>,
    /// By family.
    newest_releases: OnceLock<HashMap<String, semver::Version>>,
}

impl Repository {
    pub(crate) fn new(
        sources: Arc<Sources>,
        files: &[Listed],
        kustomizations: Kustomizations,
    ) -> Self {
        Self {
            sources,
            kustomizations,
            files: files.iter().map(|listed| listed.file).collect(),
            listed: RwLock::new(files.iter().map(|listed| (listed.file, *listed)).collect()),
            recipes: OnceLock::new(),
            has_unsuspected_product: OnceLock::new(),
            newest_releases: OnceLock::new(),
        }
    }

    /// Takes in a file that no walk has found, such as one of a packaged chart. An input stays as it was listed.
    pub fn add(&self, listed: Listed) {
        self.listed
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(listed.file)
            .or_insert(listed);
    }

    /// How a file was reached. One that is no input has no name that counts.
    pub fn listed(&self, file: FileId) -> Listed {
        let listed = self.listed.read().unwrap_or_else(PoisonError::into_inner);
        listed.get(&file).copied().unwrap_or(Listed { file, is_named: false, depth: 0 })
    }

    fn walked_path(&self, file: FileId) -> WalkedPath<'_> {
        WalkedPath { path: &self.sources.file(file).path, depth: self.listed(file).depth }
    }

    /// What the config says of a file, or of the archive that holds it.
    fn statement(&self, file: FileId) -> Option<Statement> {
        let statements = &self.sources.statements;
        if statements.is_silent_on_files() {
            return None;
        }
        let file = self.sources.file(self.sources.stored(file));
        statements.about(&match &file.store {
            Store::Archive(archive) => archive.store.in_work_tree(&archive.path),
            store => store.in_work_tree(&file.path),
        })
    }

    fn record(&self, guess: Guess) {
        self.sources.record(Guess { file: self.sources.stored(guess.file), ..guess });
    }
}
