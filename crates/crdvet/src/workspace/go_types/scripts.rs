//! What a project's Makefile and scripts do to controller-gen's output, where they name its files.

use crdvet_gosource::files::{folder_of, join, name_of};
use crdvet_gosource::{ApiKind, SourceFiles};

use super::GoProject;
use crate::ordering::distinct;

/// The lines that name a YAML file and remove it or change it in place.
pub(super) struct Scripts {
    removals: Vec<String>,
    edits: Vec<String>,
}

impl Scripts {
    /// Looks in the modules of these kinds, and in the folder above each, since an API is often a module of its own.
    pub fn read<'k>(project: &GoProject<'_>, kinds: impl Iterator<Item = &'k ApiKind>) -> Self {
        let modules = kinds
            .flat_map(|kind| &kind.versions)
            .filter_map(|version| version.declared.package.module.as_ref());
        let is_api = |folder: &&str| matches!(name_of(folder), "api" | "apis");
        let tops =
            distinct(modules.map(|module| {
                Some(module.folder()).filter(is_api).map_or(module.folder(), folder_of)
            }));
        let scripts = |folder: String| {
            project
                .list(&folder)
                .into_iter()
                .filter(|name| name.ends_with(".sh"))
                .map(move |name| join(&folder, &name))
        };
        let paths = tops.into_iter().flat_map(|top| {
            scripts(join(top, "hack"))
                .chain(scripts(join(top, "scripts")))
                .chain([join(top, "Makefile")])
        });
        let mut found = Self { removals: Vec::new(), edits: Vec::new() };
        for bytes in paths.filter_map(|path| project.read(&path)) {
            for line in
                String::from_utf8_lossy(&bytes).lines().filter(|line| line.contains(".yaml"))
            {
                let has = |wanted: &[&str]| {
                    line.split_whitespace()
                        .any(|word| wanted.contains(&word.trim_start_matches(['@', '-'])))
                };
                found.removals.extend(has(&["rm"]).then(|| line.to_owned()));
                found.edits.extend(has(&["i", "pi", "i.bak", "inplace"]).then(|| line.to_owned()));
            }
        }
        found
    }

    pub fn delete(&self, kind: &ApiKind) -> bool {
        let stem = format!("{}_{}", kind.group, kind.name.to_lowercase());
        self.removals.iter().any(|line| line.contains(&stem))
    }

    pub fn edit(&self, path: &str) -> bool {
        let folder = name_of(folder_of(path));
        let names = [format!("{folder}/{}", name_of(path)), format!("crd/{folder}/*.yaml")];
        self.edits.iter().any(|line| names.iter().any(|name| line.contains(name)))
    }
}
