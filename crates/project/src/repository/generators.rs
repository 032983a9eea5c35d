//! How the project's generators are run.

use std::path::Path;

use crdvet_generate::GeneratorKind;
use crdvet_gosource::GeneratorRelease;
use crdvet_gosource::files::folder_of;
use crdvet_gosource::syntax::is_built_name;
use crdvet_rules::FileId;

use super::Repository;
use crate::disk::slashed;
use crate::evidence::{Evidence, Inferred, Line, Purpose};
use crate::parallel::InParallel;
use crate::recipes::{GeneratorRun, RecipeKind, Recipes};
use crate::{Store, names};

impl Repository {
    /// The runs of controller-gen that the Makefiles, scripts and `//go:generate` lines declare.
    pub fn generator_runs(&self) -> &[Inferred<GeneratorRun>] {
        &self.recipes().runs
    }

    /// The run that writes CRDs to this file's place.
    pub(crate) fn crd_writer(&self, file: FileId) -> Option<&Inferred<GeneratorRun>> {
        let recipes = Some(self.recipes()).filter(|recipes| !recipes.runs.is_empty())?;
        recipes.writer_of(&self.sources.whole_path(file))
    }

    /// A run whose recipe lies directly in one of the folders around a file.
    pub(super) fn run_declared_in(&self, file: FileId, levels_up: usize) -> Option<Evidence> {
        let runs = Some(self.generator_runs()).filter(|runs| !runs.is_empty())?;
        let path = self.sources.whole_path(file);
        let folder = (0..levels_up).fold(&*path, |path, _| folder_of(path));
        let is_there = |run: &&Inferred<GeneratorRun>| matches!(run.because, Evidence::Declared(line) if folder_of(&self.sources.whole_path(line.file)) == folder);
        runs.iter().find(is_there).map(|run| run.because)
    }

    /// Whether controller-gen is known to write the role of this name in this file.
    pub fn is_generated_role(&self, file: FileId, role: &str) -> bool {
        let path = self.sources.whole_path(file);
        let mut generators =
            self.generator_runs().iter().filter_map(|run| run.value.generator(GeneratorKind::Rbac));
        names::file_name(Path::new(&path)) == names::GENERATED_ROLE
            || generators.any(|rbac| rbac.output.holds(&path) && rbac.request.role_name == role)
    }

    /// Reads the Go files on all threads. The recipes are read on one, and would otherwise do that.
    pub(crate) fn outline_go_files(&self) {
        let go_files = self.files.iter().filter(|file| self.is_project_go(**file));
        go_files.map_in_parallel(|file| self.sources.go_outline(*file));
    }

    fn is_project_go(&self, file: FileId) -> bool {
        is_built_name(names::file_name(&self.sources.file(file).path)) && self.is_project_file(file)
    }

    /// By names alone, since the evidence against them comes from these very files.
    fn is_project_file(&self, file: FileId) -> bool {
        self.walked_path(file).hints().all(|hint| hint.purpose > Purpose::TestData)
    }

    pub(crate) fn recipes(&self) -> &Recipes {
        self.recipes.get_or_init(|| {
            let mut recipes = Recipes::read(&self.sources, self.recipe_files());
            if let Some((runs, &file)) =
                self.sources.statements.go.runs.as_ref().zip(self.files.first())
            {
                let store = &self.sources.file(file).store;
                recipes.overrule(runs.iter().map(|run| {
                    (self.sources.whole_path_in(store, &run.folder), run.arguments.clone())
                }));
            }
            recipes
        })
    }

    pub(crate) fn is_called_a_test(&self, file: FileId) -> bool {
        self.walked_path(file).hints().any(|hint| hint.purpose <= Purpose::Test)
            || names::test_word(
                names::file_name(&self.sources.file(file).path).trim_end_matches(".sh"),
            )
            .is_some()
    }

    /// Whether a command rewrites the file at a whole path after its generator.
    pub fn is_edited(&self, path: &str) -> bool {
        self.recipes().editor_of(path).is_some()
    }

    /// The release of controller-gen that the config names, or else that a recipe installs.
    pub fn pinned_release(&self) -> Option<GeneratorRelease> {
        self.sources.statements.go.generator.release.or_else(|| self.recipes().pinned_release)
    }

    /// Where a recipe has a run that could be in the config, and is not although the config lists runs.
    pub fn unrecorded_run(&self) -> Option<Line> {
        let Recipes { runs, overruled, .. } = self.recipes();
        let is_recorded = |run: &GeneratorRun| {
            runs.iter().any(|stated| {
                stated.value.folder == run.folder && stated.value.words == run.relative_words()
            })
        };
        overruled
            .iter()
            .filter(|run| run.value.is_self_contained() && !is_recorded(&run.value))
            .find_map(|run| match run.because {
                Evidence::Declared(line) => Some(line),
                _ => None,
            })
    }

    pub(crate) fn recipe_files(&self) -> Vec<(RecipeKind, FileId)> {
        let has_folders = |id: &&FileId| {
            matches!(self.sources.file(**id).store, Store::Disk | Store::Revision(_))
        };
        let Some(&first) = self.files.iter().find(has_folders) else { return Vec::new() };
        let store = &self.sources.file(first).store;
        let listed = self.files.iter().filter_map(|&id| {
            let file = self.sources.file(id);
            let has_directive = || {
                self.is_project_go(id)
                    && self.sources.go_outline(id).is_some_and(|go| go.has_generate_directive)
            };
            let kind = names::recipe_kind(names::file_name(&file.path))
                .or_else(|| has_directive().then_some(RecipeKind::GoGenerate))?;
            (file.store.id() == store.id() && self.is_project_file(id)).then_some((kind, id))
        });
        // The inputs may be a part of the project, and the answers must be the same as for all of it.
        let (path, mut above) = (self.sources.whole_path(first), Vec::new());
        for folder in Path::new(&path).ancestors().skip(1) {
            let mut makefiles = names::MAKEFILES.iter().map(|name| folder.join(name));
            let found = makefiles.find(|makefile| store.is_file(makefile));
            above.extend(found.map(|found| {
                (RecipeKind::Makefile, self.sources.at_whole_path(first, &slashed(&found)))
            }));
            if matches!(store, Store::Disk) && store.exists(&folder.join(".git")) {
                break;
            }
        }
        listed.chain(above).collect()
    }
}
