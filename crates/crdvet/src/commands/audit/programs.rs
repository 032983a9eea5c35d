//! Reads the programs that a project ships, for the rules on their permissions.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crdvet_deploy::rbac::RbacRole;
use crdvet_gosource::{Dependencies, Program, SourceFiles};

use crdvet_project::go::GoProject;
use crdvet_project::parallel::InParallel;
use crdvet_rules::rbac::ShippedProgram;
use crdvet_rules::{FileId, Role, words};
use foldhash::HashSet;

use super::Audit;
use crate::settings::InlineIgnore;
use crate::workspace::confined;

impl<'a> Audit<'a> {
    pub(super) fn shipped_programs(&mut self, go: Option<&GoProject<'_>>) -> Vec<ShippedProgram> {
        let has_workload = self.summaries().any(|(_, it)| it.is_chart || it.parts.has_workload());
        if !has_workload || !self.settings.engine.reviews_access() {
            return Vec::new();
        }

        let (repository, workspace) = (self.repository, self.workspace);
        let mains = repository.main_files(self.scan.skipped_of_project());
        let Some(&first) = mains.first() else { return Vec::new() };
        let files: &dyn SourceFiles = match go {
            Some(project) => project,
            None => &workspace.file(first).store,
        };
        // The checks of types report on all that their own `Program` has read, so they cannot share it.
        let program = Program::new(files, Dependencies::Unread);
        let read = |main: FileId| (main, confined(|| repository.shipped_program(&program, main)));
        let mut programs = Vec::new();
        for (main, outcome) in mains.map_in_parallel(read) {
            match outcome {
                Ok(shipped) => programs.extend(shipped),
                Err(failure) => self.checked.add(main, [Arc::unwrap_or_clone(failure)]),
            }
        }
        programs
    }

    /// The roles outside charts and bundles. controller-gen may have written them.
    pub(super) fn plain_roles(&self) -> Vec<(FileId, &'a RbacRole)> {
        let plain = self.summaries().filter(|(file, _)| file.role == Role::Plain);
        plain
            .flat_map(|(file, summary)| summary.parts.roles().map(|role| (file.id, role)))
            .collect()
    }

    /// A pass says what it did not check.
    pub(super) fn note_unchecked_calls(&mut self, programs: &[ShippedProgram]) {
        let is_checked = |program: &&ShippedProgram| program.is_checked.load(Ordering::Relaxed);
        let workspace = self.workspace;
        if let Some(first) = programs
            .iter()
            .find(|it| it.access.makes_requests())
            .filter(|_| !programs.iter().any(|it| is_checked(&it)))
        {
            self.checked.notices.push(format!(
                "the permissions that {} needs were not checked: no installation whose roles are all at hand was found to run it",
                workspace.name(first.file)
            ));
        }
        for program in programs.iter().filter(is_checked) {
            let calls = program.access.possible_needs().unknown_calls;
            let Some(first) = calls.first() else { continue };
            self.checked.notices.push(format!(
                "no permission was checked for {} of {} whose kind or client cannot be inferred, as at {}:{}",
                words::count(calls.len(), "call"),
                workspace.name(program.file),
                workspace.name(workspace.at_whole_path(program.file, &first.file.path)),
                first.line()
            ));
        }
    }

    /// A Go file with a finding about a call counts as checked, and its `// +crdvet:ignore` comments hold.
    pub(super) fn read_ignores_in_programs(&mut self) {
        let checked = &mut self.checked;
        let about_calls =
            checked.findings.iter().filter(|it| it.facts.rule.is_about_installations());
        let files: HashSet<_> = about_calls.map(|found| found.file).collect();
        let is_go = |file| files.contains(&file) && self.workspace.name(file).ends_with(".go");
        for skipped in checked.skipped.extract_if(.., |skipped| is_go(skipped.file)) {
            let bytes = self.workspace.bytes(skipped.file).unwrap_or_default();
            let ignores = InlineIgnore::find_in_go(&String::from_utf8_lossy(&bytes));
            checked.inline_ignores.extend(ignores.into_iter().map(|ignore| (skipped.file, ignore)));
            checked.files.push(skipped.file);
        }
    }
}
