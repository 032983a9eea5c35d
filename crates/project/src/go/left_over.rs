//! The deepcopy files of controller-gen that it no longer writes.

use crdvet_generate::GeneratorKind;
use crdvet_generate::codegen::ExpectedFile;
use crdvet_generate::codegen::scheme::left_over_copies;
use crdvet_gosource::files::join;
use crdvet_gosource::{GeneratorRelease, Program};

use super::GoProject;
use crate::names;

impl GoProject<'_> {
    /// Where the project's runs are known, only their packages count. People also write such a file by hand,
    /// header and all.
    pub(super) fn left_over_copies(&self, program: &Program<'_>) -> Vec<ExpectedFile> {
        let runs = self.repository.generator_runs().iter().map(|run| &run.value);
        let runs: Vec<_> = runs.filter(|run| run.has_known_packages()).collect();
        let is_run_on = |folder: &str| {
            let import_path = program.import_path_of(folder);
            let mut copying =
                runs.iter().filter(|run| run.generator(GeneratorKind::Object).is_some());
            runs.is_empty() || copying.any(|run| run.covers(folder, &import_path))
        };
        let mut folders = self.packages_with(|outline| outline.is_generated_deepcopy);
        folders.retain(|folder| {
            self.listed(&join(folder, names::GENERATED_DEEPCOPY)).is_some() && is_run_on(folder)
        });
        left_over_copies(program, folders, GeneratorRelease::NEWEST)
    }
}
