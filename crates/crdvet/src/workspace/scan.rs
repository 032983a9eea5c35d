//! From a listing to trees: read each file, parse equal content once, and hand it to a command.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use crdvet_document::Tree;
use crdvet_gosource::{Dependencies, Program};
use crdvet_project::go::module_cache;
use crdvet_project::parallel::InParallel;
use crdvet_project::{
    ContentKey, Input, Listed, ListedInput, Listing, Outline, Reading, Repository, SkipReason,
    Skipped,
};
use crdvet_rules::{self as rules, FileId, Role};
use crdvet_schema::DocumentKind;
use foldhash::{HashMap, HashSet};

use super::Workspace;
use super::progress::Progress;
use super::scanner::{FileOutcome, Scanner, Setting};
use super::schemas::Defined;
use crate::error::{Error, Result};
use crate::settings::InlineIgnore;

/// What came of reading a command's inputs. Each list is in the order of the inputs.
pub(crate) struct Scan<T> {
    pub files: Vec<Scanned<T>>,
    pub skipped: Vec<Skipped>,
    /// Files that could not be read at all.
    pub failures: Vec<(FileId, Arc<rules::Finding>)>,
    /// The inputs that gave no file, with the files of packaged charts in their place.
    pub barren: Vec<ListedInput>,
    pub notices: Vec<String>,
    pub repository: Arc<Repository>,
}

pub(crate) struct Scanned<T> {
    pub id: FileId,
    pub role: Role,
    pub reading: Reading,
    /// The user named this very file.
    pub is_named: bool,
    /// Shared by the files of equal content.
    pub content: Arc<Content>,
    /// What the command made of that content.
    pub value: Arc<T>,
}

/// What every command keeps of a file.
pub(crate) struct Content {
    pub key: ContentKey,
    /// How many documents are of a kind that the command wants.
    pub documents: usize,
    /// Among those: the CRDs, the models of OpenAPI documents and JSON Schemas, and the other objects.
    pub crds: usize,
    pub models: usize,
    pub objects: usize,
    /// The parts that could not be read.
    pub faults: Vec<Arc<rules::Finding>>,
    /// The first line of each document that is encrypted, and left out.
    pub encrypted: Vec<u32>,
    pub ignores: Vec<InlineIgnore>,
    /// Whether it has an object, wanted or not, and whether one is an admission policy or a binding.
    pub holds_objects: bool,
    pub holds_policies: bool,
    pub(super) defines: Vec<Defined>,
    pub(super) outline: Outline,
}

/// What came of one listed file, or of one file in it.
type Visit<T> = Result<Scanned<T>, Unscanned>;

enum Unscanned {
    Failed(FileId, Arc<rules::Finding>),
    Skipped(Skipped),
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

    /// As [`Self::scan`], with the bases of overlays, or with `--render` what Helm and kustomize make of the inputs.
    pub fn scan_rendered<T: Any + Send + Sync>(
        &self,
        inputs: &[Input],
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
    ) -> Result<Scan<T>> {
        self.scan_listing(self.build(self.list(inputs)?.require_present()?)?, wanted, work)
    }

    /// Where CRDs are wanted, Go types stand in for those that are not committed.
    pub fn scan_listing<T: Any + Send + Sync>(
        &self,
        listing: Listing,
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
    ) -> Result<Scan<T>> {
        let (mut scan, _) = self.scan_by_folder(listing, wanted, &work, |_| ())?;
        if let Some(project) =
            wanted.contains(&DocumentKind::Crd).then(|| self.go_project(&scan)).flatten()
        {
            let program =
                Program::new(&project, Dependencies::AtHand { module_cache: module_cache() });
            self.add_crds_of_types(&mut scan, (&project, &program), wanted, work)?;
        }
        Ok(scan)
    }

