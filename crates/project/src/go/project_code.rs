//! What a project's Go says about its manifests: RBAC and webhook markers, and how its API server is set up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdvet_gosource::files::folder_of;
use crdvet_gosource::openapi::{ServerCode, ServerOptions};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{AccessMarker, Dependencies, Program, marked_groups};
use crdvet_rules::FileId;
use crdvet_rules::install::ProjectCode;

use super::generated_openapi::{files_below, is_project_code, outermost_module_file, source_path};
use super::is_passed_over_by_go;
use crate::parallel::InParallel;
use crate::{Check, File, Listed, Repository, group_by_key};

impl File {
    /// The go.mod or go.work that is furthest above it, within its repository.
    pub fn outermost_module_file(&self) -> Option<PathBuf> {
        outermost_module_file(&self.store, Path::new(&self.go_path()))
    }
}

impl Repository {
    /// `top` is the [outermost module file](File::outermost_module_file) of `manifest`.
    pub fn project_code(&self, manifest: FileId, top: &Path) -> ProjectCode {
        let (file, folder) = (self.sources.file(manifest), top.parent().unwrap_or(top));
        let (store, mut code) = (&file.store, ProjectCode::default());
        let below_top = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
        let is_built = |path: &PathBuf| {
            is_project_code(store, path) && !is_passed_over_by_go(&below_top(path), usize::MAX)
        };
        let mut paths: Vec<_> = files_below(store, folder).into_iter().filter(is_built).collect();
        paths.sort();
        let read = |path: &PathBuf| {
            let bytes = store.read(path).ok().filter(|bytes| is_worth_parsing(bytes))?;
            let file = Arc::new(GoFile::parse(source_path(store, path), bytes));
            Some((AccessMarker::readable_in(&file), ServerCode::of(&file), marked_groups(&file)))
        };
        // The way to the top from the manifest, so that a Go file is named as the inputs are.
        let depth = Path::new(&file.go_path())
            .strip_prefix(folder)
            .map_or(0, |rest| rest.iter().count().saturating_sub(1));
        let program = Program::new(store, Dependencies::Unread);
        let mut modules = Vec::new();
        for (path, facts) in paths.iter().zip(paths.iter().map_in_parallel(read)) {
            let Some((markers, server, groups)) = facts else { continue };
            if markers.is_empty() && server.is_none() && groups.is_empty() {
                continue;
            }
            let way = Path::new(&"../".repeat(depth)).join(below_top(path));
            let id = self.sources.neighbour(manifest, &way.to_string_lossy());
            self.add(Listed { file: id, is_named: false, depth: below_top(path).iter().count() });
            if !self.admits(id, Check::Markers) {
                continue;
            }
            code.groups.extend(groups);
            code.markers.extend(markers.into_iter().map(|marker| (id, marker)));
            let module = || program.module(folder_of(&source_path(store, path)));
            if let Some((server, module)) = server.and_then(|server| Some((server, module()?))) {
                modules.push((module.folder().to_owned(), (module, server)));
            }
        }
        for (_, files) in group_by_key(modules) {
            let servers = || files.iter().map(|(_, server)| server);
            if servers().any(ServerCode::makes_options) {
                code.servers.extend(ServerOptions::of(&files[0].0, servers()));
            }
        }
        code
    }
}

fn is_worth_parsing(bytes: &[u8]) -> bool {
    AccessMarker::may_be_in(bytes)
        || ServerCode::may_be_in(bytes)
        || memchr::memmem::find(bytes, b"+groupName=").is_some()
}
