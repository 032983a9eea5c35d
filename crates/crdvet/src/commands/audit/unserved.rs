//! Passes over generated OpenAPI that only tools read.

use super::Audited;
use crate::skipped::{SkipReason, Skipped};
use crate::workspace::{Scan, Scanned, Workspace};

/// A user who names the file, or its folder below a module's top, means it to be judged as a server's.
pub(super) fn set_aside(workspace: &Workspace, scan: &mut Scan<Audited>) {
    let is_in_doubt = |file: &&Scanned<Audited>| {
        let own = workspace.file(file.id);
        let is_folder_named =
            || file.depth == 1 && !own.store.is_file(&own.path.with_file_name("go.mod"));
        !file.is_named
            && file.value.summary.has_openapi
            && own.path.extension().is_some_and(|extension| extension == "go")
            && !is_folder_named()
    };
    let generated: Vec<_> = scan.files.iter().filter(is_in_doubt).map(|file| file.id).collect();
    if generated.is_empty() {
        return;
    }
    let is_own = |it: &&Skipped| !matches!(it.reason, SkipReason::Vendored | SkipReason::TestData);
    let others = scan.skipped.iter().filter(is_own).map(|skipped| skipped.file);
    let inputs: Vec<_> = others.chain(generated.clone()).collect();
    let is_complete = !scan.skipped.iter().any(|skipped| skipped.reason.is_deliberate());
    let unserved = workspace.unserved(&generated, &inputs, is_complete);
    scan.files.retain(|file| !unserved.contains(&file.id));
    let skipped = |file| Skipped { file, reason: SkipReason::UnservedGo, is_named: false };
    scan.skipped.extend(unserved.into_iter().map(skipped));
}
