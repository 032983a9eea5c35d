//! From a listing to trees: read each file, parse equal content once, and hand it to a command.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crdvet_document::{Tree, go};
use crdvet_rules::{self as rules, FileId, Role};
use crdvet_schema::DocumentKind;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::listing::{Listed, ListedInput, Listing};
use super::progress::Progress;
use super::recognise::{self, Claim};
use super::schemas::Defined;
use super::store::{Archive, Store, is_gzip};
use super::{Workspace, go_module, locked};
use crate::disk::ReadFailure;
use crate::error::{Error, Result};
use crate::options::Input;
use crate::settings::InlineIgnore;
use crate::skipped::{SkipReason, Skipped};

/// What came of reading a command's inputs. Each list is in the order of the inputs.
pub(crate) struct Scan<T> {
    pub files: Vec<Scanned<T>>,
    pub skipped: Vec<Skipped>,
    /// Files that could not be read at all.
    pub failures: Vec<(FileId, Arc<rules::Finding>)>,
    /// The inputs that gave no file, with the files of packaged charts in their place.
    pub barren: Vec<ListedInput>,
    pub notices: Vec<String>,
}

pub(crate) struct Scanned<T> {
    pub id: FileId,
    pub role: Role,
    /// Shared by the files of equal content.
    pub content: Arc<Content<T>>,
}

/// All that is kept of a file.
pub(crate) struct Content<T> {
    /// What the command made of it.
    pub value: T,
    /// How many documents are of a kind that the command wants, and how many of those are CRDs.
    pub documents: usize,
    pub crds: usize,
    /// The parts that could not be read.
    pub faults: Vec<Arc<rules::Finding>>,
    /// The first line of each document that is encrypted, and left out.
    pub encrypted: Vec<u32>,
    pub ignores: Vec<InlineIgnore>,
    pub(super) defines: Vec<Defined>,
    tree: Weak<Tree>,
}

impl Workspace {
    /// Reads the inputs in parallel, and calls `work` once for each distinct file that holds a wanted
    /// kind of document or a fault. `work` may keep the tree; it must not start parallel work of its own.
    pub fn scan<T: Send + Sync>(
        &self,
        inputs: &[Input],
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
    ) -> Result<Scan<T>> {
        self.scan_listing(self.list(inputs)?.require_present()?, wanted, work)
    }

    pub fn scan_listing<T: Send + Sync>(
        &self,
        listing: Listing,
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
    ) -> Result<Scan<T>> {
        let Listing { files, inputs, skipped, failures, notices, .. } = listing;
        let scanner = Scanner { workspace: self, wanted, work, seen: Mutex::default() };
        let progress = Progress::new(files.len(), self.settings.options.shows_progress);
        let visit = |listed: &Listed| {
            let outcomes = scanner.visit(*listed);
            progress.advance();
            outcomes
        };
        let outcomes: Vec<_> = files.par_iter().with_max_len(4).map(visit).collect();
        let mut fruitful: HashSet<_> = failures.iter().map(|(file, _)| *file).collect();
        let mut scan = Scan { files: Vec::new(), skipped, failures, barren: Vec::new(), notices };
        for (outer, outcomes) in files.iter().zip(outcomes) {
            for (Listed { file, is_named }, outcome) in outcomes {
                match outcome {
                    FileOutcome::Read(role, content) => {
                        *locked(&self.file(file).tree) = content.tree.clone();
                        scan.files.push(Scanned { id: file, role, content });
                    }
                    FileOutcome::Failed(failure) => scan.failures.push((file, failure)),
                    FileOutcome::Skipped(reason) => {
                        scan.skipped.push(Skipped { file, reason, is_named });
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
}

impl<T> Scan<T> {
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
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Arc::new(rules::input::internal_error(cause))
    })
}

enum FileOutcome<T> {
    Read(Role, Arc<Content<T>>),
    Skipped(SkipReason),
    Failed(Arc<rules::Finding>),
}

impl<T> Clone for FileOutcome<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Read(role, content) => Self::Read(*role, content.clone()),
            Self::Skipped(reason) => Self::Skipped(*reason),
            Self::Failed(failure) => Self::Failed(failure.clone()),
        }
    }
}

/// Everything that the outcome for a file depends on.
type ContentKey = (u128, Role, Claim);

struct Scanner<'a, T, W> {
    workspace: &'a Workspace,
    wanted: &'a [DocumentKind],
    work: W,
    seen: Mutex<HashMap<ContentKey, Arc<OnceLock<FileOutcome<T>>>>>,
}

