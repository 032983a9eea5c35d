//! Compares an API server's generated OpenAPI with its Go types.

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_gosource::{Dependencies, Program};
use crdvet_rules::FileId;

use crate::checked::Checked;
use crate::settings::Settings;
use crate::workspace::{Workspace, confined};

pub(super) fn check(
    workspace: &Workspace,
    settings: &Settings,
    (id, tree): (FileId, &Arc<Tree>),
    checked: &mut Checked,
) {
    let file = workspace.file(id);
    // What is in a module cache differs from machine to machine, and `audit`'s findings must not.
    let program = Program::new(&file.store, Dependencies::Unread);
    let (drift, coverage) = match confined(|| file.compare_models(&program, Arc::clone(tree))) {
        Ok(compared) => compared,
        Err(failure) => return checked.add(id, [failure]),
    };
    let path = file.go_path();
    let file_id = |target: &str| workspace.neighbour(id, &way_from(&path, target));
    checked.add(id, settings.engine.check_stale_models(tree, &drift.differences, &file_id));
    checked.notices.extend(coverage.unparsed.iter().map(|path| {
        let (broken, generated) = (workspace.name(file_id(path)), &file.name);
        format!("{broken} does not parse, so its package was not compared with {generated}")
    }));
}

/// From the folder of one file to another file.
fn way_from(file: &str, target: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (file.split('/').collect(), target.split('/').collect());
    let folders = &from[..from.len() - 1];
    let shared = folders.iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(folders.len() - shared) + &to[shared..].join("/")
}
