//! Generated Go in its module: go.mod gives the naming era, and other files say who serves it.

use std::path::{Path, PathBuf};

use crdvet_document::Tree;
use crdvet_gosource::openapi::{self, Mentions, OpenApiUsage};
use crdvet_gosource::{Dependencies, Program, SourceFiles};
use crdvet_rules::FileId;

use crate::parallel::InParallel;
use crate::store::{WalkedKind, walk_disk};
use crate::{File, SkipReason, Skipped, Sources, Store};

/// Whether a file lies in the `vendor` folder of a module, where it is another project's.
fn is_vendored(store: &Store, path: &Path) -> bool {
    let mut folders = path.ancestors().filter(|folder| folder.ends_with("vendor"));
    folders.any(|vendor| store.is_file(&vendor.with_file_name("go.mod")))
}

impl Sources {
    /// Those of the generated files that no server serves, each with what does use it. The project's other Go is
    /// among the files that a scan has `skipped`.
    pub fn unserved(
        &self,
        generated: &[FileId],
        skipped: &[Skipped],
    ) -> Vec<(FileId, OpenApiUsage)> {
        let is_the_projects = |skipped: &&Skipped| {
            !matches!(skipped.reason, SkipReason::Vendored | SkipReason::TestData)
        };
        let others = skipped.iter().filter(is_the_projects).map(|skipped| skipped.file);
        let inputs: Vec<_> = others.chain(generated.iter().copied()).collect();
        let is_complete = !skipped.iter().any(|skipped| skipped.reason.is_deliberate());
        let mut unserved = Vec::new();
        for same_store in
            generated.chunk_by(|a, b| self.file(*a).store.id() == self.file(*b).store.id())
        {
            let store = &self.file(same_store[0]).store;
            let files = inputs.iter().map(|id| self.file(*id));
            let listed: Vec<_> = files
                .filter(|file| file.store.id() == store.id())
                .map(|file| &*file.path)
                .collect();
            let program = Program::new(store, Dependencies::Unread);
            let among_inputs = mentions(store, &listed);
            let is_unserved = |&id: &FileId| {
                let path = source_path(store, &self.file(id).path);
                let usage = openapi::usage(&program, &path, &among_inputs);
                if !matches!(usage, OpenApiUsage::ToolsOnly | OpenApiUsage::Unused) {
                    return None;
                }
                // The inputs may be a part of the project that has a tool but not the server.
                let Some(top) = outermost_module_file(store, Path::new(&path)) else {
                    return Some((id, usage));
                };
                let is_top = |file: &&Path| {
                    file.file_name() == top.file_name()
                        && Path::new(&source_path(store, file)) == top
                };
                if is_complete && listed.iter().any(is_top) {
                    return Some((id, usage));
                }
                let all = files_below(store, top.parent().unwrap_or(&top));
                let all: Vec<_> = all.iter().map(PathBuf::as_path).collect();
                let usage = openapi::usage(&program, &path, &mentions(store, &all));
                (usage != OpenApiUsage::Served).then_some((id, usage))
            };
            unserved.extend(same_store.iter().filter_map(is_unserved));
        }
        unserved
    }
}

impl File {
    pub fn is_vendored(&self) -> bool {
        is_vendored(&self.store, &self.path)
    }

    pub fn read_generated_openapi(&self, bytes: Vec<u8>) -> Tree {
        openapi::read(&self.store, &self.go_path(), bytes)
    }

    /// The path by which `gosource` knows it in its store.
    pub fn go_path(&self) -> String {
        source_path(&self.store, &self.path)
    }
}

/// Tests and dependencies are no part of the project's servers.
pub(crate) fn is_project_code(store: &Store, path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.ends_with(".go") && !name.ends_with("_test.go") && !is_vendored(store, path)
}

pub(super) fn mentions(store: &Store, files: &[&Path]) -> Vec<(String, Mentions)> {
    let find = |path: &&Path| {
        let mentions = Mentions::find(&store.read(path).ok()?)?;
        Some((source_path(store, path), mentions))
    };
    files
        .iter()
        .filter(|path| is_project_code(store, path))
        .map_in_parallel(find)
        .flatten()
        .collect()
}

/// The go.mod or go.work that is furthest above a file, within its repository.
pub(crate) fn outermost_module_file(store: &Store, file: &Path) -> Option<PathBuf> {
    let mut outermost = None;
    for folder in file.ancestors().skip(1) {
        let mut candidates = ["go.mod", "go.work"].map(|name| folder.join(name)).into_iter();
        outermost = candidates.find(|file| store.is_file(file)).or(outermost);
        if matches!(store, Store::Disk) && folder.join(".git").exists() {
            break;
        }
    }
    outermost
}

pub(crate) fn files_below(store: &Store, top: &Path) -> Vec<PathBuf> {
    let walked = match store {
        Store::Disk => walk_disk(top, &|folder| folder.ends_with("vendor")).0,
        Store::Revision(revision) => revision.walk(top),
        // These are always read whole.
        Store::Memory(_) | Store::Archive(_) => Vec::new(),
    };
    let files = walked.into_iter().filter(|walked| matches!(walked.kind, WalkedKind::File));
    files.map(|walked| walked.path).collect()
}

/// On disk it is absolute, so that a go.mod above the working folder is found.
pub(crate) fn source_path(store: &Store, path: &Path) -> String {
    let whole = matches!(store, Store::Disk).then(|| path.canonicalize().ok()).flatten();
    let text = whole.as_deref().unwrap_or(path).to_string_lossy();
    text.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/")
}

impl SourceFiles for Store {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.read_if_present(Path::new(path))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let files = self.files_in(Path::new(folder));
        files.iter().filter_map(|file| Some(file.file_name()?.to_str()?.to_owned())).collect()
    }
}
