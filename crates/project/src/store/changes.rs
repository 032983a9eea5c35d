//! What differs in a folder on disk from a revision.

use std::path::{Path, PathBuf};

use super::git::Git;
use crate::error::Result;

pub struct Changes {
    git: Git,
    folder: PathBuf,
    commit: String,
    /// Files that are new, changed or gone, each as a path that starts with the folder.
    pub paths: Vec<PathBuf>,
}

impl Changes {
    /// `A...B` is the merge base of the two. A file that git neither tracks nor ignores is new.
    pub fn since(revision: &str, folder: &Path) -> Result<Self> {
        let git = Git::At(folder.to_owned());
        // Outside a repository, git's complaint says more than "no such revision".
        git.run(&["rev-parse", "--git-dir"])?;
        let commit = match revision.split_once("...") {
            Some(ends) => git.merge_base(ends)?,
            None => git.resolve(revision, "commit")?,
        };
        let changed = || {
            let diff = [
                "diff",
                "--name-only",
                "-z",
                "--no-renames",
                "--no-ext-diff",
                "--relative",
                "--ignore-submodules=dirty",
                &commit,
                "--",
                ".",
            ];
            git.run_without_filters(&diff)
        };
        let (changed, added) =
            rayon::join(changed, || git.run(&["ls-files", "-z", "--others", "--exclude-standard"]));
        let paths = paths_in(folder, &[changed?, added?].concat());
        Ok(Self { git, folder: folder.to_owned(), commit, paths })
    }

    pub fn is_top(&self, folder: &Path) -> bool {
        crate::disk::openable(folder) == self.folder
    }

    /// What a file held at the revision.
    pub fn old_content(&self, path: &Path) -> Option<Vec<u8>> {
        let inside = crate::disk::slashed(path.strip_prefix(&self.folder).unwrap_or(path));
        self.git.run(&["cat-file", "blob", &format!("{}:./{inside}", self.commit)]).ok()
    }

    /// The folders of these names, at any depth, that hold a tracked file. The index has them, so none is opened.
    pub fn folders_named(&self, names: &[String]) -> Result<Vec<PathBuf>> {
        let patterns: Vec<_> =
            names.iter().map(|name| format!(":(glob)**/{}/**", globset::escape(name))).collect();
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        let arguments =
            ["ls-files", "-z", "--"].into_iter().chain(patterns.iter().map(String::as_str));
        let files = paths_in(&self.folder, &self.git.run(&Vec::from_iter(arguments))?);
        let is_named = |folder: &&Path| names.iter().any(|name| folder.ends_with(name));
        let folders = files.iter().filter_map(|file| file.ancestors().skip(1).find(is_named));
        let mut folders: Vec<_> = folders.map(Path::to_owned).collect();
        folders.dedup();
        Ok(folders)
    }
}

/// Spelt as a walk of that folder spells them.
fn paths_in(folder: &Path, listing: &[u8]) -> Vec<PathBuf> {
    let top = if folder == Path::new(".") { Path::new("") } else { folder };
    String::from_utf8_lossy(listing).split_terminator('\0').map(|path| top.join(path)).collect()
}
