//! How a project installs what it ships, and which of its releases is the last.

use crdvet_rules::FileId;
use foldhash::HashMap;
use semver::Version;

use super::Repository;
use crate::parallel::InParallel;
use crate::recipes::RecipeKind;
use crate::{ReleasePath, names};

impl Repository {
    /// Whether a Makefile, a script or a manual applies manifests on the server's side.
    pub fn applies_on_the_server(&self) -> bool {
        let recipes = self.recipe_files().into_iter();
        let recipes = recipes.filter(|(kind, file)| {
            *kind != RecipeKind::GoGenerate && !self.is_called_a_test(*file)
        });
        let manuals = self.files.iter().filter(|file| {
            names::is_manual(names::file_name(&self.sources.file(**file).path))
                && !self.is_called_a_test(**file)
        });
        let has_line = |file: FileId, is_wanted: fn(&str) -> bool| {
            let bytes = self.sources.bytes(file).unwrap_or_default();
            String::from_utf8_lossy(&bytes).lines().any(is_wanted)
        };
        // What a recipe fetches is another project's, while a manual has the address of its own release.
        let applies_own_files = |line: &str| is_server_side_apply(line) && !line.contains("://");
        recipes.into_iter().any(|(_, file)| has_line(file, applies_own_files))
            || manuals.map_in_parallel(|file| has_line(*file, is_server_side_apply)).any(|has| has)
    }

    /// Whether a file is a part of a published release, of which the inputs have a later one.
    pub fn is_superseded(&self, file: FileId) -> bool {
        self.release(file).is_some_and(|release| {
            let newest = self.newest_releases.get_or_init(|| self.find_newest_releases());
            newest.get(release.family).is_some_and(|newest| *newest > release.version)
        })
    }

    fn find_newest_releases(&self) -> HashMap<String, Version> {
        let mut newest = HashMap::<String, Version>::default();
        for release in self.files.iter().filter_map(|id| ReleasePath::of(self.sources.name(*id))) {
            if newest.get(release.family).is_none_or(|known| *known < release.version) {
                newest.insert(release.family.to_owned(), release.version);
            }
        }
        newest
    }
}

fn is_server_side_apply(line: &str) -> bool {
    line.contains("--server-side")
        && !line.contains("--server-side=false")
        && line.contains("apply")
}