impl<T, W: Fn(Arc<Tree>, Role) -> T> Scanner<'_, T, W> {
    /// A packaged chart gives an outcome for each of its files.
    fn visit(&self, listed: Listed) -> Vec<(Listed, FileOutcome<T>)> {
        let file = self.workspace.file(listed.file);
        let claim = Claim::of(&file.path, listed.is_named);
        let is_chart_by_name = || listed.is_named || file.name.ends_with(".tgz");
        let outcome = match self.workspace.bytes(listed.file) {
            Ok(bytes) if is_gzip(&bytes) => {
                match Archive::open_chart((&file.store, &file.path), &bytes, is_chart_by_name()) {
                    Ok(Some((archive, members))) => {
                        let store = Store::Archive(Arc::new(archive));
                        let open = |(path, bytes): (std::path::PathBuf, _)| {
                            let name = format!("{}/{}", file.name, path.display());
                            let file = self.workspace.add(&store, path, name);
                            let member = Listed { file, is_named: false };
                            (member, self.open(member, bytes))
                        };
                        return members.into_iter().map(open).collect();
                    }
                    Ok(None) => FileOutcome::Skipped(SkipReason::Archive),
                    Err(failure) => failed(&failure, claim),
                }
            }
            Ok(bytes)
                if recognise::is_lfs_pointer(&bytes)
                    && (claim != Claim::None || is_chart_by_name()) =>
            {
                FileOutcome::Failed(Arc::new(rules::input::lfs_pointer(&bytes)))
            }
            Ok(bytes) => self.open(listed, bytes),
            Err(failure) => failed(&failure, claim),
        };
        vec![(listed, outcome)]
    }

    fn open(&self, listed: Listed, bytes: Vec<u8>) -> FileOutcome<T> {
        let file = self.workspace.file(listed.file);
        let (role, claim) = (file.role(), Claim::of(&file.path, listed.is_named));
        // What generated Go means depends on the module around it, so equal content proves nothing.
        if go::declares_definitions(&bytes) {
            if !listed.is_named && go_module::is_vendored(&file.store, &file.path) {
                return FileOutcome::Skipped(SkipReason::Vendored);
            }
            let analyse = || match go_module::read_generated(&file.store, &file.path, bytes) {
                tree if tree.documents().next().is_none() && tree.faults().is_empty() => {
                    FileOutcome::Skipped(SkipReason::ComputedGo)
                }
                tree => self.analyse(tree, role),
            };
            return confined(analyse).unwrap_or_else(FileOutcome::Failed);
        }
        let key = (xxhash_rust::xxh3::xxh3_128(&bytes), role, claim);
        let outcome = locked(&self.seen).entry(key).or_default().clone();
        let analyse = || match recognise::parse(bytes, role, claim) {
            Ok(tree) => self.analyse(tree, role),
            Err(reason) => FileOutcome::Skipped(reason),
        };
        outcome.get_or_init(|| confined(analyse).unwrap_or_else(FileOutcome::Failed)).clone()
    }

    fn analyse(&self, mut tree: Tree, role: Role) -> FileOutcome<T> {
        let encrypted = tree.documents().filter(|node| recognise::is_encrypted(*node));
        let encrypted: Vec<_> =
            encrypted.map(|node| tree.position(node.span().start).line).collect();
        if !encrypted.is_empty() {
            tree.retain_documents(|node| !recognise::is_encrypted(node));
        }
        let kinds: Vec<_> = tree.documents().map(DocumentKind::of).collect();
        let is_wanted = |kind: &&DocumentKind| {
            self.wanted.contains(kind)
                || (role == Role::ChartValues && self.wanted.contains(&DocumentKind::Chart))
        };
        let documents = kinds.iter().filter(is_wanted).count();
        let faults = rules::input::faults(&tree, &kinds);
        if documents == 0 && faults.is_empty() {
            return FileOutcome::Skipped(match encrypted.is_empty() {
                true => SkipReason::holding(kinds.first().copied()),
                false => SkipReason::Encrypted,
            });
        }
        let tree = Arc::new(tree);
        let content = Content {
            documents,
            crds: kinds.iter().filter(is_wanted).filter(|kind| **kind == DocumentKind::Crd).count(),
            faults: faults.into_iter().map(Arc::new).collect(),
            encrypted,
            ignores: InlineIgnore::find_all(&tree),
            defines: Defined::all_in(&tree, &kinds, self.wanted),
            tree: Arc::downgrade(&tree),
            value: (self.work)(tree, role),
        };
        FileOutcome::Read(role, Arc::new(content))
    }
}

fn failed<T>(failure: &ReadFailure, claim: Claim) -> FileOutcome<T> {
    FileOutcome::Failed(Arc::new(match failure {
        ReadFailure::TooLarge { head, .. } if !recognise::may_be_input(head, claim) => {
            return FileOutcome::Skipped(SkipReason::Unrelated);
        }
        ReadFailure::TooLarge { size, .. } => rules::Finding {
            // Nothing else is known of its content.
            particulars: vec![rules::Particular::of([&*size.to_string()])],
            ..rules::input::past_limit(failure)
        },
        ReadFailure::ArchiveLimit(_) => rules::input::past_limit(failure),
        ReadFailure::Io(cause) => rules::input::unreadable(cause),
    }))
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
