//! A project's Go source, served to `gosource` from the disk or from a git revision.

mod originals;
mod pairing;
mod scripts;

use std::path::{Component, Path, PathBuf};

use crdvet_gosource::files::{folder_of, name_of};
use crdvet_gosource::openapi::declares_definitions;
use crdvet_gosource::syntax::is_built_name;
use crdvet_gosource::{ApiKind, Program, SourceFiles, api_kinds, may_hold_api};
use crdvet_rules::FileId;
use foldhash::HashMap;

pub(crate) use originals::{CommittedCrd, Originals};
pub(crate) use pairing::{Pairing, Standing};

use super::{Store, Workspace};
use crate::disk::without_detours;
use crate::error::Result;
use crate::options::Input;
use crate::ordering::{Arrange, distinct};
use crate::parallel::InParallel;

/// The files of one store. On disk their paths are absolute, so that a go.mod above the working
/// folder is found; in a revision they start at the top of the repository.
pub(crate) struct GoProject<'w> {
    workspace: &'w Workspace,
    store: Store,
    working_folder: PathBuf,
    /// The Go and YAML files among the inputs.
    listed: HashMap<String, FileId>,
    /// Those of them that may declare a kind or hold markers, sorted.
    api_files: Vec<(String, FileId)>,
    /// Those that openapi-gen wrote, sorted.
    generated_openapi: Vec<FileId>,
}

impl<'w> GoProject<'w> {
    /// `None` unless there is a Go API among the files. They are taken from the first store that has Go, and
    /// `roots` are the PATHs that gave them.
    pub fn of_files(
        workspace: &'w Workspace,
        files: impl Iterator<Item = FileId> + Clone,
        roots: &[PathBuf],
    ) -> Option<Self> {
        let extension = |id: &FileId| {
            workspace.file(*id).path.extension().and_then(|extension| extension.to_str())
        };
        let mut stores = files
            .clone()
            .filter(|id| extension(id) == Some("go"))
            .map(|id| &workspace.file(id).store);
        let store = stores.find(|store| matches!(store, Store::Disk | Store::Revision(_)))?.clone();
        let working_folder = std::env::current_dir().unwrap_or_default();
        let mut project = Self {
            workspace,
            store,
            working_folder,
            listed: HashMap::default(),
            api_files: Vec::new(),
            generated_openapi: Vec::new(),
        };
        let is_own = |id: &FileId| {
            let file = workspace.file(*id);
            let below_root = roots
                .iter()
                .filter_map(|root| file.path.strip_prefix(root).ok())
                .min_by_key(|rest| rest.as_os_str().len());
            file.store.id() == project.store.id() && !is_set_aside(below_root.unwrap_or(&file.path))
        };
        let wanted =
            files.filter(|id| matches!(extension(id), Some("go" | "yaml" | "yml"))).filter(is_own);
        project.listed = wanted.map(|id| (project.path_of(id), id)).collect();
        let sources: Vec<_> =
            project.listed.iter().filter(|(path, _)| is_built_name(name_of(path))).collect();
        let sort_out = |&(path, id): &(&String, &FileId)| {
            let (holds_api, is_generated) = match workspace.file(*id).may_hold_api.get() {
                Some(&holds_api) => (holds_api, false),
                None => workspace
                    .bytes(*id)
                    .ok()
                    .map(|own| (may_hold_api(&own), declares_definitions(&own)))?,
            };
            (holds_api || is_generated).then(|| ((path.clone(), *id), holds_api, is_generated))
        };
        let mut telling: Vec<_> = sources.iter().map_in_parallel(sort_out).flatten().collect();
        telling.arrange();
        for (file, holds_api, is_generated) in telling {
            project.generated_openapi.extend(is_generated.then_some(file.1));
            project.api_files.extend(holds_api.then_some(file));
        }
        (!project.api_files.is_empty()).then_some(project)
    }

    /// Lists a folder, or a `REV:path`.
    pub fn below(workspace: &'w Workspace, root: PathBuf) -> Result<Option<Self>> {
        let listing = workspace.list_without(&[Input::Path(root)], &["vendor", "node_modules"])?;
        let roots: Vec<_> = listing.inputs.iter().map(|input| input.root.clone()).collect();
        Ok(Self::of_files(workspace, listing.files.iter().map(|listed| listed.file), &roots))
    }

