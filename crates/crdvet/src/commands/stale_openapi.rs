//! Compares an API server's generated OpenAPI with its Go types, for `audit` and `drift`.

use crdvet_document::Tree;
use crdvet_gosource::openapi::{self, Generated};
use crdvet_gosource::{Dependencies, Program};
use crdvet_project::go::{GoProject, module_cache};
use crdvet_project::{SkipReason, Skipped};
use crdvet_rules::words::count;
use crdvet_rules::{self as rules, FileId};

use crate::checked::Checked;
use crate::settings::Settings;
use crate::workspace::{Workspace, confined};

/// What is in a module cache differs from machine to machine, and `audit`'s findings must not.
pub(super) fn audit(
    workspace: &Workspace,
    settings: &Settings,
    (id, tree): (FileId, &Tree),
    checked: &mut Checked,
) {
    let program = Program::new(&workspace.file(id).store, Dependencies::Unread);
    match confined(|| compare(workspace, settings, &program, (id, tree), false)) {
        Ok(compared) => compared.add_to(checked, id),
        Err(failure) => checked.add(id, [failure]),
    }
}

/// Checks each generated file of a project that a server may serve, and says whether any model was compared.
pub(super) fn drift(
    workspace: &Workspace,
    settings: &Settings,
    project: &GoProject<'_>,
    checked: &mut Checked,
) -> bool {
    let generated = project.generated_openapi();
    let unserved = workspace.unserved(generated, &project.go_files(), false);
    let skipped = |&file| Skipped { file, reason: SkipReason::UnservedGo, is_named: false };
    checked.skipped.extend(unserved.iter().map(skipped));
    let mut has_compared = false;
    for &id in generated.iter().filter(|id| !unserved.contains(id)) {
        let tree = match workspace.tree(id) {
            Ok(tree) => tree,
            Err(cause) => {
                checked.add(id, [rules::input::unreadable(cause)]);
                continue;
            }
        };
        checked.add(id, rules::input::faults(&tree, &[]));
        let program = Program::new(
            &workspace.file(id).store,
            Dependencies::AtHand { module_cache: module_cache() },
        );
        let compared = compare(workspace, settings, &program, (id, &tree), true);
        let all = Generated::of(&tree).map_or(0, |generated| generated.models.len());
        let mut notice = format!(
            "{}: compared {} with the project's Go types",
            workspace.name(id),
            count(compared.models, "model")
        );
        if all > compared.models {
            notice += &format!(", and not the other {}", all - compared.models);
        }
        if compared.unknown_fields > 0 {
            notice +=
                &format!("; the type of {} is unknown", count(compared.unknown_fields, "field"));
        }
        checked.notices.push(notice);
        checked.files.push(id);
        checked.documents += 1;
        checked.counts.models += compared.models;
        has_compared |= compared.models > 0;
        compared.add_to(checked, id);
    }
    has_compared
}

struct Compared {
    findings: Vec<rules::Finding>,
    models: usize,
    unknown_fields: usize,
    notices: Vec<String>,
}

impl Compared {
    fn add_to(self, checked: &mut Checked, generated: FileId) {
        checked.add(generated, self.findings);
        checked.notices.extend(self.notices);
    }
}

fn compare(
    workspace: &Workspace,
    settings: &Settings,
    program: &Program<'_>,
    (id, tree): (FileId, &Tree),
    is_gate: bool,
) -> Compared {
    let file = workspace.file(id);
    let path = file.go_path();
    let mut drift = openapi::compare(program, &path, tree);
    let absent = drift.absent_packages(program, |folder| file.store.subfolders(folder));
    for package in file.generated_for(program, absent) {
        drift.expect_package(program, &package);
    }
    let file_id = |target: &str| workspace.neighbour(id, &way_from(&path, target));
    let unparsed = |path: &String| {
        let (broken, generated) = (workspace.name(file_id(path)), &file.name);
        format!("{broken} does not parse, so its package was not compared with {generated}")
    };
    Compared {
        notices: drift.unparsed.iter().map(unparsed).collect(),
        findings: settings.engine.check_stale_models(tree, &drift.stale, &file_id, is_gate),
        models: drift.compared_models,
        unknown_fields: drift.unknown_fields,
    }
}

/// From the folder of one file to another file.
fn way_from(file: &str, target: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (file.split('/').collect(), target.split('/').collect());
    let folders = &from[..from.len() - 1];
    let shared = folders.iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(folders.len() - shared) + &to[shared..].join("/")
}
