//! `crdvet drift`: whether the files in a repository are what its generator makes.

mod copy;
mod generator;
mod scratch;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crdvet_document::{Node, Tree};
use crdvet_rules::diff::{self as changes, File};
use crdvet_rules::{self as rules, Command};
use foldhash::HashSet;

use crate::error::Result;
use crate::inputs::{SkipReason, Skipped, Source, git, read_tree};
use crate::run::Run;
use crate::{Error, Finding, Options, Report};
use scratch::{Changed, Scratch};

/// Set from outside to stop the generator and clean up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interrupt(pub Arc<AtomicBool>);

impl Interrupt {
    fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn check(&self) -> Result<()> {
        if self.is_set() { Err(Error::new("interrupted")) } else { Ok(()) }
    }
}

/// Runs [`Options::generator`] on a copy of the git repository around the working folder, and
/// reports how its output differs from what is there.
pub fn drift(options: &Options) -> Result<Report, Error> {
    if options.generator.is_empty() {
        return Err(Error::new("drift needs a command to run")
            .with_help("put it after `--`: crdvet drift -- make generate"));
    }
    Run::execute(Command::Drift, options, |run| {
        let mut report = Report {
            allowed: options.allowed,
            fail_on: run.fail_on(),
            ..Report::new(Command::Drift)
        };
        let commits = options.each_commit.as_deref().map(commits).transpose()?;
        let scratch = Scratch::of_working_folder(&options.interrupt)?;
        let Some(commits) = commits else {
            check(run, &scratch, "", &mut report)?;
            return Ok(report);
        };
        for (id, title) in commits {
            let (known, short) = (report.findings.len(), &id[..id.len().min(12)]);
            let at_commit = |error: Error| error.within(&format!("at commit {short} ({title})"));
            scratch
                .check_out(&id)
                .and_then(|()| check(run, &scratch, &format!("{short}:"), &mut report))
                .map_err(at_commit)?;
            let counts = |finding: &&Finding| {
                run.level(finding.facts.rule, finding.level).is_some()
                    && report.fails_on(finding)
                    && !run.config.ignores.iter().any(|ignore| ignore.covers(finding))
            };
            let differences = report.findings[known..].iter().filter(counts).count();
            if differences > 0 {
                report.add(&short.into(), [rules::drift::commit(&id, &title, differences)]);
            }
        }
        Ok(report)
    })
}

/// The id and title of each commit of `A..B`, oldest first.
fn commits(range: &str) -> Result<Vec<(String, String)>> {
    let Some((from, to)) = range.split_once("..").filter(|(_, to)| !to.starts_with('.')) else {
        return Err(Error::new(format!("--each-commit: `{range}` is not a range"))
            .with_help("write it as `origin/main..HEAD`"));
    };
    let resolve = |end: &str| {
        let end = if end.is_empty() { "HEAD" } else { end };
        let id = git::git(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{end}^{{commit}}"),
        ]);
        id.map(|id| String::from_utf8_lossy(&id).trim().to_owned())
            .map_err(|_| git::unknown_revision(end))
    };
    git::git(&["rev-parse", "--git-dir"])?;
    let range_of_ids = format!("{}..{}", resolve(from)?, resolve(to)?);
    let listing = git::git(&[
        "rev-list",
        "--reverse",
        "--topo-order",
        "--no-commit-header",
        "--format=%H:%P:%s",
        &range_of_ids,
        "--",
    ])?;
    let is_shallow = git::git(&["rev-parse", "--is-shallow-repository"])?.starts_with(b"true");
    let mut commits = Vec::new();
    for line in String::from_utf8_lossy(&listing).lines() {
        let [id, parents, title] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        if parents.is_empty() && is_shallow {
            return Err(Error::new(format!("this shallow clone lacks some commits of `{range}`"))
                .with_help(
                    "run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout",
                ));
        }
        commits.push((id.to_owned(), title.to_owned()));
    }
    if commits.is_empty() {
        return Err(Error::new(format!("nothing to check: `{range}` holds no commit"))
            .with_help("put the base first, as in `origin/main..HEAD`"));
    }
    Ok(commits)
}

