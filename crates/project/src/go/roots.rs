//! The packages that controller-gen's `paths=` name (`LoadRootsWithConfig` in pkg/loader/loader.go),
//! and those that their types import.

use std::path::Path;
use std::sync::Arc;

use crdvet_generate::ApiKind;
use crdvet_gosource::files::join;
use crdvet_gosource::{GoPackage, PackageLocation, Program};

use crate::error::{AccessError, Result};
use crate::parallel::InParallel;

/// Reads the packages of other modules that these kinds use, all at once. A generator would come to
/// them one by one, while every other thread waits for the same package.
pub fn read_dependencies(program: &Program<'_>, kinds: &[ApiKind]) {
    let versions = kinds.iter().flat_map(|kind| &kind.versions);
    let roots = versions.filter(|version| !version.is_skipped);
    let importers = program.dependencies_of(roots.map(|version| version.declared.clone()));
    importers.map_in_parallel(|(path, importer)| program.import(&importer, &path));
}

/// `here` is the whole path of the working folder. Gives the packages of each pattern, in the order
/// in which controller-gen loads the patterns: import paths first.
pub fn root_packages(
    program: &Program<'_>,
    here: &str,
    patterns: &[String],
) -> Result<Vec<Vec<Arc<GoPackage>>>> {
    // All import paths are loaded in one go.
    let mut by_pattern = vec![Vec::new()];
    for pattern in patterns {
        let (start, is_recursive) =
            pattern.strip_suffix("/...").map_or((&**pattern, false), |start| (start, true));
        let module = program.module(here);
        let is_folder = start.starts_with('.') || Path::new(start).is_absolute();
        let folder = match is_folder {
            true => Some(join(here, start)),
            false => module.as_ref().and_then(|module| module.project_folder(start)),
        };
        let matched: Vec<_> = match (folder, module) {
            (Some(folder), _) if is_recursive => {
                let mut folders = Vec::new();
                add_folders(folder, &mut folders);
                folders.iter().map_in_parallel(|folder| program.package(folder)).flatten().collect()
            }
            (Some(folder), _) => Vec::from_iter(program.package(&folder)),
            (None, Some(module)) => {
                let mut folders = Vec::new();
                let PackageLocation::Dependency(places) =
                    module.location(start, super::module_cache().as_deref())
                else {
                    continue;
                };
                let top = places.into_iter().find(|folder| Path::new(folder).is_dir());
                top.iter().for_each(|top| {
                    if is_recursive {
                        add_folders(top.clone(), &mut folders)
                    } else {
                        folders.push(top.clone())
                    }
                });
                let import_path = |folder: &String| {
                    format!("{start}{}", &folder[top.as_ref().map_or(0, String::len)..])
                };
                folders
                    .iter()
                    .filter_map(|folder| program.import_from(&module, &import_path(folder)))
                    .collect()
            }
            (None, None) => Vec::new(),
        };
        // controller-gen takes a folder whose only Go is tests, or is left out by build tags.
        let has_go =
            || program.files().list(&join(here, start)).iter().any(|name| name.ends_with(".go"));
        if matched.is_empty() && !has_go() {
            return Err(AccessError::cannot(
                "load",
                format!("paths={pattern}"),
                "there is no Go package there",
            ));
        }
        if matched.iter().any(|package| package.module.is_none()) {
            return Err(AccessError::cannot(
                "load",
                format!("paths={pattern}"),
                "there is no go.mod in that folder or above it",
            ));
        }
        if is_folder { by_pattern.push(matched) } else { by_pattern[0].extend(matched) }
    }
    Ok(by_pattern)
}

/// As `./...` does (`go help packages`), though controller-gen also enters nested modules.
fn add_folders(top: String, folders: &mut Vec<String>) {
    let entries = Path::new(&top).read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
        let name = entry.file_name();
        if let Some(name) = name.to_str().filter(|name| !super::is_hidden_from_go(name)) {
            add_folders(join(&top, name), folders);
        }
    }
    folders.push(top);
}
