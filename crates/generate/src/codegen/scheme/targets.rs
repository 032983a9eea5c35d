//! The packages that a generator is run on.
//!
//! Those with its output are. A tag alone proves little, since doc.go is copied from project to project.
//! So a package with no output counts only beside one that has some: as another version of its group, or
//! as another group in the same folder of APIs. It also counts if another of these generators is run on it.

use std::sync::Arc;

use crdvet_gosource::GoPackage;
use crdvet_gosource::files::{folder_of, join, name_of};

use crate::codegen::{CodeContext, CodeGenerator};

/// The generators that write into their input's own folder.
const IN_PACKAGE: [CodeGenerator; 4] = [
    CodeGenerator::Deepcopy,
    CodeGenerator::Conversion,
    CodeGenerator::Defaulter,
    CodeGenerator::Register,
];

pub(crate) struct Target {
    /// Of the generated file.
    pub path: String,
    /// `None` if the folder holds only generated code.
    pub package: Option<Arc<GoPackage>>,
    pub is_committed: bool,
}

/// A package with a file that does not parse is left out, since any type may seem to be gone.
pub(super) fn of(generator: CodeGenerator, context: &CodeContext<'_>) -> Vec<Target> {
    let outputs: Vec<&str> = context.outputs_of(generator).collect();
    let target = |path: String, is_committed: bool| {
        let package = (context.program.package(folder_of(&path)))
            .filter(|package| super::files_by_hand(package).next().is_some());
        // A generated file that is part of the package gets its own finding.
        let is_sound = |package: &Arc<GoPackage>| {
            super::files_by_hand(package).all(|file| file.fault.is_none())
        };
        package.as_ref().is_none_or(is_sound).then_some(Target { path, package, is_committed })
    };
    let committed = outputs.iter().filter_map(|path| target((*path).to_owned(), true));
    let absent = context.tagged.iter().filter_map(|folder| {
        if outputs.iter().any(|path| folder_of(path) == *folder) {
            return None;
        }
        let is_input = |(other, path): &(CodeGenerator, String)| {
            IN_PACKAGE.contains(other) && folder_of(path) == *folder
        };
        let neighbour =
            (outputs.iter().find(|path| is_beside(context, folder, folder_of(path))))
                .or_else(|| outputs.first().filter(|_| context.outputs.iter().any(is_input)))?;
        let path = join(folder, name_of(neighbour));
        // controller-gen reads the same tags, and gives its file the same name.
        let is_anothers = (context.program.files().read(&path))
            .is_some_and(|bytes| memchr::memmem::find(&bytes, b"// Code generated ").is_some());
        if is_anothers { None } else { target(path, false) }
    });
    committed.chain(absent).collect()
}

/// APIs are laid out as `apis/GROUP/VERSION`, and a group's internal types are in `apis/GROUP`.
fn is_beside(context: &CodeContext<'_>, folder: &str, other: &str) -> bool {
    let module_of =
        |folder| context.program.module(folder).map(|module| module.folder().to_owned());
    let (parent, others_parent) = (folder_of(folder), folder_of(other));
    (folder_of(parent) == folder_of(others_parent) || parent == other || others_parent == folder)
        && module_of(folder) == module_of(other)
}
