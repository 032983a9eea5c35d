//! From PATHs to trees: find the files, read each once, and hand it to a command.

mod archive;
mod discover;
pub(crate) mod git;
mod go_module;
mod progress;
mod recognise;
mod schemas;
mod skipped;
mod source;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crdvet_document::{Tree, go};
use crdvet_rules::{self as rules, Role};
use crdvet_schema::DocumentKind;
use foldhash::HashMap;
use rayon::prelude::*;

pub(crate) use discover::{Found, discover};
pub(crate) use schemas::{Contents, SchemaIndex};
pub(crate) use skipped::{SkipReason, Skipped};
pub(crate) use source::{Source, Store, read_limited, without_detours};

use crate::error::Result;
use crate::options::Input;
use crate::run::Run;
use crate::settings::InlineIgnore;
use progress::Progress;
use recognise::Claim;
use source::ReadFailure;

/// What came of reading a command's inputs. Each list is in the order of the inputs.
pub(crate) struct Scan<T> {
    pub files: Vec<Scanned<T>>,
    pub skipped: Vec<Skipped>,
    /// Files that could not be read at all.
    pub failures: Vec<(Arc<str>, Arc<rules::Finding>)>,
}

pub(crate) struct Scanned<T> {
    pub source: Source,
    /// Shared by the files of equal content.
    pub read: Arc<Read<T>>,
}

pub(crate) struct Read<T> {
    pub value: T,
    /// How many documents are of a kind that the command wants.
    pub documents: usize,
    /// The parts that could not be read.
    pub faults: Vec<Arc<rules::Finding>>,
    pub ignores: Vec<InlineIgnore>,
}

/// Reads the inputs in parallel, and calls `work` once for each distinct file that holds a wanted kind
/// of document or a fault. `work` may keep the tree; it must not start parallel work of its own.
pub(crate) fn scan<T: Send + Sync>(
    run: &Run<'_>,
    inputs: &[Input],
    wanted: &[DocumentKind],
    work: impl Fn(Tree, Role) -> T + Sync,
) -> Result<Scan<T>> {
    Ok(scan_found(run, discover(run, inputs)?, wanted, work))
}

pub(crate) fn scan_found<T: Send + Sync>(
    run: &Run<'_>,
    found: Found,
    wanted: &[DocumentKind],
    work: impl Fn(Tree, Role) -> T + Sync,
) -> Scan<T> {
    let scanner = Scanner { wanted, work, seen: Mutex::default() };
    let progress = Progress::new(found.sources.len(), run.options.shows_progress);
    let visit = |source| {
        let mut outcomes = Vec::new();
        scanner.visit(source, &mut outcomes);
        progress.advance();
        outcomes
    };
    let outcomes: Vec<_> = found.sources.into_par_iter().with_max_len(4).map(visit).collect();
    let mut scan = Scan { files: Vec::new(), skipped: found.skipped, failures: found.failures };
    for (source, outcome) in outcomes.into_iter().flatten() {
        match outcome {
            Outcome::Read(read) => scan.files.push(Scanned { source, read }),
            Outcome::Skipped(reason) => scan.skipped.push(Skipped::new(&source, reason)),
            Outcome::Failed(failure) => scan.failures.push((source.name, failure)),
        }
    }
    scan
}

/// The tree of a file's content, be that YAML, JSON or generated Go.
pub(crate) fn read_tree(source: &Source, bytes: Vec<u8>) -> Tree {
    match go::declares_definitions(&bytes) {
        true => go_module::read_generated(source, bytes),
        false => Tree::read(bytes),
    }
}

/// Confines a panic to the file at hand, and turns it into a finding.
pub(crate) fn confined<T>(work: impl FnOnce() -> T) -> Result<T, Arc<rules::Finding>> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Arc::new(rules::input::internal_error(cause))
    })
}

enum Outcome<T> {
    Read(Arc<Read<T>>),
    Skipped(SkipReason),
    Failed(Arc<rules::Finding>),
}

impl<T> Clone for Outcome<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Read(read) => Self::Read(read.clone()),
            Self::Skipped(reason) => Self::Skipped(*reason),
            Self::Failed(failure) => Self::Failed(failure.clone()),
        }
    }
}

/// Everything that the outcome for a file depends on.
type Content = (u128, Role, Claim);

struct Scanner<'a, T, W> {
    wanted: &'a [DocumentKind],
    work: W,
    seen: Mutex<HashMap<Content, Arc<OnceLock<Outcome<T>>>>>,
}

