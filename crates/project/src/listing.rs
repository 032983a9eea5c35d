//! Turns PATHs into a list of files.

use std::collections::hash_map::Entry;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf, is_separator};
use std::sync::Arc;

use crdvet_rules::{self as rules, FileId};
use foldhash::{HashMap, HashSet};

use crate::disk::{self, MAX_FILE_BYTES, without_detours};
use crate::error::{AccessError, Result};
use crate::kustomizations::{Kustomizations, Location};
use crate::parallel::InParallel;
use crate::store::git::Git;
use crate::store::{Revision, Store, Walked, WalkedKind, walk_disk};
use crate::{Input, Origin, ReleasePath, Repository, SkipReason, Skipped, Sources, locked, names};

pub struct Listing {
    /// Each once, in the order of the inputs.
    pub files: Vec<Listed>,
    pub inputs: Vec<ListedInput>,
    pub skipped: Vec<Skipped>,
    pub failures: Vec<(FileId, Arc<rules::Finding>)>,
    pub notices: Vec<String>,
    pub repository: Arc<Repository>,
    /// What cannot reach a cluster or a client is left out, unless it is named.
    pub is_selective: bool,
    /// The files that `--render` has given to Helm or kustomize.
    pub rendered: HashMap<Location, RenderedAs>,
    pub render_failures: Vec<(FileId, Arc<rules::Finding>)>,
}

#[derive(Clone, Copy)]
pub struct Listed {
    pub file: FileId,
    /// The user named this very file.
    pub is_named: bool,
    /// How many names of its path a walk has come upon, its own included.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RenderedAs {
    /// A template, whose output is listed in its place.
    Output,
    /// A template that gave nothing under the values at hand.
    Nothing,
    /// A resource or a patch of a kustomization.
    Part,
}

/// What one PATH came to.
pub struct ListedInput {
    pub name: String,
    /// It is standard input or a pipe.
    pub is_stream: bool,
    /// For `REV:path`.
    pub revision: Option<Arc<Revision>>,
    /// The file or folder, in its store.
    pub root: PathBuf,
    /// All that was found, skipped or not.
    pub files: Vec<FileId>,
}

impl ListedInput {
    /// It is a `REV:path`, and the revision has no such path.
    pub fn is_absent(&self) -> bool {
        self.revision.is_some() && self.files.is_empty()
    }
}

impl Listing {
    /// Of files that were made from a repository's.
    pub fn of_derived(repository: &Arc<Repository>, files: Vec<Listed>) -> Self {
        files.iter().for_each(|listed| repository.add(*listed));
        let (inputs, skipped, failures, notices, rendered, render_failures) = Default::default();
        Self {
            files,
            inputs,
            skipped,
            failures,
            notices,
            repository: repository.clone(),
            is_selective: false,
            rendered,
            render_failures,
        }
    }

    pub fn require_present(self) -> Result<Self> {
        match self.inputs.iter().find(|input| input.is_absent()) {
            Some(input) => {
                Err(AccessError::cannot("open", &input.name, "that revision has no such path"))
            }
            None => Ok(self),
        }
    }

    pub fn selective(self) -> Self {
        self.repository.outline_go_files();
        Self { is_selective: true, ..self }
    }

