//! The Go that sets a project's API servers up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdvet_gosource::openapi::{MissingV3Config, ServerSetup, missing_v3_configs};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{Dependencies, Program};
use crdvet_rules::FileId;

use super::generated_openapi::{files_below, is_project_code, outermost_module_file, source_path};
use crate::parallel::InParallel;
use crate::{Sources, Store};

impl Sources {
    /// The servers among these files that have no OpenAPI v3 config, each with its file.
    pub fn missing_v3_configs(&self, inputs: &[FileId]) -> Vec<(FileId, MissingV3Config)> {
        let is_go = |id: &&FileId| is_project_code(&self.file(**id).store, &self.file(**id).path);
        let may_set_up = |id: &FileId| self.go_outline(*id)?.may_set_up_server.then_some(*id);
        let files: Vec<_> =
            inputs.iter().filter(is_go).map_in_parallel(may_set_up).flatten().collect();
        let mut found = Vec::new();
        for ids in files.chunk_by(|a, b| self.file(*a).store.id() == self.file(*b).store.id()) {
            let store = &self.file(ids[0]).store;
            let paths: Vec<_> = ids.iter().map(|id| self.file(*id).path.to_path_buf()).collect();
            let Some(first) = judge(store, &paths).pop() else { continue };
            // The config may be set in a part of the project that is not among the inputs.
            let Some(top) = outermost_module_file(store, Path::new(&first.site.file.path)) else {
                continue;
            };
            for missing in judge(store, &files_below(store, top.parent().unwrap_or(&top))) {
                let id = ids.iter().find(|id| self.file(**id).go_path() == missing.site.file.path);
                found.extend(id.map(|id| (*id, missing)));
            }
        }
        found
    }
}

fn judge(store: &Store, paths: &[PathBuf]) -> Vec<MissingV3Config> {
    let read = |path: &PathBuf| {
        let bytes = store.read(path).ok().filter(|bytes| ServerSetup::may_be_in(bytes))?;
        Some(ServerSetup::of(Arc::new(GoFile::parse(source_path(store, path), bytes))))
    };
    let code = paths.iter().filter(|path| is_project_code(store, path));
    let files: Vec<_> = code.map_in_parallel(read).flatten().collect();
    missing_v3_configs(&Program::new(store, Dependencies::Unread), &files)
}
