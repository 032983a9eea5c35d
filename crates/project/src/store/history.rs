//! The earlier states of one file, as git has them.

use std::path::Path;

use super::Store;
use super::git::{BlobReader, Git};

pub struct FileHistory {
    git: Git,
    /// The tags that lead up to the file's own revision, the newest first. A repository with none gives the
    /// commits that changed the file.
    revisions: Vec<String>,
    /// Each path that the file has had, from the top of the repository.
    paths: Vec<String>,
}

impl FileHistory {
    /// `None` for a file that git does not know.
    pub fn of(store: &Store, path: &Path) -> Option<Self> {
        let (git, commit, path) = match store {
            Store::Revision(revision) => {
                (Git::At(Path::new(".").join(&revision.top)), revision.commit.as_str(), path)
            }
            Store::Disk => {
                let folder = Path::new(".").join(path.parent()?);
                (Git::At(folder), "HEAD", Path::new(path.file_name()?))
            }
            Store::Memory(_) | Store::Archive(_) => return None,
        };
        let commit = git.resolve(commit, "commit").ok()?;
        let path = format!(":(literal){}", path.to_str()?.replace('\\', "/"));
        let log = ["log", "--follow", "--format=%h", "--name-status", "-z", &commit, "--", &path];
        let (commits, mut paths): (Vec<_>, Vec<_>) =
            changes_in(&git.ask(&log).ok()?).into_iter().unzip();
        paths.dedup();
        let tags = git.ask(&["tag", "--sort=-version:refname", "--merged", &commit]).ok()?;
        let revisions = match tags.is_empty() {
            true => commits,
            false => tags.lines().map(str::to_owned).collect(),
        };
        Some(Self { git, revisions, paths })
    }

    /// The newest revision in which the file's content is as wanted.
    pub fn last_with(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Option<&str> {
        let mut reader = BlobReader::start(&self.git).ok()?;
        let mut previous = Vec::new();
        for revision in &self.revisions {
            let read = |path| reader.read(&format!("{revision}:{path}")).ok();
            let Some(content) = self.paths.iter().find_map(read) else { continue };
            if content != previous && is_wanted(&content) {
                return Some(revision);
            }
            previous = content;
        }
        None
    }

    /// Whether a part of it is not at hand.
    pub fn is_cut_off(&self) -> bool {
        self.git.is_shallow()
    }
}

/// Each commit of the log, with the file's path in it. A rename is followed, but what a file was copied from is
/// another file.
fn changes_in(log: &str) -> Vec<(String, String)> {
    let mut fields = log.split('\0').map(|field| field.trim_start_matches('\n'));
    let mut changes = Vec::new();
    while let (Some(commit), Some(status)) = (fields.next(), fields.next()) {
        let has_source = status.starts_with(['R', 'C']);
        let Some(path) = fields.nth(usize::from(has_source)) else { break };
        changes.push((commit.to_owned(), path.to_owned()));
        if status.starts_with('C') {
            break;
        }
    }
    changes
}
