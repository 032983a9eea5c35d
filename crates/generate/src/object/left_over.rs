//! A file of copy methods that no type asks for any more. Neither generator deletes it.

use std::sync::Arc;

use crdvet_gosource::files::join;
use crdvet_gosource::{GeneratorRelease, GoPackage, Program, Site, TypeRef};

use super::committed::is_kept_by_hand;
use super::{CopyFault, FILE_NAME, ObjectGenerator, markers, parse};
use crate::codegen::ExpectedFile;
use crate::{Committed, Comparable, Context, Drift, Generator, Header};

pub(super) struct LeftOver {
    /// `None` if the folder has no other Go.
    pub package: Option<Arc<GoPackage>>,
}

/// Those of controller-gen's files in these folders that it would not write today.
pub fn left_over_copies<'f>(
    program: &Program<'_>,
    folders: impl IntoIterator<Item = &'f str>,
    release: GeneratorRelease,
) -> Vec<ExpectedFile> {
    let gets_no_file = |package: &Arc<GoPackage>| {
        // A struct is what nearly every package has, and it spares working out the whole file.
        let is_copied = |declared: &TypeRef| {
            !declared.declaration().fields().is_empty() && declared.method("DeepCopy").is_none()
        };
        let enabled = markers::enabled_types(package, release, &mut Vec::new());
        let context = Context { program, roots: std::slice::from_ref(package), release };
        let generator = ObjectGenerator { header: Header::Committed };
        !enabled.iter().any(|(declared, _)| is_copied(declared))
            && generator.generate(&context).is_ok_and(|artifacts| artifacts.is_empty())
    };
    let left_over = folders.into_iter().filter_map(|folder| {
        let package = program.package(folder);
        package.as_ref().is_none_or(gets_no_file).then(|| ExpectedFile {
            path: join(folder, FILE_NAME),
            content: Box::new(LeftOver { package }),
        })
    });
    left_over.collect()
}

impl Comparable for LeftOver {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let Some(file) = committed.file.map(parse) else { return Drift::default() };
        let is_hand_kept = is_kept_by_hand(&file);
        let difference = match (file.fault, file.functions.first()) {
            (Some(fault), _) => {
                CopyFault::Unreadable(fault.message).of_file(Some(fault.offset..fault.offset), None)
            }
            (None, Some(first)) if !is_hand_kept => {
                let package = self.package.as_ref();
                let declared = (first.receiver.as_ref())
                    .and_then(|receiver| package?.get(&receiver.type_name));
                let clause = || {
                    let file = package?.files.first()?;
                    Some(Site::new(file, file.clause..file.clause))
                };
                let source = declared.map(|declared| declared.site()).or_else(clause);
                CopyFault::LeftOver.of_file(Some(first.span.start..first.name_span.end), source)
            }
            // deepcopy-gen writes a file with no method for a tagged package that has nothing to copy.
            (None, _) => return Drift::default(),
        };
        Drift { differences: vec![difference], gaps: Vec::new() }
    }
}
