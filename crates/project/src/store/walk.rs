//! Finds the files below a folder on disk.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use foldhash::HashSet;
use ignore::{WalkBuilder, WalkState};

use super::git::{Git, is_checked_out};
use crate::disk::repository_top;
use crate::error::AccessError;

/// Something that a walk came upon, on disk or in a revision.
pub struct Walked {
    pub path: PathBuf,
    pub kind: WalkedKind,
}

pub enum WalkedKind {
    File,
    /// It was not entered.
    ExcludedFolder,
    /// It leads to nothing, or to a folder that is walked already.
    DeadLink,
    LinkOutOfRepository,
    Special,
    EmptySubmodule,
    Unreadable(String),
}

/// The folders that a walk has entered, with links resolved.
pub(crate) struct Followed(Vec<PathBuf>);

impl Followed {
    pub fn new(top: PathBuf) -> Self {
        Self(vec![top])
    }

    /// A link to a folder is followed unless it leads back into, or above, what is walked already.
    pub fn is_new(&mut self, target: &Path) -> bool {
        let is_new = !self.0.iter().any(|old| target.starts_with(old) || old.starts_with(target));
        self.0.extend(is_new.then(|| target.to_owned()));
        is_new
    }
}

type IsExcluded<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

/// Everything below a folder that git tracks or `.gitignore` files leave in. The error says why git
/// could not be asked what it tracks.
pub(crate) fn walk_disk(
    top: &Path,
    is_excluded: IsExcluded<'_>,
) -> (Vec<Walked>, Option<AccessError>) {
    let mut followed = Followed::new(top.canonicalize().unwrap_or_else(|_| top.to_owned()));
    let (mut found, mut queue, mut git_failure) = (Vec::new(), vec![top.to_owned()], None);
    while let Some(folder) = queue.pop() {
        let is_in_repository = repository_top(&folder).is_some();
        let (mut entries, tracked) = std::thread::scope(|scope| {
            let tracked = is_in_repository.then(|| scope.spawn(|| tracked_below(&folder)));
            let entries = unignored(&folder, is_in_repository, is_excluded);
            (entries, tracked.and_then(|thread| thread.join().ok()))
        });
        match tracked {
            Some(Ok(tracked)) => add_tracked(&mut entries, tracked),
            Some(Err(error)) => git_failure = Some(error),
            None => {}
        }
        entries.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        for (path, seen) in entries {
            let kind = match seen {
                Seen::Settled(kind) => kind,
                Seen::LinkToFolder if path.canonicalize().is_ok_and(|to| followed.is_new(&to)) => {
                    queue.push(path);
                    continue;
                }
                Seen::LinkToFolder => WalkedKind::DeadLink,
            };
            found.push(Walked { path, kind });
        }
    }
    (found, git_failure)
}

enum Seen {
    Settled(WalkedKind),
    LinkToFolder,
}

enum Tracked {
    File(PathBuf),
    EmptySubmodule(PathBuf),
}

fn tracked_below(folder: &Path) -> Result<Vec<Tracked>, AccessError> {
    let mut tracked = Vec::new();
    for entry in Git::At(folder.to_owned()).index()? {
        let path = folder.join(&entry.path);
        match entry.submodule {
            None => tracked.push(Tracked::File(path)),
            Some(_) if is_checked_out(&path) => tracked.append(&mut tracked_below(&path)?),
            Some(_) => tracked.push(Tracked::EmptySubmodule(path)),
        }
    }
    Ok(tracked)
}

/// git goes on tracking a file that `.gitignore` comes to match, and ships it.
fn add_tracked(entries: &mut Vec<(PathBuf, Seen)>, tracked: Vec<Tracked>) {
    // Nearly all are there in the very same spelling, which is far quicker to look up.
    let spelled: HashSet<_> = entries.iter().map(|(path, _)| path.as_os_str()).collect();
    let seen = LazyCell::new(|| HashSet::from_iter(entries.iter().map(|(path, _)| path.as_path())));
    let unseen = |tracked| match tracked {
        Tracked::File(path) if spelled.contains(path.as_os_str()) => None,
        // One of its folders is among the entries if that is excluded, or cannot be read.
        Tracked::File(path) if path.ancestors().any(|above| seen.contains(above)) => None,
        Tracked::File(path) => path.symlink_metadata().is_ok().then(|| classify(path)),
        Tracked::EmptySubmodule(path) => Some((path, Seen::Settled(WalkedKind::EmptySubmodule))),
    };
    let mut added: Vec<_> = tracked.into_iter().filter_map(unseen).collect();
    drop(seen);
    // A file with a merge conflict is in the index several times.
    added.dedup_by(|a, b| a.0 == b.0);
    entries.append(&mut added);
}

fn unignored(
    folder: &Path,
    is_in_repository: bool,
    is_excluded: IsExcluded<'_>,
) -> Vec<(PathBuf, Seen)> {
    let mut builder = WalkBuilder::new(folder);
    builder
        .standard_filters(false)
        .git_ignore(true)
        // Ignore files above the folder count only as far as git would read them: up to the top of a repository.
        .parents(is_in_repository)
        .require_git(is_in_repository)
        .threads(rayon::current_num_threads())
        .filter_entry(|entry| entry.file_name() != ".git");
    let (sender, receiver) = mpsc::channel();
    builder.build_parallel().run(|| {
        let sender = sender.clone();
        Box::new(move |entry| {
            let mut state = WalkState::Continue;
            let seen = match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    (entry.into_path(), Seen::Settled(WalkedKind::File))
                }
                Ok(entry)
                    if entry.depth() > 0 && !entry.file_type().is_some_and(|k| k.is_dir()) =>
                {
                    classify(entry.into_path())
                }
                Ok(entry) if is_excluded(entry.path()) => {
                    state = WalkState::Skip;
                    (entry.into_path(), Seen::Settled(WalkedKind::ExcludedFolder))
                }
                Err(failure) if failure.is_io() => {
                    let cause = failure.io_error().map(ToString::to_string).unwrap_or_default();
                    let path = failed_path(&failure).unwrap_or(folder).to_owned();
                    (path, Seen::Settled(WalkedKind::Unreadable(cause)))
                }
                _ => return state,
            };
            let _ = sender.send(seen);
            state
        })
    });
    drop(sender);
    receiver.into_iter().collect()
}

/// By what a path leads to, through any link.
fn classify(path: PathBuf) -> (PathBuf, Seen) {
    let seen = match path.metadata() {
        Ok(target) if target.is_file() => Seen::Settled(WalkedKind::File),
        Ok(target) if target.is_dir() => Seen::LinkToFolder,
        Ok(_) => Seen::Settled(WalkedKind::Special),
        Err(_) => Seen::Settled(WalkedKind::DeadLink),
    };
    (path, seen)
}

fn failed_path(failure: &ignore::Error) -> Option<&Path> {
    match failure {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => failed_path(err),
        _ => None,
    }
}
