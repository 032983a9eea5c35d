//! Serves a project's code to `permissions`: the programs that it ships, and the code that parses durations.

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_gosource::files::folder_of;
use crdvet_gosource::syntax::is_built_name;
use crdvet_gosource::{Dependencies, GoPackage, Program, Site};
use crdvet_permissions::{
    ProgramAccess, duration_helpers, imported_folders, is_cluster_client, parsed_durations,
};
use crdvet_rules::FileId;
use crdvet_rules::rbac::ShippedProgram;

use super::{GoProject, is_passed_over_by_go};
use crate::parallel::InParallel;
use crate::{Check, Repository};

impl Repository {
    /// Those of the files that may have the `main` of something that people install.
    pub fn main_files(&self, files: impl Iterator<Item = FileId>) -> Vec<FileId> {
        let is_built = |id: &FileId| {
            let path = &self.sources.file(*id).path;
            path.file_name().and_then(|name| name.to_str()).is_some_and(is_built_name)
                && !is_passed_over_by_go(path, self.listed(*id).depth)
        };
        let is_main = |id: FileId| {
            let may_be_main = self.sources.go_outline(id)?.may_be_main;
            (may_be_main && self.would_admit(id, Check::Installation)).then_some(id)
        };
        files.filter(is_built).map_in_parallel(is_main).flatten().collect()
    }

    /// `None` for a program that imports no client.
    pub fn shipped_program(&self, program: &Program<'_>, main: FileId) -> Option<ShippedProgram> {
        let folder = folder_of(&self.sources.whole_path(main)).to_owned();
        let packages = with_imports(program, folder);
        packages.iter().find(|package| is_cluster_client(package))?;
        let access = ProgramAccess::of(&packages)?;
        Some(ShippedProgram { access, file: main, is_checked: false.into() })
    }
}

impl GoProject<'_> {
    /// Each string field that code hands to `time.ParseDuration`, with the call. `types` has read the API.
    pub fn parsed_durations(&self, types: &Program<'_>) -> Vec<(Site, Site)> {
        // The checks of types report on all that their `Program` has read, so other code gets its own.
        let (code, mut packages) = (Program::new(self, Dependencies::Unread), types.loaded());
        let add = |packages: &mut Vec<Arc<GoPackage>>, mut folders: BTreeSet<&str>| {
            folders.retain(|folder| packages.iter().all(|known| known.folder != *folder));
            packages.extend(folders.map_in_parallel(|folder| code.package(folder)).flatten());
        };
        let parsing = self.packages_with(|outline| outline.may_parse_durations);
        if parsing.is_empty() {
            return Vec::new();
        }
        add(&mut packages, parsing);
        let mut calls = Vec::new();
        for package in &packages {
            let helpers = duration_helpers(package);
            let exported = helpers.filter(|name| name.starts_with(char::is_uppercase));
            calls.extend(exported.map(|name| format!("{}.{name}(", package.name)));
        }
        if !calls.is_empty() {
            let callers = self.go_files_with(&calls, |path, _| folder_of(path).to_owned());
            add(&mut packages, callers.iter().map(String::as_str).collect());
        }
        parsed_durations(&packages).into_iter().map(|parsed| (parsed.field, parsed.call)).collect()
    }
}

/// The package in a folder, and then the project's packages that it imports, directly or not.
fn with_imports(program: &Program<'_>, folder: String) -> Vec<Arc<GoPackage>> {
    let (mut seen, mut level) = (BTreeSet::from([folder.clone()]), vec![folder]);
    let mut packages = Vec::new();
    while !level.is_empty() {
        let read = |folder: String| program.package(&folder).map(|it| (imported_folders(&it), it));
        for (imported, package) in std::mem::take(&mut level).map_in_parallel(read).flatten() {
            level.extend(imported.into_iter().filter(|folder| seen.insert(folder.clone())));
            packages.push(package);
        }
    }
    packages
}
