//! A project's Go source, served to `gosource` from the disk or from a git revision.

mod crd_plan;
mod generated_code;
mod generated_openapi;
mod imports;
mod left_over;
mod openapi_inputs;
mod originals;
mod pairing;
mod plan;
mod programs;
mod project_code;
mod roots;
mod server_setup;
mod wiring;

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crdvet_generate::codegen::CodeGenerator;
use crdvet_generate::{ApiKind, api_kinds};
use crdvet_gosource::files::{folder_of, name_of};
use crdvet_gosource::syntax::{GoFile, is_built_name};
use crdvet_gosource::{Program, SourceFiles};
use crdvet_rules::FileId;
use foldhash::HashMap;

pub use crd_plan::{ComparedKind, stamp_for};
pub use generated_code::ComparedCode;
pub use imports::{Doubt, ImportRecord, Imports};
pub use originals::{CommittedCrd, Originals};
pub use pairing::{CrdOrigin, Pairing};
pub use plan::{Editor, Plan, PlannedFile, resembles_output};
pub use roots::{read_dependencies, root_packages};

use crate::disk::{path_from, slashed, without_detours};
use crate::error::Result;
use crate::parallel::InParallel;
use crate::{Input, Repository, Sources, Store, names};

/// The files of one store, by their [whole paths](Sources::whole_path).
pub struct GoProject<'w> {
    sources: &'w Sources,
    pub repository: Arc<Repository>,
    pub store: Store,
    /// The Go, YAML and protobuf files among the inputs.
    listed: HashMap<String, FileId>,
    /// The folder that was listed. It is empty where the inputs are several.
    top: String,
    /// Other files are named as this one is.
    first_go_file: FileId,
    /// Those of them that may declare a kind or hold markers, sorted.
    api_files: Vec<(String, FileId)>,
    /// Those that may hold markers for roles or webhooks, sorted.
    access_files: Vec<(String, FileId)>,
    /// Those that openapi-gen wrote, sorted.
    generated_openapi: Vec<FileId>,
    /// Those that code-generator or openapi-gen has signed, sorted.
    signed: Vec<(CodeGenerator, String)>,
}

impl<'w> GoProject<'w> {
    /// `None` unless a file declares a kind, has markers or is generated. They are taken from the first store that has Go.
    pub fn of_files(
        sources: &'w Sources,
        repository: &Arc<Repository>,
        files: impl Iterator<Item = FileId> + Clone,
    ) -> Option<Self> {
        let extension = |id: &FileId| {
            sources.file(*id).path.extension().and_then(|extension| extension.to_str())
        };
        let mut stores = files
            .clone()
            .filter(|id| extension(id) == Some("go"))
            .map(|id| &sources.file(id).store);
        let store = stores.find(|store| matches!(store, Store::Disk | Store::Revision(_)))?.clone();
        let is_wanted = |id: &FileId| {
            let file = sources.file(*id);
            let is_built = || !is_passed_over_by_go(&file.path, repository.listed(*id).depth);
            file.store.id() == store.id()
                && matches!(extension(id), Some("go" | "proto" | "yaml" | "yml"))
                && (!matches!(extension(id), Some("go" | "proto")) || is_built())
        };
        let listed: HashMap<_, _> =
            files.filter(is_wanted).map(|id| (sources.whole_path(id), id)).collect();
        let mut go_files: Vec<_> =
            listed.iter().filter(|(path, _)| is_built_name(name_of(path))).collect();
        go_files.sort();
        let first_go_file = *go_files.first()?.1;
        let (mut api_files, mut generated_openapi) = (Vec::new(), Vec::new());
        let mut access_files = Vec::new();
        let outlines = go_files.iter().map_in_parallel(|(_, id)| sources.go_outline(**id));
        for ((path, &id), outline) in go_files.into_iter().zip(outlines) {
            let Some(outline) = outline else { continue };
            generated_openapi.extend(outline.is_generated_openapi.then_some(id));
            access_files.extend(outline.may_hold_access_markers.then(|| (path.clone(), id)));
            api_files.extend(outline.may_hold_api.then(|| (path.clone(), id)));
        }
        let (repository, signed) = (repository.clone(), generated_code::signed(sources, &listed));
        (api_files.len() + access_files.len() + signed.len() > 0).then_some(Self {
            sources,
            repository,
            store,
            listed,
            top: String::new(),
            first_go_file,
            api_files,
            access_files,
            generated_openapi,
            signed,
        })
    }

    /// Lists a folder, or a `REV:path`.
    pub fn below(sources: &'w Arc<Sources>, root: PathBuf) -> Result<Option<Self>> {
        let listing = sources.list_without(&[Input::Path(root)], names::DEPENDENCIES)?;
        let files = listing.files.iter().map(|listed| listed.file);
        let Some(project) = Self::of_files(sources, &listing.repository, files) else {
            return Ok(None);
        };
        let root = &listing.inputs[0].root;
        let top = match project.store {
            Store::Disk => sources.whole_path_in(&project.store, root),
            _ => slashed(&without_detours(root)),
        };
        Ok(Some(Self { top, ..project }))
    }

