//! Passes over generated OpenAPI that only tools read.

use crdvet_project::{SkipReason, Skipped};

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
    if generated.is_empty() {
        return;
    }
    let is_the_projects =
        |skipped: &&Skipped| !matches!(skipped.reason, SkipReason::Vendored | SkipReason::TestData);
    let others = scan.skipped.iter().filter(is_the_projects).map(|skipped| skipped.file);
    let inputs: Vec<_> = others.chain(generated.clone()).collect();
    let is_complete = !scan.skipped.iter().any(|skipped| skipped.reason.is_deliberate());
    let unserved = workspace.unserved(&generated, &inputs, is_complete);
    scan.set_aside(SkipReason::UnservedGo, |file| unserved.contains(&file.id));
}
