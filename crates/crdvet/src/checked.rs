//! What a command gathers. The pipeline locates and filters it, and makes a report of it.

use std::sync::Arc;

use crdvet_project::{Repository, SkipReason, Skipped};
use crdvet_rules::{self as rules, CrdMetrics, FileId, words};

use crate::error::{Error, Result};
use crate::report::{Counts, Details, StoredObject};
use crate::settings::InlineIgnore;
use crate::workspace::{Dumps, ObjectFiles, Scan, Schemas, Workspace};

#[derive(Default)]
pub(crate) struct Checked {
    pub findings: Vec<Found>,
    /// The files that were checked.
    pub files: Vec<FileId>,
    /// The files that things were only looked up in.
    pub consulted: Vec<FileId>,
    pub documents: usize,
    pub crds: usize,
    pub counts: Counts,
    /// That of the inputs, or for `diff` of the new side.
    pub repository: Option<Arc<Repository>>,
    pub skipped: Vec<Skipped>,
    /// Things to know that are no finding.
    pub notices: Vec<String>,
    pub inline_ignores: Vec<(FileId, InlineIgnore)>,
    pub metrics: Vec<(FileId, CrdMetrics)>,
    pub details: Details,
    /// For `diff --objects`.
    pub stored: Option<Vec<StoredObject>>,
}

/// A finding in its file, before the settings have had their say.
pub(crate) struct Found {
    pub file: FileId,
    /// Shared by the files of equal content.
    pub facts: Arc<rules::Finding>,
    /// With `--history`, the release in which the fault first appeared.
    pub since: Option<Arc<str>>,
}

impl Checked {
    pub fn of<T>(workspace: &Workspace, scan: &Scan<T>) -> Self {
        let mut checked = Self::default();
        checked.take_in(workspace, scan);
        checked
    }

    /// Counts a scan's files, and takes in what was skipped or could not be read.
    pub fn take_in<T>(&mut self, workspace: &Workspace, scan: &Scan<T>) {
        self.repository = Some(scan.repository.clone());
        for file in &scan.files {
            let content = &file.content;
            self.files.push(file.id);
            self.documents += content.documents;
            self.crds += content.crds;
            self.counts.models += content.models;
            self.counts.objects += content.objects;
            self.add(file.id, content.faults.iter().cloned());
            self.inline_ignores
                .extend(content.ignores.iter().map(|ignore| (file.id, ignore.clone())));
            self.notices.extend(content.encrypted.iter().map(|line| {
                let document = format!("the document at {}:{line}", workspace.name(file.id));
                format!("skipped: {}", SkipReason::Encrypted.sentence(&document))
            }));
        }
        for (file, failure) in &scan.failures {
            self.files.push(*file);
            self.add(*file, [failure.clone()]);
        }
        self.skipped.extend(&scan.skipped);
        self.notices.extend(scan.notices.iter().cloned());
        // A file that is named and skipped has a line of its own.
        let is_listed = |id: &FileId| {
            scan.skipped.iter().any(|skipped| skipped.is_named && skipped.file == *id)
        };
        for input in scan.barren.iter().filter(|input| !input.is_absent()) {
            if !input.files.first().is_some_and(is_listed) {
                self.notices.push(format!("found nothing to check in {}", input.name));
            }
        }
    }

    /// As [`Self::consult`], for the objects of a cluster.
    pub fn consult_dumps<T>(
        &mut self,
        workspace: &Workspace,
        dumps: Dumps<T>,
        flag: &str,
    ) -> Result<()> {
        let mut other = Self::of(workspace, &dumps.scan);
        other.files.extend(dumps.streamed);
        other.documents += dumps.streamed_objects;
        other.add_each(dumps.faults);
        self.consult(workspace, &dumps.scan, other, ("Kubernetes object", flag))
    }