/// A file that the generator changed, on each side that has it.
struct Drifted {
    /// As the user would name it.
    name: Arc<str>,
    /// What the generator wrote has no place that the user could open.
    generated_name: Arc<str>,
    old: Option<Tree>,
    new: Option<Tree>,
}

/// Runs the generator once. `prefix` goes before each file's name.
fn check(run: &Run<'_>, scratch: &Scratch, prefix: &str, report: &mut Report) -> Result<()> {
    let before = scratch.snapshot()?;
    generator::run(scratch, &run.options.generator, &run.options.interrupt)?;
    let after = scratch.snapshot()?;
    let name_of = |path: &str| {
        Arc::from(if prefix.is_empty() { scratch.shown(path) } else { format!("{prefix}{path}") })
    };
    let mut files = scratch.files(&before)?;
    let mut drifted = Vec::new();
    for Changed { path, old, new } in scratch.changes(&before, &after)? {
        let name: Arc<str> = name_of(&path);
        if run.config.excludes(&scratch.original(&path), false) {
            report.skipped.push(Skipped {
                file: name,
                reason: SkipReason::Excluded,
                is_named: false,
            });
            continue;
        }
        let source = Source::on_disk(scratch.copy_of(&path), false);
        files.extend(old.is_none().then_some(path));
        let [old, new] = [old, new].map(|bytes| bytes.map(|bytes| read_tree(&source, bytes)));
        drifted.push(Drifted {
            generated_name: format!("{name} (generated)").into(),
            name,
            old,
            new,
        });
    }
    report.files.extend(files.iter().map(|path| name_of(path)));
    report_differences(run, &drifted, report);
    Ok(())
}

fn report_differences(run: &Run<'_>, drifted: &[Drifted], report: &mut Report) {
    let old: Vec<_> = drifted
        .iter()
        .filter_map(|d| Some(File { name: &d.name, relative: &d.name, tree: d.old.as_ref()? }))
        .collect();
    let new: Vec<_> = drifted
        .iter()
        .filter_map(|d| {
            Some(File { name: &d.generated_name, relative: &d.name, tree: d.new.as_ref()? })
        })
        .collect();
    let comparisons = changes::comparisons(&old, &new);
    let mut explained = HashSet::default();
    report.documents += comparisons.len();
    report
        .compared
        .extend(comparisons.iter().filter_map(|comparison| comparison.crd()).map(str::to_owned));
    for (comparison, findings) in comparisons.iter().zip(super::diff::compare(run, &comparisons)) {
        for (file, mut finding) in findings {
            let file = rules::drift::in_repository(file, &mut finding);
            let file = file.strip_suffix(" (generated)").map_or(file.clone(), Arc::from);
            // Of many OpenAPI documents, only those that a finding points at are accounted for.
            let is_named = |name: &Arc<str>| {
                *name == file || finding.related.iter().any(|r| r.file.as_ref() == Some(name))
            };
            explained.extend(
                comparison
                    .files()
                    .filter(|f| comparison.crd().is_some() || is_named(f.name))
                    .map(|f| f.relative),
            );
            report.add(&file, [finding]);
        }
    }
    for file in drifted {
        let is_whole = explained.contains(&*file.name) && file.others_are_equal();
        if !is_whole {
            report.add(&file.name, [rules::drift::file(file.old.as_ref(), file.new.as_ref())]);
        }
    }
}

impl Drifted {
    /// Whether all that `diff` does not compare, such as a Deployment beside a CRD, stays as it is.
    fn others_are_equal(&self) -> bool {
        let [old, new] = [&self.old, &self.new].map(|tree| {
            let documents = tree.iter().flat_map(Tree::documents);
            documents.filter(|&document| !changes::is_schema(document)).collect::<Vec<Node<'_>>>()
        });
        let is_readable =
            [&self.old, &self.new].into_iter().flatten().all(|tree| tree.faults().is_empty());
        is_readable
            && old.len() == new.len()
            && old.iter().zip(&new).all(|(old, new)| old.same_value(*new))
    }
}
