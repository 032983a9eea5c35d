//! The files of a git revision, as a checkout would show them: with links and submodules.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::git::{BlobReader, Git, is_checked_out};
use super::walk::{Followed, Walked, WalkedKind};
use crate::disk::ReadFailure;
use crate::error::{AccessError, Result};

/// As on Linux.
const MOST_LINKS: usize = 40;

/// Its paths start at the top of the repository.
pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    /// What git resolves: the name, or for a range its merge base.
    pub(super) commit: String,
    /// From the working folder to the top of the work tree.
    pub top: PathBuf,
    /// From the top to the working folder.
    pub working_folder: PathBuf,
    entries: BTreeMap<PathBuf, TreeEntry>,
    /// The repository, and then each submodule that could be read.
    repositories: Vec<Mutex<BlobReader>>,
}

enum TreeEntry {
    File(Blob),
    Link(Blob, OnceLock<PathBuf>),
    /// A submodule whose files are not at hand, with its commit.
    Submodule(String),
}

struct Blob {
    repository: usize,
    id: String,
}

/// Why a path leads to nothing that the revision holds.
#[derive(Clone, Copy, PartialEq)]
enum DeadEnd {
    Absent,
    OutsideRepository,
}

impl Revision {
    pub fn open(name: &str, commit: &str) -> Result<Self> {
        let current = Git::Current;
        let mut revision = Self {
            name: name.to_owned(),
            commit: commit.to_owned(),
            top: current.ask(&["rev-parse", "--show-cdup"])?.into(),
            working_folder: current.ask(&["rev-parse", "--show-prefix"])?.into(),
            entries: BTreeMap::new(),
            repositories: Vec::new(),
        };
        revision.add_tree(&current, &current.resolve(commit, "tree")?, Path::new(""))?;
        Ok(revision)
    }

    fn add_tree(&mut self, repository: &Git, tree: &str, folder: &Path) -> Result<()> {
        let listing = repository.run(&["ls-tree", "-r", "-z", "--full-tree", tree])?;
        let reader =
            BlobReader::start(repository).map_err(|e| AccessError::cannot("run", "git", e))?;
        let index = self.repositories.len();
        self.repositories.push(Mutex::new(reader));
        for line in String::from_utf8_lossy(&listing).split('\0') {
            let Some((fields, path)) = line.split_once('\t') else { continue };
            let (path, id) = (folder.join(path), fields.rsplit(' ').next().unwrap_or_default());
            let blob = Blob { repository: index, id: id.to_owned() };
            let entry = match fields.split(' ').next() {
                Some("120000") => TreeEntry::Link(blob, OnceLock::new()),
                Some("160000") if self.add_submodule(&path, id) => continue,
                Some("160000") => TreeEntry::Submodule(blob.id),
                _ => TreeEntry::File(blob),
            };
            self.entries.insert(path, entry);
        }
        Ok(())
    }

    /// A submodule's objects are in its own repository, which a checkout of it gives us.
    fn add_submodule(&mut self, path: &Path, commit: &str) -> bool {
        let checkout = self.top.join(path);
        is_checked_out(&checkout) && self.add_tree(&Git::At(checkout), commit, path).is_ok()
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        self.blob(path).is_some()
    }

    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.resolve(path).is_ok()
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFailure> {
        self.content(self.blob(path).ok_or_else(ReadFailure::not_found)?)
    }