    /// For `--latest`: leaves each project's newest release, and what is a part of no release.
    pub fn without_old_releases(mut self) -> Self {
        let sources = self.repository.sources.clone();
        let release_of =
            |listed: &Listed| Some((listed.file, ReleasePath::of(sources.name(listed.file))?));
        let released: Vec<_> = self.files.iter().map_in_parallel(release_of).flatten().collect();
        let mut newest = HashMap::default();
        // A folder with nothing but a README yet is no release.
        for (_, release) in released.iter().filter(|(id, _)| names::is_data(sources.name(*id))) {
            let known = newest.entry((release.family, release.suffix)).or_insert(&release.version);
            *known = (*known).max(&release.version);
        }
        let is_old = |release: &ReleasePath<'_>| {
            newest.get(&(release.family, release.suffix)) > Some(&&release.version)
        };
        let old: HashSet<_> =
            released.iter().filter(|(_, release)| is_old(release)).map(|(id, _)| *id).collect();
        let skipped = |Listed { file, is_named, .. }| Skipped {
            file,
            reason: SkipReason::OldRelease,
            is_named,
        };
        self.skipped
            .extend(self.files.extract_if(.., |listed| old.contains(&listed.file)).map(skipped));
        self
    }

    /// Lists what was rendered from a chart or a kustomization, as a part of the same inputs.
    pub fn add_rendered(&mut self, source: FileId, output: Listed) {
        let holding = self.inputs.iter_mut().filter(|input| input.files.contains(&source));
        holding.for_each(|input| input.files.push(output.file));
        self.files.push(output);
        self.repository.add(output);
    }
}

/// What the walks have found so far.
#[derive(Default)]
struct Found {
    files: Vec<Listed>,
    positions: HashMap<FileId, usize>,
    skipped: Vec<Skipped>,
    failures: Vec<(FileId, Arc<rules::Finding>)>,
    notices: Vec<String>,
}

impl Found {
    fn add(&mut self, listed: Listed) {
        match self.positions.entry(listed.file) {
            Entry::Occupied(position) => {
                let known = &mut self.files[*position.get()];
                known.is_named |= listed.is_named;
                known.depth = known.depth.min(listed.depth);
            }
            Entry::Vacant(position) => {
                position.insert(self.files.len());
                self.files.push(listed);
            }
        }
    }
}

impl Sources {
    /// Finds the files of all inputs. It is left to the caller what an absent `REV:path` means.
    pub fn list(self: &Arc<Self>, inputs: &[Input]) -> Result<Listing> {
        self.list_without(inputs, &[])
    }

    /// A repository of no more than the Makefiles at and above the working folder, and what they run.
    pub fn repository_around(self: &Arc<Self>) -> Result<Arc<Repository>> {
        let anchor =
            ["go.mod"].iter().chain(names::MAKEFILES).find(|name| Path::new(name).is_file());
        Ok(self
            .list(Vec::from_iter(anchor.map(|name| Input::Path(name.into()))).as_slice())?
            .repository)
    }

    /// On disk, it does not enter folders of these names.
    pub(crate) fn list_without(
        self: &Arc<Self>,
        inputs: &[Input],
        unwanted: &[&str],
    ) -> Result<Listing> {
        let mut lister =
            Lister { sources: self, unwanted, found: Found::default(), files: Vec::new() };
        let mut listed_inputs = Vec::new();
        for input in inputs {
            let mut listed = ListedInput {
                name: input.name(),
                is_stream: false,
                revision: None,
                root: input.name().into(),
                files: Vec::new(),
            };
            match input {
                Input::Text { name, bytes } => lister.add_text(name, bytes.clone(), Origin::Stored),
                Input::Path(path) => lister.add_path(path, &mut listed)?,
            }
            listed.files = std::mem::take(&mut lister.files);
            listed_inputs.push(listed);
        }
        let Found { files, positions, mut skipped, mut failures, notices } = lister.found;
        let mut seen: HashSet<_> = positions.into_keys().collect();
        skipped.retain(|skipped| seen.insert(skipped.file));
        failures.retain(|(file, _)| seen.insert(*file));
        let root = |input: &ListedInput| {
            let store = input.revision.clone().map_or(Store::Disk, Store::Revision);
            let is_in_memory = |id: &FileId| matches!(self.file(*id).store, Store::Memory(_));
            (!input.files.first().is_some_and(is_in_memory)).then(|| (store, input.root.clone()))
        };
        let listed = files.iter().map(|listed| self.file(listed.file));
        let kustomizations =
            Kustomizations::load(self, listed, listed_inputs.iter().filter_map(root));
        Ok(Listing {
            repository: Arc::new(Repository::new(self.clone(), &files, kustomizations)),
            inputs: listed_inputs,
            files,
            skipped,
            failures,
            notices,
            is_selective: false,
            rendered: HashMap::default(),
            render_failures: Vec::new(),
        })
    }