    /// Scans the listed files alone, and calls `after_folder` on the files of each folder as soon as they are
    /// read. Their trees are then still in the cache.
    pub fn scan_by_folder<T: Any + Send + Sync, U: Send>(
        &self,
        listing: Listing,
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
        after_folder: impl Fn(&[&Scanned<T>]) -> U + Sync,
    ) -> Result<(Scan<T>, Vec<U>)> {
        let progress =
            Progress::new(listing.files.len(), "files", self.settings.options.shows_progress);
        let (work, seen) = (|tree, role| Arc::new(work(tree, role)) as _, Mutex::default());
        let scanner =
            Scanner { workspace: self, listing: &listing, wanted, work: &work, seen: &seen };
        let visit = |position: usize| {
            let outcomes = scanner.visit(listing.files[position]);
            progress.advance();
            (position, outcomes.into_iter().map(settle).collect::<Vec<Visit<T>>>())
        };
        let scan_folder = |positions: Vec<usize>| {
            let visits: Vec<_> = positions.map_in_parallel(visit).collect();
            let files: Vec<_> = visits.iter().flat_map(|(_, visits)| visits).flatten().collect();
            (after_folder(&files), visits)
        };
        let (results, visits): (Vec<_>, Vec<_>) =
            self.by_folder(&listing).map_in_parallel(scan_folder).unzip();
        let mut visits: Vec<_> = visits.into_iter().flatten().collect();
        visits.sort_by_key(|(position, _)| *position);
        drop(progress);
        Ok((Scan::of(listing, visits.into_iter().map(|(_, visit)| visit))?, results))
    }

    /// The positions in a listing of each folder's files.
    fn by_folder(&self, listing: &Listing) -> Vec<Vec<usize>> {
        let (mut folders, mut numbers) = (Vec::<Vec<usize>>::new(), HashMap::default());
        for (position, listed) in listing.files.iter().enumerate() {
            let number = *numbers.entry(self.file(listed.file).folder()).or_insert(folders.len());
            folders.resize_with(numbers.len(), Vec::new);
            folders[number].push(position);
        }
        folders
    }
}

fn settle<T: Any + Send + Sync>(
    (Listed { file, is_named, .. }, outcome): (Listed, FileOutcome),
) -> Visit<T> {
    match outcome {
        FileOutcome::Read(Setting { role, reading, .. }, content, value) => {
            let value = value.downcast().expect("one scan has one kind of work");
            Ok(Scanned { id: file, role, reading, is_named, content, value })
        }
        FileOutcome::Failed(failure) => Err(Unscanned::Failed(file, failure)),
        FileOutcome::Skipped(reason) => Err(Unscanned::Skipped(Skipped { file, reason, is_named })),
    }
}

impl<T> Scan<T> {
    /// The files that were passed over and yet are part of the project, such as its Go.
    pub fn skipped_of_project(&self) -> impl Iterator<Item = FileId> + Clone {
        let is_foreign = |reason| {
            matches!(reason, SkipReason::Excluded | SkipReason::TestData | SkipReason::Vendored)
        };
        self.skipped
            .iter()
            .filter(move |skipped| !is_foreign(skipped.reason))
            .map(|skipped| skipped.file)
    }

    /// Takes the visits of each file of the listing, in its order.
    fn of(listing: Listing, visits: impl Iterator<Item = Vec<Visit<T>>>) -> Result<Self> {
        let Listing { files, inputs, skipped, mut failures, notices, repository, .. } = listing;
        failures.extend(listing.render_failures);
        let mut fruitful: HashSet<_> = failures.iter().map(|(file, _)| *file).collect();
        let mut scan = Scan {
            files: Vec::with_capacity(files.len()),
            skipped,
            failures,
            barren: Vec::new(),
            notices,
            repository,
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

    /// Takes files out that turn out not to be for this command, and counts them as skipped.
    pub fn set_aside(&mut self, reason: SkipReason, is_aside: impl Fn(&Scanned<T>) -> bool) {
        let files = self.files.extract_if(.., |file| is_aside(file));
        self.skipped.extend(files.map(|file| Skipped {
            file: file.id,
            reason,
            is_named: file.is_named,
        }));
    }

    /// A stream is empty where the command before the pipe has failed.
    fn require_streams_to_hold_something(&self) -> Result<()> {
        let is_empty = |input: &&ListedInput| {
            let mut skipped =
                self.skipped.iter().filter(|skipped| input.files.contains(&skipped.file));
            input.is_stream && skipped.any(|skipped| skipped.reason == SkipReason::Empty)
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
