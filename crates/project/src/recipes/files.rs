//! The files that recipes are read from, and the limit on that work.

use std::cell::{Cell, RefCell};
use std::path::Path;

use crdvet_document::Tree;
use crdvet_gosource::files::folder_of;
use crdvet_rules::FileId;
use foldhash::HashSet;

use super::word::PathPattern;
use crate::Sources;
use crate::evidence::Line;
use crate::store::Store;

/// Serves files by their [whole paths](Sources::whole_path).
pub(super) struct RecipeFiles<'a> {
    pub sources: &'a Sources,
    /// A listed file of the store. Others are named as it is.
    pub anchor: FileId,
    pub read_paths: RefCell<HashSet<String>>,
}

impl RecipeFiles<'_> {
    fn store(&self) -> &Store {
        &self.sources.file(self.anchor).store
    }

    pub fn read(&self, path: &str) -> Option<(FileId, String)> {
        let bytes = self.store().read_if_present(Path::new(path))?;
        self.read_paths.borrow_mut().insert(path.to_owned());
        let text = Tree::of_go_text(bytes).text().to_owned();
        Some((self.sources.at_whole_path(self.anchor, path), text))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.store().exists(Path::new(path))
    }

    pub fn is_shell_script(&self, path: &str) -> bool {
        let has_shebang = |bytes: Vec<u8>| {
            let first_line = bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
            first_line.starts_with(b"#!") && first_line.trim_ascii().ends_with(b"sh")
        };
        let path = Path::new(path);
        match path.extension() {
            Some(extension) => {
                (extension == "sh" || extension == "bash") && self.store().is_file(path)
            }
            // Not a tool that has been installed there, which may be large.
            None => self.store().read_head(path).is_some_and(has_shebang),
        }
    }

    /// For `include make/*.mk`.
    pub fn matching(&self, pattern: &str) -> Vec<String> {
        let files = self.store().files_in(Path::new(folder_of(pattern)));
        let pattern = PathPattern::resolve("", pattern, "", &|_| false);
        let paths = files.iter().map(|path| crate::disk::slashed(path));
        paths.filter(|path| pattern.matches(path)).collect()
    }

    pub fn resolve(&self, working_folder: &str, word: &str, written_at: Line) -> PathPattern {
        let recipe = self.sources.whole_path(written_at.file);
        PathPattern::resolve(working_folder, word, folder_of(&recipe), &|path| self.exists(path))
    }
}

/// Variables and loops can multiply without end. What is past the budget is a hole, and so no evidence.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub const MOST_NESTING: usize = 12;

    /// For one Makefile or script, in bytes that are read or made. The largest real ones use a twentieth.
    pub fn new() -> Self {
        Self(Cell::new(16 << 20))
    }

    /// False once it is used up.
    pub fn spend(&self, bytes: usize) -> bool {
        self.0.update(|left| left.saturating_sub(bytes));
        self.0.get() > 0
    }
}