    /// The module that a file lies in, if any.
    pub fn around(workspace: &'w Workspace, id: FileId) -> Option<Self> {
        let file = workspace.file(id);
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
        Self::below(workspace, if root.as_os_str().is_empty() { ".".into() } else { root }).ok()?
    }

    /// The path by which `gosource` knows a file of this store.
    pub fn path_of(&self, id: FileId) -> String {
        let path = &self.workspace.file(id).path;
        match self.store {
            Store::Disk => slashed(&without_detours(&self.working_folder.join(path))),
            _ => slashed(path),
        }
    }

    /// The same for a path from the working folder, as the config has them.
    fn path_of_configured(&self, path: &Path) -> String {
        let start = match &self.store {
            Store::Revision(revision) => &revision.working_folder,
            _ => &self.working_folder,
        };
        let inside = if matches!(self.store, Store::Revision(_)) && path.is_absolute() {
            &path_from(&self.working_folder, path)
        } else {
            path
        };
        slashed(&without_detours(&start.join(inside)))
    }

    /// `None` unless the file is among the inputs.
    pub fn listed(&self, path: &str) -> Option<FileId> {
        self.listed.get(path).copied()
    }

    /// The file at a path, whether or not it is listed or exists.
    pub fn id_of(&self, path: &str) -> FileId {
        self.listed(path).unwrap_or_else(|| match &self.store {
            Store::Revision(revision) => {
                self.workspace.add(&self.store, path.into(), format!("{}:{path}", revision.name))
            }
            _ => {
                let are_names_absolute =
                    self.listed.values().any(|id| self.workspace.file(*id).path.is_absolute());
                let path = if are_names_absolute {
                    path.into()
                } else {
                    path_from(&self.working_folder, Path::new(path))
                };
                self.workspace.add(&self.store, path.clone(), path.to_string_lossy())
            }
        })
    }

    /// Parses the listed packages that declare kinds or hold markers.
    pub fn kinds(&self, program: &Program<'_>) -> Vec<ApiKind> {
        let folders = distinct(self.api_files.iter().map(|(path, _)| folder_of(path)));
        let packages: Vec<_> =
            folders.iter().map_in_parallel(|folder| program.package(folder)).flatten().collect();
        api_kinds(program, &packages)
    }

    pub fn generated_openapi(&self) -> &[FileId] {
        &self.generated_openapi
    }

    pub fn go_files(&self) -> Vec<FileId> {
        self.listed.iter().filter(|(path, _)| path.ends_with(".go")).map(|(_, id)| *id).collect()
    }

    /// There is at least one.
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
            Some(id) => self.workspace.bytes(id).ok(),
            None => self.store_of(path).read_if_present(Path::new(path)),
        }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let files = self.store_of(folder).files_in(Path::new(folder));
        files.iter().filter_map(|file| Some(file.file_name()?.to_str()?.to_owned())).collect()
    }
}

/// Where Go keeps the modules that it has downloaded (`go help environment`).
pub(crate) fn module_cache() -> Option<String> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let go_path = || match variable("GOPATH") {
        Some(paths) => std::env::split_paths(&paths).next(),
        None => Some(std::env::home_dir()?.join("go")),
    };
    let folder =
        variable("GOMODCACHE").map(PathBuf::from).or_else(|| Some(go_path()?.join("pkg/mod")))?;
    folder.is_absolute().then(|| slashed(&folder))
}

/// Whether `./...` passes over a file's folder. A CRD may well be in `_crds`.
fn is_set_aside(path: &Path) -> bool {
    let is_go = path.extension().is_some_and(|extension| extension == "go");
    path.parent().into_iter().flat_map(Path::components).any(|part| match part {
        Component::Normal(name) => {
            name == "vendor"
                || name == "testdata"
                || is_go && matches!(name.as_encoded_bytes(), [b'.' | b'_', ..])
        }
        _ => false,
    })
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Both are absolute.
fn path_from(folder: &Path, target: &Path) -> PathBuf {
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(target.components().skip(shared))
        .collect()
}
