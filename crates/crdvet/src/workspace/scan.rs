//! From a listing to trees: read each file, parse equal content once, and hand it to a command.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, Weak};

use crdvet_document::Tree;
use crdvet_rules::{self as rules, FileId, Role};
use crdvet_schema::DocumentKind;
use foldhash::HashSet;

use super::kustomizations::Kustomizations;
use super::listing::{Listed, ListedInput, Listing};
use super::progress::Progress;
use super::purpose::{Purpose, WalkedPath};
use super::scanner::{Erased, FileOutcome, Outcomes, Scanner, Setting};
use super::schemas::Defined;
use super::{Workspace, locked};
use crate::error::{Error, Result};
use crate::options::Input;
use crate::parallel::InParallel;
use crate::settings::InlineIgnore;
use crate::skipped::{SkipReason, Skipped};

/// What came of reading a command's inputs. Each list is in the order of the inputs.
pub(crate) struct Scan<T: ?Sized> {
    pub files: Vec<Scanned<T>>,
    pub skipped: Vec<Skipped>,
    /// Files that could not be read at all.
    pub failures: Vec<(FileId, Arc<rules::Finding>)>,
    /// The inputs that gave no file, with the files of packaged charts in their place.
    pub barren: Vec<ListedInput>,
    pub notices: Vec<String>,
    pub kustomizations: Kustomizations,
}

pub(crate) struct Scanned<T: ?Sized> {
    pub id: FileId,
    pub role: Role,
    pub purpose: Purpose,
    /// The user named this very file.
    pub is_named: bool,
    /// How many names of its path a walk has come upon.
    pub depth: usize,
    /// As [`WalkedPath::is_in_tests`].
    pub is_in_tests: bool,
    /// Shared by the files of equal content.
    pub content: Arc<Content>,
    /// What the command made of that content.
    pub value: Arc<T>,
}

/// What every command keeps of a file.
pub(crate) struct Content {
    /// How many documents are of a kind that the command wants, and how many of those are CRDs.
    pub documents: usize,
    pub crds: usize,
    /// The parts that could not be read.
    pub faults: Vec<Arc<rules::Finding>>,
    /// The first line of each document that is encrypted, and left out.
    pub encrypted: Vec<u32>,
    pub ignores: Vec<InlineIgnore>,
    pub(super) defines: Vec<Defined>,
    pub(super) tree: Weak<Tree>,
}

impl Workspace {
    /// Reads the inputs in parallel, and calls `work` once for each distinct file that holds a wanted
    /// kind of document or a fault. `work` may keep the tree; it must not start parallel work of its own.
    pub fn scan<T: Any + Send + Sync>(
        &self,
        inputs: &[Input],
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
    ) -> Result<Scan<T>> {
        self.scan_listing(self.list(inputs)?.require_present()?, wanted, work)
    }

    /// As [`Self::scan`], and with `--render` takes what Helm and kustomize make of the inputs.
    pub fn scan_rendered<T: Any + Send + Sync>(
        &self,
        inputs: &[Input],
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
    ) -> Result<Scan<T>> {
        self.scan_listing(self.render(self.list(inputs)?.require_present()?)?, wanted, work)
    }

    pub fn walked_path<T>(&self, file: &Scanned<T>) -> WalkedPath<'_> {
        WalkedPath::new(self.file(file.id), file.depth)
    }

    pub fn scan_listing<T: Any + Send + Sync>(
        &self,
        listing: Listing,
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
    ) -> Result<Scan<T>> {
        Ok(self.scan_erased(listing, wanted, &|tree, role| Arc::new(work(tree, role)))?.typed())
    }

    fn scan_erased(
        &self,
        listing: Listing,
        wanted: &[DocumentKind],
        work: ScanWork<'_>,
    ) -> Result<Scan<Erased>> {
        let pass = Pass::new(self, &listing, wanted, work);
        let visit = |listed: &Listed| pass.visit(*listed, &|_| {});
        let visits = listing.files.iter().map_in_parallel(visit).collect();
        drop(pass);
        Scan::of(listing, visits)
    }
}

/// What came of one listed file: of itself, or of each file in it.
pub(super) type Visit = Vec<Result<Scanned<Erased>, Unscanned>>;

pub(super) type ScanWork<'a> = &'a (dyn Fn(Arc<Tree>, Role) -> Arc<Erased> + Sync);

pub(super) enum Unscanned {
    Failed(FileId, Arc<rules::Finding>),
    Skipped(Skipped),
}

/// One reading of a listing, in whatever order.
pub(super) struct Pass<'a> {
    workspace: &'a Workspace,
    listing: &'a Listing,
    wanted: &'a [DocumentKind],
    work: ScanWork<'a>,
    seen: Mutex<Outcomes>,
    progress: Progress,
}

impl<'a> Pass<'a> {
    pub fn new(
        workspace: &'a Workspace,
        listing: &'a Listing,
        wanted: &'a [DocumentKind],
        work: ScanWork<'a>,
    ) -> Self {
        let progress =
            Progress::new(listing.files.len(), workspace.settings.options.shows_progress);
        Self { workspace, listing, wanted, work, seen: Mutex::default(), progress }
    }

