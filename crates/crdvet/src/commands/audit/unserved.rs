//! Passes over generated OpenAPI that no server serves.

use crdvet_project::SkipReason;

use super::Audited;
use crate::workspace::{Scan, Scanned, Workspace};

/// A user who names the file, or its folder below a module's top, means it to be judged as a server's.
pub(super) fn set_aside(workspace: &Workspace, scan: &mut Scan<Audited>) {
    let is_in_doubt = |file: &&Scanned<Audited>| {
        let source = workspace.file(file.id);
        let is_folder_named = || {
            scan.repository.listed(file.id).depth == 1
                && !source.store.is_file(&source.path.with_file_name("go.mod"))
        };
        !file.is_named
            && file.value.summary.has_openapi
            && file.value.is_generated_go
            && !is_folder_named()
    };
    let generated: Vec<_> = scan.files.iter().filter(is_in_doubt).map(|file| file.id).collect();
    let unserved = workspace.unserved(&generated, &scan.skipped);
    scan.set_aside(SkipReason::UnservedGo, |file| unserved.iter().any(|(id, _)| *id == file.id));
}
