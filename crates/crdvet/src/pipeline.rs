//! One run of one command: open the workspace, do the work, locate and filter the findings, and report.

use std::path::Path;
use std::sync::Arc;

use crdvet_project::{Input, Overlay};
use crdvet_rules::{Command, words};

use crate::checked::Checked;
use crate::error::Result;
use crate::fix::Repairs;
use crate::settings::{Baseline, Settings};
use crate::workspace::Workspace;
use crate::{Error, Options, Report, filter, fold, locate, work_tree};

/// Room for the deepest walk that the stated limits allow. Only what is used is ever backed by memory.
const STACK_BYTES: usize = 64 << 20;
const MOST_JOBS: usize = 512;

/// The work of a command that needs nothing but its settings.
pub(crate) type CommandWork = fn(&Workspace, &Settings) -> Result<Checked>;

pub(crate) fn run(
    command: Command,
    options: &Options,
    work: &mut (dyn FnMut(&Workspace, &Settings) -> Result<Checked> + Send),
) -> Result<Report> {
    let settings = Arc::new(Settings::resolve(command, options)?);
    let mut report = on_threads(options, || {
        let workspace = Workspace::new(&settings, &Arc::default());
        Ok(finish(work(&workspace, &settings)?, &workspace, &settings))
    })?;
    if let Some(file) = &options.write_baseline {
        record(file, &mut report)?;
    }
    Ok(report)
}

/// For work that gives no report. It reads the config as `command` does.
pub(crate) fn run_unreported<T: Send>(
    command: Command,
    options: &Options,
    work: impl FnOnce(&Workspace, &Settings) -> Result<T> + Send,
) -> Result<T> {
    let settings = Arc::new(Settings::resolve(command, options)?);
    on_threads(options, || work(&Workspace::new(&settings, &Arc::default()), &settings))
}

/// Runs a command with its repairs in the place of the files, until it finds no more to make: the
/// server names only the first value that it cannot decode. Nothing is written.
///
/// Gives the reports on the files as they are and as they would be.
pub(crate) fn run_with_repairs(
    command: Command,
    options: &Options,
    work: CommandWork,
) -> Result<(Report, Repairs, Option<Report>)> {
    let settings = Arc::new(Settings::resolve(command, options)?);
    on_threads(options, || {
        let (overlay, mut repairs) = (Arc::<Overlay>::default(), Repairs::default());
        let mut round = || {
            let workspace = Workspace::new(&settings, &overlay);
            let report = finish(work(&workspace, &settings)?, &workspace, &settings);
            let has_repaired = repairs.add(&report, &workspace, &overlay);
            Ok::<_, Error>((report, has_repaired))
        };
        let ((before, mut has_repaired), mut after) = (round()?, None);
        while has_repaired {
            let report;
            (report, has_repaired) = round()?;
            after = Some(report);
        }
        Ok((before, repairs, after))
    })
}

fn on_threads<T: Send>(options: &Options, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs.unwrap_or(0).min(MOST_JOBS))
        .stack_size(STACK_BYTES)
        .build()
        .map_err(|cause| Error::cannot("start", "threads", cause))?;
    // A caller's own rayon thread would take on more of its work while it waits here, without end.
    let outcome = std::thread::scope(|scope| scope.spawn(|| threads.install(work)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn finish(mut checked: Checked, workspace: &Workspace, settings: &Settings) -> Report {
    let sources = locate::locate(&mut checked, workspace);
    let found = fold::drop_duplicates(checked.findings, &sources);
    let Checked { mut files, mut skipped, mut details, mut stored, .. } = checked;
    let names = workspace.names();
    let (mut findings, hidden) = filter::filter(found, checked.inline_ignores, &names, settings);
    if let Some(repository) = checked.repository.filter(|_| !settings.options.history) {
        fold::mark_copies(&mut findings, &repository);
    }
    let mut guesses = workspace.guesses();
    guesses.sort_by_key(|guess| names.get(guess.file));
    files.sort_by_key(|file| names.get(*file));
    skipped.sort_by_key(|skipped| names.get(skipped.file));
    details.sort(&names);
    stored
        .iter_mut()
        .for_each(|objects| objects.sort_by_key(|object| (names.get(object.file), object.line)));
    let named = skipped.iter().filter(|skipped| skipped.is_named).map(|skipped| &skipped.file);
    let read = files.iter().chain(&checked.consulted).chain(named);
    let on_disk = read.filter_map(|file| workspace.file(*file).container_on_disk());
    Report {
        command: settings.command,
        inputs: settings.inputs.iter().map(Input::name).collect(),
        releases: settings.releases,
        config: settings.config.file.clone(),
        fail_on: settings.fail_on,
        allowed: settings.options.allowed,
        inputs_on_disk: on_disk.chain(settings.files()).map(Path::to_owned).collect(),
        work_tree: work_tree::files(&findings, &details, workspace),
        names,
        findings,
        files,
        documents: checked.documents,
        crds: checked.crds,
        counts: checked.counts,
        guesses,
        skipped,
        hidden,
        notices: checked.notices,
        metrics: checked.metrics,
        details,
        stored,
    }
}

/// `--write-baseline`: the findings go to the file, and the run passes.
fn record(file: &Path, report: &mut Report) -> Result<()> {
    let is_stream = crate::destination::is_stream(file);
    let replaced = (!is_stream).then(|| Baseline::read(file).ok()?.writer()).flatten();
    Baseline::write(file, report.command, &report.findings)?;
    report.hidden.in_baseline = std::mem::take(&mut report.findings).len();
    let (count, file) = (words::count(report.hidden.in_baseline, "finding"), file.display());
    report.notices.push(format!("recorded {count} in {file}"));
    report.notices.extend(replaced.filter(|writer| *writer != report.command).map(|writer| {
        format!(
            "{file} held the findings of `{}`; give each command a file of its own",
            writer.as_str()
        )
    }));
    Ok(())
}