    /// `hold` is shown each tree that is new, and may keep it.
    pub fn visit(&self, listed: Listed, hold: &dyn Fn(&Arc<Tree>)) -> Visit {
        let scanner = Scanner {
            workspace: self.workspace,
            kustomizations: &self.listing.kustomizations,
            rendered: &self.listing.rendered,
            is_selective: self.listing.is_selective,
            wanted: self.wanted,
            work: &|tree, role| {
                hold(&tree);
                (self.work)(tree, role)
            },
            seen: &self.seen,
        };
        let outcomes = scanner.visit(listed);
        self.progress.advance();
        let settle =
            |(Listed { file, is_named, depth }, outcome): (Listed, FileOutcome)| match outcome {
                FileOutcome::Read(Setting { role, purpose, .. }, content, value) => {
                    let own = self.workspace.file(file);
                    *locked(&own.tree) = content.tree.clone();
                    let is_in_tests = WalkedPath::new(own, depth).is_in_tests();
                    Ok(Scanned {
                        id: file,
                        role,
                        purpose,
                        is_named,
                        depth,
                        is_in_tests,
                        content,
                        value,
                    })
                }
                FileOutcome::Failed(failure) => Err(Unscanned::Failed(file, failure)),
                FileOutcome::Skipped(reason) => {
                    Err(Unscanned::Skipped(Skipped { file, reason, is_named }))
                }
            };
        outcomes.into_iter().map(settle).collect()
    }
}

impl Scanned<Erased> {
    /// `T` is what the work of its scan gives.
    pub(super) fn typed<T: Any + Send + Sync>(&self) -> Scanned<T> {
        let Self { id, role, purpose, is_named, depth, is_in_tests, .. } = *self;
        let value = self.value.clone().downcast().expect("one scan has one kind of work");
        Scanned {
            id,
            role,
            purpose,
            is_named,
            depth,
            is_in_tests,
            content: self.content.clone(),
            value,
        }
    }
}

impl Scan<Erased> {
    pub(super) fn typed<T: Any + Send + Sync>(self) -> Scan<T> {
        let Self { files, skipped, failures, barren, notices, kustomizations } = self;
        let files = files.iter().map(Scanned::typed).collect();
        Scan { files, skipped, failures, barren, notices, kustomizations }
    }

    /// Takes a visit for each file of the listing, in its order.
    pub(super) fn of(listing: Listing, visits: Vec<Visit>) -> Result<Self> {
        let Listing { files, inputs, skipped, mut failures, notices, kustomizations, .. } = listing;
        failures.extend(listing.render_failures);
        let mut fruitful: HashSet<_> = failures.iter().map(|(file, _)| *file).collect();
        let mut scan = Scan {
            files: Vec::with_capacity(files.len()),
            skipped,
            failures,
            barren: Vec::new(),
            notices,
            kustomizations,
        };
        for (outer, visit) in files.iter().zip(visits) {
            for outcome in visit {
                match outcome {
                    Ok(file) => scan.files.push(file),
                    Err(Unscanned::Failed(file, failure)) => scan.failures.push((file, failure)),
                    Err(Unscanned::Skipped(skipped)) => {
                        scan.skipped.push(skipped);
                        continue;
                    }
                }
                fruitful.insert(outer.file);
            }
        }
        let is_barren = |input: &ListedInput| !input.files.iter().any(|id| fruitful.contains(id));
        scan.barren = inputs.into_iter().filter(is_barren).collect();
        scan.require_streams_to_hold_something()?;
        Ok(scan)
    }

    /// A stream is empty where the command before the pipe has failed.
    fn require_streams_to_hold_something(&self) -> Result<()> {
        let is_empty = |input: &&ListedInput| {
            let mut own = self.skipped.iter().filter(|skipped| input.files.contains(&skipped.file));
            input.is_stream && own.any(|skipped| skipped.reason == SkipReason::Empty)
        };
        match self.barren.iter().find(is_empty) {
            None => Ok(()),
            Some(input) => {
                let cause = SkipReason::Empty.sentence(&input.name);
                Err(Error::new(format!("nothing to check: {cause}"))
                    .with_help("see whether the command before the pipe failed"))
            }
        }
    }
}

/// Confines a panic to the file at hand, and turns it into a finding.
pub(crate) fn confined<T>(work: impl FnOnce() -> T) -> Result<T, Arc<rules::Finding>> {
    catch_unwind(AssertUnwindSafe(work)).map_err(internal_error)
}

fn internal_error(panic: Box<dyn Any + Send>) -> Arc<rules::Finding> {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Arc::new(rules::input::internal_error(cause))
}

#[cfg(test)]
mod tests {
    use crdvet_rules::Command;

    use super::*;
    use crate::Options;
    use crate::settings::Settings;

    fn scanned(texts: [&str; 2], work: impl Fn(Arc<Tree>, Role) + Sync) -> (Workspace, Scan<()>) {
        let options = Options::new().source("a", texts[0]).source("b", texts[1]);
        let settings = Arc::new(Settings::resolve(Command::Audit, &options).unwrap());
        let workspace = Workspace::new(&settings, &Arc::default());
        let scan = workspace.scan(&settings.inputs, &[DocumentKind::Manifest], work).unwrap();
        (workspace, scan)
    }

    #[test]
    fn a_panic_costs_only_its_file() {
        let texts = ["apiVersion: v1\nkind: A", "apiVersion: v1\nkind: B"];
        let (workspace, scan) =
            scanned(texts, |tree, _| assert!(tree.text().ends_with('B'), "broken on purpose"));
        assert_eq!(scan.files.len(), 1);
        let [(file, finding)] = &scan.failures[..] else { panic!("one file must fail") };
        assert_eq!((workspace.name(*file), finding.rule.id), ("a", "input/internal-error"));
        assert!(finding.message().contains("broken on purpose"));
    }

    #[test]
    fn equal_content_is_analysed_once() {
        let calls = Mutex::new(0);
        let (_, scan) = scanned(["apiVersion: v1\nkind: A"; 2], |_, _| *calls.lock().unwrap() += 1);
        assert_eq!((scan.files.len(), *calls.lock().unwrap()), (2, 1));
    }
}