    /// For inputs that are not checked: only what cannot be read there is reported. `flag` gave them.
    fn consult<T>(
        &mut self,
        workspace: &Workspace,
        scan: &Scan<T>,
        other: Self,
        (wanted, flag): (&str, &str),
    ) -> Result<()> {
        other.require_input(workspace, &format!("{wanted} in {flag}"))?;
        let is_checked: foldhash::HashSet<_> = self.files.iter().copied().collect();
        let is_new = |file: &FileId| !is_checked.contains(file);
        self.findings.extend(other.findings.into_iter().filter(|found| is_new(&found.file)));
        self.consulted.extend(other.files);
        self.notices.extend(scan.notices.iter().cloned());
        let barren = scan.barren.iter();
        self.notices
            .extend(barren.map(|input| format!("found no {wanted} in {flag} {}", input.name)));
        Ok(())
    }

    /// The schemas among a command's inputs, and those in `--schemas`.
    pub fn schemas<'w, T>(
        &mut self,
        workspace: &'w Workspace,
        inputs: &Scan<T>,
    ) -> Result<Schemas<'w>> {
        let configured = self.scan_schemas(workspace, ObjectFiles::has_policies(inputs))?;
        Ok(Schemas::new(workspace, configured.as_ref(), inputs))
    }

    /// Where there are policies, here or among the inputs, any object in `--schemas` may be of use to them.
    pub fn scan_schemas(
        &mut self,
        workspace: &Workspace,
        inputs_have_policies: bool,
    ) -> Result<Option<Scan<()>>> {
        let Some(mut scan) = workspace.scan_schemas()? else { return Ok(None) };
        let mut other = Self::of(workspace, &scan);
        if inputs_have_policies || ObjectFiles::has_policies(&scan) {
            let with_objects: foldhash::HashSet<_> = ObjectFiles::of(&scan).all().collect();
            scan.barren.retain(|input| !input.files.iter().any(|file| with_objects.contains(file)));
            other.documents += with_objects.len();
            other.files.extend(with_objects);
            other.files.sort_unstable();
            other.files.dedup();
        }
        self.consult(
            workspace,
            &scan,
            other,
            ("CRD, OpenAPI document or JSON Schema", "--schemas"),
        )?;
        Ok(Some(scan))
    }

    pub fn add<F>(&mut self, file: FileId, findings: impl IntoIterator<Item = F>)
    where
        F: Into<Arc<rules::Finding>>,
    {
        self.add_each(findings.into_iter().map(|facts| (file, facts)));
    }

    pub fn add_each<F>(&mut self, findings: impl IntoIterator<Item = (FileId, F)>)
    where
        F: Into<Arc<rules::Finding>>,
    {
        let found = |(file, facts): (_, F)| Found { file, facts: facts.into(), since: None };
        self.findings.extend(findings.into_iter().map(found));
    }

    /// A gate is never green on empty input. `wanted` names what the command looks for.
    pub fn require_input(&self, workspace: &Workspace, wanted: &str) -> Result<()> {
        if self.documents > 0 || !self.findings.is_empty() {
            return Ok(());
        }
        Err(nothing_to_check(workspace, &self.skipped, wanted))
    }
}

pub(crate) fn nothing_to_check(workspace: &Workspace, skipped: &[Skipped], wanted: &str) -> Error {
    const MOST: usize = 5;
    let mut skipped = skipped.to_vec();
    skipped.sort_by_key(|file| (!file.is_named, !file.reason.is_remarkable()));
    let mut message = format!("nothing to check: found no {wanted}");
    for Skipped { file, reason, .. } in skipped.iter().take(MOST) {
        message += &format!("\n  {}", reason.sentence(workspace.name(*file)));
    }
    if skipped.len() > MOST {
        message += &format!("\n  and {}", words::count(skipped.len() - MOST, "more file"));
    }
    let help = skipped.iter().find_map(|file| file.reason.help());
    Error::new(message)
        .with_help(help.unwrap_or("check the path, and what .gitignore and `exclude` leave out"))
}
