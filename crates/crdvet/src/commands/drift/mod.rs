//! `crdvet drift`: whether the files in a repository are what its generator makes.

mod copy;
mod generator;
mod planned;
mod range;
mod scratch;
mod types;
mod unseen;

use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_project::{Origin, SkipReason, Skipped, Store};
use crdvet_rules::diff::{self as changes, ComparedFile};
use crdvet_rules::{self as rules, FileId};
use foldhash::HashSet;

pub(super) use planned::plan_notices;

use super::{diff, go_source};
use crate::checked::Checked;
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::workspace::Workspace;
use scratch::{Changed, Scratch};

pub(super) use types::project_root;

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let options = &settings.options;
    let commits = options.each_commit.as_deref().map(range::commits).transpose()?;
    let has_generator = !options.generator.is_empty();
    let scratch = has_generator.then(Scratch::of_working_folder).transpose()?;
    let mut checked = Checked::default();
    // On a commit, or else on the work tree.
    let check = |commit: Option<&str>, checked: &mut Checked| match &scratch {
        None => types::check(workspace, settings, commit.map(short_id), checked),
        Some(scratch) => {
            commit.map_or(Ok(()), |id| scratch.check_out(id))?;
            Drift { workspace, settings, scratch, checked }.generate(commit.map(short_id))
        }
    };
    let Some(commits) = commits else {
        check(None, &mut checked)?;
        return Ok(checked);
    };
    for (id, title) in commits {
        let (known, short) = (checked.findings.len(), short_id(&id));
        let at_commit = |error: Error| error.within(&format!("at commit {short} ({title})"));
        check(Some(&id), &mut checked).map_err(at_commit)?;
        let differences =
            checked.findings[known..].iter().filter(|found| settings.fails(&found.facts)).count();
        if differences > 0 {
            let commit = workspace.add(&Store::Memory(Arc::default()), short.into(), short);
            checked.add(commit, [rules::drift::commit(&id, &title, differences)]);
        }
    }
    Ok(checked)
}

fn short_id(id: &str) -> &str {
    &id[..id.len().min(12)]
}

struct Drift<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    scratch: &'a Scratch,
    checked: &'a mut Checked,
}

/// A file that the generator changed, on each side that has it.
struct Drifted {
    path: String,
    committed: FileId,
    generated: FileId,
    old: Option<Arc<Tree>>,
    new: Option<Arc<Tree>>,
}

impl Drift<'_> {
    /// Runs the generator once, on a commit or else on the work tree.
    fn generate(&mut self, commit: Option<&str>) -> Result<()> {
        let (workspace, scratch) = (self.workspace, self.scratch);
        let before = scratch.snapshot()?;
        let mut paths = scratch.files(&before)?;
        let times = scratch.write_times(&paths);
        generator::run(scratch, &self.settings.options.generator)?;
        let changes = scratch.changes(&before, &scratch.snapshot()?)?;
        if changes.is_empty() && times == scratch.write_times(&paths) {
            let at = commit.map(|commit| format!(" at {commit}")).unwrap_or_default();
            self.checked.notices.push(format!(
                "the generator wrote no file{at} that git would track, so this run shows no more than that"
            ));
        }
        let name =
            |path: &str| commit.map_or_else(|| scratch.shown(path), |id| format!("{id}:{path}"));
        // Generated Go is read in its module, which the copy has as the generator left it.
        let add = |path: &str, name, origin, content: Option<Vec<u8>>| {
            let is_present = content.is_some();
            let id = workspace.push_content(
                scratch.copy_of(path),
                name,
                origin,
                content.unwrap_or_default(),
            );
            (id, is_present.then(|| workspace.tree(id).ok()).flatten())
        };
        let mut drifted = Vec::new();
        for Changed { path, old, new } in changes {
            let (committed, old) = add(&path, name(&path), Origin::Stored, old);
            if self.settings.config.statements.excludes(&scratch.original(&path), false) {
                let reason = SkipReason::Excluded;
                self.checked.skipped.push(Skipped { file: committed, reason, is_named: false });
                continue;
            }
            let label = format!("{} (generated)", name(&path));
            let (generated, new) = add(&path, label, Origin::Generated { of: committed }, new);
            paths.extend(old.is_none().then(|| path.clone()));
            drifted.push(Drifted { path, committed, generated, old, new });
        }
        let original = |path: &String| {
            workspace.push(&Store::Disk, scratch.original(path), name(path), Origin::Stored)
        };
        self.checked.files.extend(paths.iter().map(original));
        self.report_differences(&drifted);
        if commit.is_none() {
            let generated =
                drifted.iter().filter_map(|file| Some((file.generated, file.new.clone()?)));
            go_source::lead_from_working_folder(
                workspace,
                &generated.collect::<Vec<_>>(),
                self.checked,
            );
        }
        Ok(())
    }

    fn report_differences(&mut self, drifted: &[Drifted]) {
        let side = |pick: fn(&Drifted) -> (FileId, &Option<Arc<Tree>>)| -> Vec<_> {
            let files = drifted.iter().map(|file| (file, pick(file)));
            files
                .filter_map(|(file, (id, tree))| {
                    Some(ComparedFile::new(id, &file.path, tree.as_ref()?))
                })
                .collect()
        };
        let (old, new) =
            (side(|file| (file.committed, &file.old)), side(|file| (file.generated, &file.new)));
        let comparisons = changes::comparisons(&old, &new);
        self.checked.documents += comparisons.len();
        diff::count_compared(&comparisons, self.checked);
        let mut explained = HashSet::default();
        for (comparison, findings) in
            comparisons.iter().zip(diff::compare(self.settings, &comparisons))
        {
            for (id, mut finding) in findings {
                // Of many OpenAPI documents, only those that a finding points at are accounted for.
                let is_concerned = |file: &ComparedFile<'_>| {
                    comparison.crd().is_some()
                        || file.id == id
                        || finding.related.iter().any(|related| related.file == Some(file.id))
                };
                explained.extend(comparison.files().filter(is_concerned).map(|file| file.relative));
                rules::drift::advise_to_regenerate(&mut finding);
                self.checked.add(id, [finding]);
            }
        }
        for file in drifted {
            if !(explained.contains(&*file.path) && file.others_are_equal()) {
                let finding = rules::drift::file(file.old.as_deref(), file.new.as_deref());
                self.checked.add(file.committed, [finding]);
            }
        }
    }
}

impl Drifted {
    /// Whether all that `diff` does not compare, such as a Deployment beside a CRD, stays as it is.
    fn others_are_equal(&self) -> bool {
        let [old, new] = [&self.old, &self.new].map(|tree| {
            let documents = tree.iter().flat_map(|tree| tree.documents());
            documents.filter(|&document| !changes::is_schema(document)).collect::<Vec<Node<'_>>>()
        });
        let is_readable =
            [&self.old, &self.new].into_iter().flatten().all(|tree| tree.faults().is_empty());
        is_readable
            && old.len() == new.len()
            && old.iter().zip(&new).all(|(old, new)| old.same_value(*new))
    }
}