    /// The module that a file lies in, if any.
    pub fn around(sources: &'w Arc<Sources>, id: FileId) -> Option<Self> {
        let file = sources.file(id);
        let root = match &file.store {
            Store::Disk => {
                let folder =
                    std::path::absolute(&file.path).ok().map(|path| without_detours(&path))?;
                let mut folders = folder.ancestors().skip(1);
                // A go.mod outside the repository is another project's.
                let top = folders.find(|folder| {
                    folder.join("go.mod").is_file() || folder.join(".git").exists()
                })?;
                let top = Some(top).filter(|top| top.join("go.mod").is_file())?;
                if file.path.is_absolute() {
                    top.to_owned()
                } else {
                    path_from(&std::env::current_dir().ok()?, top)
                }
            }
            Store::Revision(revision) => {
                let top = file
                    .path
                    .ancestors()
                    .skip(1)
                    .find(|folder| file.store.is_file(&folder.join("go.mod")))?;
                format!("{}:{}", revision.name, top.display()).into()
            }
            _ => return None,
        };
        Self::below(sources, if root.as_os_str().is_empty() { ".".into() } else { root }).ok()?
    }

    /// `None` unless the file is among the inputs.
    pub fn listed(&self, path: &str) -> Option<FileId> {
        self.listed.get(path).copied()
    }

    /// The file at a path, whether or not it is listed or exists.
    pub fn id_of(&self, path: &str) -> FileId {
        self.listed(path).unwrap_or_else(|| self.sources.at_whole_path(self.first_go_file, path))
    }

    /// Parses the listed packages that declare kinds or hold markers.
    pub fn kinds(&self, program: &Program<'_>) -> Vec<ApiKind> {
        let folders: BTreeSet<_> = self.api_files.iter().map(|(path, _)| folder_of(path)).collect();
        let packages: Vec<_> =
            folders.iter().map_in_parallel(|folder| program.package(folder)).flatten().collect();
        api_kinds(program, &packages)
    }

    /// Parses the listed files that may hold markers for roles or webhooks, without their packages.
    pub fn access_files(&self) -> Vec<Arc<GoFile>> {
        let parse = |(path, id): &(String, FileId)| {
            Some(Arc::new(GoFile::parse(path.clone(), self.sources.bytes(*id).ok()?)))
        };
        self.access_files.iter().map_in_parallel(parse).flatten().collect()
    }

    /// Whether any file declares a kind, or has markers for one.
    pub fn has_api(&self) -> bool {
        !self.api_files.is_empty()
    }

    pub fn generated_openapi(&self) -> &[FileId] {
        &self.generated_openapi
    }

    pub fn go_files(&self) -> Vec<FileId> {
        self.listed.iter().filter(|(path, _)| path.ends_with(".go")).map(|(_, id)| *id).collect()
    }

    pub fn api_files(&self) -> impl Iterator<Item = FileId> {
        self.api_files.iter().map(|(_, id)| *id)
    }

    /// The module cache is on disk, also for a revision.
    fn store_of(&self, path: &str) -> &Store {
        if Path::new(path).is_absolute() { &Store::Disk } else { &self.store }
    }
}

impl SourceFiles for GoProject<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        match self.listed(path) {
            Some(id) => self.sources.bytes(id).ok(),
            None => self.store_of(path).read_if_present(Path::new(path)),
        }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let files = self.store_of(folder).files_in(Path::new(folder));
        files.iter().filter_map(|file| Some(file.file_name()?.to_str()?.to_owned())).collect()
    }
}

/// Where Go keeps the modules that it has downloaded (`go help environment`).
pub fn module_cache() -> Option<String> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let go_path = || match variable("GOPATH") {
        Some(paths) => std::env::split_paths(&paths).next(),
        None => Some(std::env::home_dir()?.join("go")),
    };
    let folder =
        variable("GOMODCACHE").map(PathBuf::from).or_else(|| Some(go_path()?.join("pkg/mod")))?;
    folder.is_absolute().then(|| slashed(&folder))
}

/// Whether `./...` passes over one of the last `depth` names in a file's path (`go help packages`).
fn is_passed_over_by_go(path: &Path, depth: usize) -> bool {
    path.components().rev().take(depth).skip(1).any(|part| match part {
        Component::Normal(name) => name.to_str().is_some_and(is_hidden_from_go),
        _ => false,
    })
}

fn is_hidden_from_go(folder_name: &str) -> bool {
    matches!(folder_name, "vendor" | "testdata") || folder_name.starts_with(['.', '_'])
}