    pub(crate) fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let Ok(folder) = self.resolve(folder) else { return Vec::new() };
        let paths = self.below(&folder).map(|(path, _)| path);
        let files = paths.filter(|path| path.parent() == Some(&folder) && self.is_file(path));
        files.filter_map(|path| path.file_name().map(OsString::from)).collect()
    }

    /// The file at `start`, or all that lies below it, by paths that begin with `start`. It is empty
    /// where the revision has no such path.
    pub fn walk(&self, start: &Path) -> Vec<Walked> {
        let target = match self.resolve(start) {
            Ok(target) => target,
            Err(DeadEnd::Absent) => return Vec::new(),
            Err(DeadEnd::OutsideRepository) => {
                let cause = "a link leads out of the repository, where git keeps no history";
                let kind = WalkedKind::Unreadable(cause.to_owned());
                return vec![Walked { path: start.to_owned(), kind }];
            }
        };
        if let Some(TreeEntry::Submodule(_)) = self.entries.get(&target) {
            return vec![Walked { path: start.to_owned(), kind: unread_submodule() }];
        }
        let mut followed = Followed::new(target.clone());
        let (mut found, mut queue) = (Vec::new(), vec![(start.to_owned(), target)]);
        while let Some((shown, folder)) = queue.pop() {
            for (inside, entry) in self.below(&folder) {
                let rest = inside.strip_prefix(&folder).unwrap_or(inside);
                let path: PathBuf = shown.iter().chain(rest).collect();
                let kind = match entry {
                    TreeEntry::File(_) => WalkedKind::File,
                    TreeEntry::Submodule(commit) => self.submodule_kind(inside, commit),
                    TreeEntry::Link(..) => match self.resolve(inside) {
                        Ok(_) if self.is_file(inside) => WalkedKind::File,
                        Ok(target) if followed.is_new(&target) => {
                            queue.push((path, target));
                            continue;
                        }
                        Err(DeadEnd::OutsideRepository) => WalkedKind::LinkOutOfRepository,
                        _ => WalkedKind::DeadLink,
                    },
                };
                found.push(Walked { path, kind });
            }
        }
        found
    }

    /// A submodule that the work tree leaves empty, at this very commit, can hide no change.
    fn submodule_kind(&self, path: &Path, commit: &str) -> WalkedKind {
        let checkout = self.top.join(path);
        let index = Git::At(Path::new(".").join(&self.top)).index().unwrap_or_default();
        let is_current = index.iter().any(|entry| {
            Path::new(&entry.path) == path && entry.submodule.as_deref() == Some(commit)
        });
        match is_current && !is_checked_out(&checkout) {
            true => WalkedKind::EmptySubmodule,
            false => unread_submodule(),
        }
    }

    /// Follows links. A path into a submodule that is not at hand ends at the submodule.
    fn resolve(&self, path: &Path) -> Result<PathBuf, DeadEnd> {
        let (mut reached, mut ahead) = (PathBuf::new(), path.to_owned());
        let mut links = 0;
        loop {
            let mut parts = ahead.components();
            let Some(part) = parts.next() else { break };
            let mut rest = parts.as_path().to_owned();
            match part {
                Component::CurDir => {}
                Component::ParentDir if reached.pop() => {}
                Component::Normal(name) => reached.push(name),
                _ => return Err(DeadEnd::OutsideRepository),
            }
            match self.entries.get(&reached) {
                Some(TreeEntry::Link(..)) if links == MOST_LINKS => return Err(DeadEnd::Absent),
                Some(TreeEntry::Link(blob, target)) => {
                    let text = || self.content(blob).unwrap_or_default();
                    rest = target
                        .get_or_init(|| (*String::from_utf8_lossy(&text())).into())
                        .join(rest);
                    reached.pop();
                    links += 1;
                }
                Some(TreeEntry::Submodule(_)) => break,
                _ => {}
            }
            ahead = rest;
        }
        let exists = self.below(&reached).next().is_some();
        exists.then_some(reached).ok_or(DeadEnd::Absent)
    }

    fn below<'a>(&'a self, start: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a TreeEntry)> {
        self.entries.range(start.to_owned()..).take_while(move |(path, _)| path.starts_with(start))
    }

    fn blob(&self, path: &Path) -> Option<&Blob> {
        let file = |path: &Path| match self.entries.get(path)? {
            TreeEntry::File(blob) => Some(blob),
            _ => None,
        };
        file(path).or_else(|| file(&self.resolve(path).ok()?))
    }

    fn content(&self, blob: &Blob) -> Result<Vec<u8>, ReadFailure> {
        let reader = &self.repositories[blob.repository];
        reader.lock().unwrap_or_else(PoisonError::into_inner).read(&blob.id)
    }
}

fn unread_submodule() -> WalkedKind {
    let cause = "it is in a submodule whose commit is not at hand; \
                 `git submodule update --init` and a fetch in it bring that";
    WalkedKind::Unreadable(cause.to_owned())
}