    /// `A...B` is the merge base of the two, and an end that is left out is `HEAD`.
    pub(crate) fn revision(&self, name: &str) -> Result<Arc<Revision>> {
        if let Some(revision) = locked(&self.revisions).get(name) {
            return Ok(revision.clone());
        }
        let commit = match name.split_once("...") {
            Some(ends) => Git::Current.merge_base(ends)?,
            None => name.to_owned(),
        };
        let revision = Arc::new(Revision::open(name, &commit)?);
        locked(&self.revisions).insert(name.to_owned(), revision.clone());
        Ok(revision)
    }
}

struct Lister<'w> {
    sources: &'w Sources,
    unwanted: &'w [&'w str],
    found: Found,
    /// Those of the input at hand.
    files: Vec<FileId>,
}

impl Lister<'_> {
    fn add_text(&mut self, name: &str, bytes: Arc<[u8]>, origin: Origin) {
        let file = self.sources.add_from(&Store::Memory(bytes), name.into(), name, origin);
        self.files.push(file);
        self.found.add(Listed { file, is_named: true, depth: 0 });
    }

    #[expect(clippy::disallowed_methods, reason = "a stream is in no store, and a PATH must open")]
    fn add_path(&mut self, path: &Path, listed: &mut ListedInput) -> Result<()> {
        let cannot_open = |cause| AccessError::cannot("open", path.display(), cause);
        if path == Path::new("-") {
            return self.add_stream(path, || Ok(io::stdin().lock()), listed);
        }
        let metadata = match (path.metadata(), path.to_str().and_then(split_revision)) {
            (Ok(metadata), _) => metadata,
            (Err(_), Some((revision, inside))) => {
                return self.add_revision(revision, inside, listed);
            }
            (Err(cause), None) => return Err(cannot_open(cause)),
        };
        if metadata.is_dir() {
            path.read_dir().map_err(cannot_open)?;
            self.add_folder(path);
            return Ok(());
        }
        if !metadata.is_file() || disk::is_descriptor(path) {
            return self.add_stream(path, || std::fs::File::open(path), listed);
        }
        std::fs::File::open(path).map_err(cannot_open)?;
        let walked = Walked { path: path.to_owned(), kind: WalkedKind::File };
        self.add_walked(&Store::Disk, walked, path.to_string_lossy().into_owned(), 0);
        Ok(())
    }

    /// A stream can be read only once, so it is kept.
    fn add_stream<R: Read>(
        &mut self,
        path: &Path,
        open: impl FnOnce() -> io::Result<R>,
        listed: &mut ListedInput,
    ) -> Result<()> {
        let overlay = &self.sources.overlay;
        if overlay.get(path).is_none() {
            let mut bytes = Vec::new();
            open()
                .and_then(|stream| stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
                .map_err(|cause| AccessError::cannot("read", path.display(), cause))?;
            overlay.set(path, bytes.into());
        }
        listed.is_stream = true;
        self.add_text(&listed.name, overlay.get(path).unwrap_or_default(), Origin::Piped);
        Ok(())
    }

    fn add_folder(&mut self, top: &Path) {
        let config = &self.sources.statements;
        let is_unwanted = |folder: &Path| {
            folder != top && self.unwanted.iter().any(|name| folder.ends_with(name))
        };
        let (found, git_failure) =
            walk_disk(top, &|folder| is_unwanted(folder) || config.excludes(folder, true));
        self.found.notices.extend(git_failure.map(|error| {
            let (top, cause) = (top.display(), error.to_string());
            let cause = cause.lines().next().unwrap_or_default();
            format!("tracked files in {top} that .gitignore matches were not looked for: {cause}")
        }));
        locked(&self.sources.ids).reserve(found.len(), |(hash, _)| *hash);
        self.found.positions.reserve(found.len());
        for mut walked in found {
            let depth = depth_below(top, &walked.path);
            if top == Path::new(".") && walked.path != top {
                walked.path = walked.path.strip_prefix(top).unwrap_or(&walked.path).to_owned();
            }
            let name = walked.path.to_string_lossy().into_owned();
            self.add_walked(&Store::Disk, walked, name, depth);
        }
    }

    /// As in git, the path starts at the top of the repository unless it starts with `./` or `../`. One
    /// that is not there is also tried from the working folder.
    fn add_revision(&mut self, name: &str, path: &str, listed: &mut ListedInput) -> Result<()> {
        let no_such_path = |cause| AccessError::NoRevisionPath {
            path: format!("{name}:{path}"),
            cause: Box::new(cause),
        };
        let revision = self.sources.revision(name).map_err(no_such_path)?;
        let path = Path::new(path);
        let is_relative =
            matches!(path.components().next(), Some(Component::CurDir | Component::ParentDir));
        let from_here = without_detours(&revision.working_folder.join(path));
        let starts = (!is_relative).then(|| without_detours(path)).into_iter().chain([from_here]);
        let mut walks = starts.map(|start| (revision.walk(&start), start));
        let (found, start) = walks.find(|(found, _)| !found.is_empty()).unwrap_or_default();
        let store = Store::Revision(revision.clone());
        for walked in found {
            let below = walked.path.strip_prefix(&start).unwrap_or(&walked.path);
            let shown = match path.starts_with("..") {
                true => walked.path.clone(),
                false => without_detours(&path.join(below)),
            };
            let depth = below.iter().count();
            if let (WalkedKind::Unreadable(cause), 0) = (&walked.kind, depth) {
                return Err(AccessError::cannot("open", &listed.name, cause));
            }
            self.add_walked(&store, walked, format!("{name}:{}", shown.display()), depth);
        }
        (listed.revision, listed.root) = (Some(revision), start);
        Ok(())
    }

    fn add_walked(&mut self, store: &Store, walked: Walked, name: String, depth: usize) {
        let (Walked { path, kind }, is_named) = (walked, depth == 0);
        let config = &self.sources.statements;
        let is_folder = !matches!(kind, WalkedKind::File);
        let is_excluded = match store {
            // So both sides of a diff leave out the same.
            Store::Revision(_) => config.excludes(&store.in_work_tree(&path), is_folder),
            _ => config.excludes(&path, is_folder),
        };
        let file = self.sources.add(store, path, name);
        self.files.push(file);
        let reason = match kind {
            _ if is_excluded => SkipReason::Excluded,
            WalkedKind::File => return self.found.add(Listed { file, is_named, depth }),
            WalkedKind::Unreadable(cause) => {
                return self.found.failures.push((file, Arc::new(rules::input::unreadable(cause))));
            }
            WalkedKind::ExcludedFolder => SkipReason::Excluded,
            WalkedKind::DeadLink => SkipReason::Link,
            WalkedKind::LinkOutOfRepository => SkipReason::LinkOutOfRepository,
            WalkedKind::Special => SkipReason::Special,
            WalkedKind::EmptySubmodule => SkipReason::EmptySubmodule,
        };
        self.found.skipped.push(Skipped { file, reason, is_named });
    }
}

/// How many names a walk has joined to its top, and at least one. Parsing both paths would take far longer.
fn depth_below(top: &Path, path: &Path) -> usize {
    let [top, path] = [top, path].map(|path| path.as_os_str().as_encoded_bytes());
    let names =
        path.get(top.len()..).unwrap_or_default().split(|byte| is_separator(char::from(*byte)));
    names.filter(|name| !name.is_empty()).count().max(1)
}

/// Splits `REV:path`. A Windows drive is no revision.
fn split_revision(text: &str) -> Option<(&str, &str)> {
    text.split_once(':').filter(|(revision, _)| !revision.is_empty() && !Path::new(text).has_root())
}
