//! What the packages of a generated file's types say: their models' names, and their API groups.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::package::GoPackage;
use crate::program::Program;

pub(super) struct ModelNames<'p> {
    program: &'p Program<'p>,
    /// The folder of the generated file.
    folder: &'p str,
    /// By import path, and then by type.
    names: HashMap<String, HashMap<String, String>>,
    /// The API groups of each package that has been looked up, by import path.
    pub groups: BTreeMap<String, BTreeSet<String>>,
}

impl<'p> ModelNames<'p> {
    pub fn new(program: &'p Program<'p>, folder: &'p str) -> Self {
        Self { program, folder, names: HashMap::default(), groups: BTreeMap::new() }
    }

    pub fn generated_import_path(&self) -> String {
        self.program.import_path_of(self.folder)
    }

    /// What a type's `OpenAPIModelName()` returns. The path is empty for the generated file's own package.
    pub fn get(&mut self, import_path: &str, go_type: &str) -> Option<String> {
        if !self.names.contains_key(import_path) {
            let package = match import_path {
                "" => self.program.package(self.folder),
                _ => (self.program.module(self.folder))
                    .and_then(|module| self.program.find_source(&module, import_path)),
            };
            let groups = package.iter().flat_map(|package| declared_groups(package)).collect();
            let path = if import_path.is_empty() {
                self.generated_import_path()
            } else {
                import_path.into()
            };
            self.groups.insert(path, groups);
            let names = package.as_deref().map(declared_names).unwrap_or_default();
            self.names.insert(import_path.to_owned(), names);
        }
        self.names[import_path].get(go_type).cloned()
    }
}

fn declared_names(package: &GoPackage) -> HashMap<String, String> {
    let mut names = HashMap::default();
    for file in &package.files {
        for method in file.functions.iter().filter(|method| method.name == "OpenAPIModelName") {
            // The server asks a value for its name, so a pointer receiver's method is not seen.
            if let Some(receiver) = method.receiver.as_ref().filter(|receiver| !receiver.is_pointer)
                && let Some(name) =
                    file.body(method).ok().and_then(|body| body.into_result()?.string())
            {
                names.insert(receiver.type_name.clone(), name);
            }
        }
    }
    names
}

/// The `+groupName` marker, and the constant that goes with it by convention.
fn declared_groups(package: &GoPackage) -> impl Iterator<Item = String> {
    package.files.iter().flat_map(|file| {
        let markers = file.comments.iter().flat_map(|group| file.markers_in(group));
        let marked = markers.filter_map(|span| file.text[span].strip_prefix("+groupName="));
        let constants =
            file.constants.iter().filter(|constant| constant.name.ends_with("GroupName"));
        let valued = constants.filter_map(|constant| constant.value.as_ref()?.as_str());
        marked.chain(valued).map(|group| group.trim().to_owned())
    })
}