impl<T, W: Fn(Tree, Role) -> T> Scanner<'_, T, W> {
    fn visit(&self, source: Source, outcomes: &mut Vec<(Source, Outcome<T>)>) {
        let outcome = match source.read() {
            Ok(bytes) if archive::is_gzip(&bytes) => match archive::open_chart(&source, &bytes) {
                Ok(Some(members)) => {
                    let open = |(member, bytes): (Source, Vec<u8>)| {
                        let outcome = self.open(&member, bytes);
                        (member, outcome)
                    };
                    return outcomes.extend(members.into_iter().map(open));
                }
                Ok(None) => Outcome::Skipped(SkipReason::Archive),
                Err(failure) => failed(&source, &failure),
            },
            Ok(bytes) => self.open(&source, bytes),
            Err(failure) => failed(&source, &failure),
        };
        outcomes.push((source, outcome));
    }

    fn open(&self, source: &Source, bytes: Vec<u8>) -> Outcome<T> {
        let (role, claim) = (source.role(), Claim::of(source));
        // What generated Go means depends on the module around it, so equal content proves nothing.
        if go::declares_definitions(&bytes) {
            if !source.is_named && go_module::is_vendored(source) {
                return Outcome::Skipped(SkipReason::Vendored);
            }
            let analyse = || match go_module::read_generated(source, bytes) {
                tree if tree.documents().next().is_none() && tree.faults().is_empty() => {
                    Outcome::Skipped(SkipReason::ComputedGo)
                }
                tree => self.analyse(tree, role),
            };
            return confined(analyse).unwrap_or_else(Outcome::Failed);
        }
        let content = (xxhash_rust::xxh3::xxh3_128(&bytes), role, claim);
        let outcome = self
            .seen
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(content)
            .or_default()
            .clone();
        let analyse = || match recognise::parse(bytes, role, claim) {
            Ok(tree) => self.analyse(tree, role),
            Err(reason) => Outcome::Skipped(reason),
        };
        outcome.get_or_init(|| confined(analyse).unwrap_or_else(Outcome::Failed)).clone()
    }

    fn analyse(&self, tree: Tree, role: Role) -> Outcome<T> {
        let kinds: Vec<_> = tree.documents().map(DocumentKind::of).collect();
        let is_wanted = |kind: &&DocumentKind| {
            self.wanted.contains(kind)
                || (role == Role::ChartValues && self.wanted.contains(&DocumentKind::Chart))
        };
        let documents = kinds.iter().filter(is_wanted).count();
        let faults = rules::input::faults(&tree, &kinds);
        if documents == 0 && faults.is_empty() {
            return Outcome::Skipped(SkipReason::holding(kinds.first().copied()));
        }
        let faults = faults.into_iter().map(Arc::new).collect();
        let ignores = InlineIgnore::find_all(&tree);
        Outcome::Read(Arc::new(Read { value: (self.work)(tree, role), documents, faults, ignores }))
    }
}

fn failed<T>(source: &Source, failure: &ReadFailure) -> Outcome<T> {
    Outcome::Failed(Arc::new(match failure {
        ReadFailure::TooLarge { head } if !recognise::may_be_input(head, Claim::of(source)) => {
            return Outcome::Skipped(SkipReason::Unrelated);
        }
        ReadFailure::TooLarge { .. } | ReadFailure::ArchiveLimit(_) => {
            rules::input::past_limit(failure)
        }
        ReadFailure::Io(cause) => rules::input::unreadable(cause),
    }))
}

#[cfg(test)]
mod tests {
    use crdvet_rules::Command;

    use super::*;
    use crate::{Options, Report};

    fn scanned(options: &Options, work: impl Fn(Tree, Role) + Send + Sync) -> Report {
        Run::execute(Command::Audit, options, |run| {
            let mut report = Report::new(Command::Audit);
            report.take_in(&scan(run, &run.inputs(), &[DocumentKind::Manifest], work)?);
            Ok(report)
        })
        .unwrap()
    }

    #[test]
    fn a_panic_costs_only_its_file() {
        let options = Options::new()
            .source("a", "apiVersion: v1\nkind: A")
            .source("b", "apiVersion: v1\nkind: B");
        let report =
            scanned(&options, |tree, _| assert!(tree.text().ends_with('B'), "broken on purpose"));
        assert_eq!(report.documents, 1);
        let [finding] = report.findings() else { panic!("{report}") };
        assert_eq!((finding.file(), finding.rule()), ("a", "input/internal-error"));
        assert!(finding.message().contains("broken on purpose"));
    }

    #[test]
    fn equal_content_is_analysed_once() {
        let options = Options::new()
            .source("a", "apiVersion: v1\nkind: A")
            .source("b", "apiVersion: v1\nkind: A");
        let calls = Mutex::new(0);
        let report = scanned(&options, |_, _| *calls.lock().unwrap() += 1);
        assert_eq!((report.documents, *calls.lock().unwrap()), (2, 1));
    }
}
