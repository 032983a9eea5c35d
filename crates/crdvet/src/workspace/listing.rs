//! Turns PATHs into a list of files.

use std::collections::hash_map::Entry;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf, is_separator};
use std::sync::Arc;

use crdvet_rules::{self as rules, FileId};
use foldhash::{HashMap, HashSet};

use super::kustomizations::{Kustomizations, Location};
use super::store::git::Repository;
use super::store::{Revision, Store, Walked, WalkedKind, walk_disk};
use super::{Origin, Workspace, locked};
use crate::disk::{self, MAX_FILE_BYTES, without_detours};
use crate::error::{Error, Result};
use crate::options::Input;
use crate::skipped::{SkipReason, Skipped};

#[derive(Default)]
pub(crate) struct Listing {
    /// Each once, in the order of the inputs.
    pub(super) files: Vec<Listed>,
    pub(super) inputs: Vec<ListedInput>,
    pub(super) skipped: Vec<Skipped>,
    pub(super) failures: Vec<(FileId, Arc<rules::Finding>)>,
    pub(super) notices: Vec<String>,
    pub(super) kustomizations: Kustomizations,
    /// What cannot reach a cluster or a client is left out, unless it is named.
    pub(super) is_selective: bool,
    /// The files that `--render` has given to Helm or kustomize.
    pub(super) rendered: HashMap<Location, RenderedAs>,
    pub(super) render_failures: Vec<(FileId, Arc<rules::Finding>)>,
    positions: HashMap<FileId, usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub file: FileId,
    /// The user named this very file.
    pub is_named: bool,
    /// How many names of its path a walk has come upon, its own included.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RenderedAs {
    /// A template, whose output is listed in its place.
    Output,
    /// A template that gave nothing under the values at hand.
    Nothing,
    /// A resource or a patch of a kustomization.
    Part,
}

/// What one PATH came to.
pub(crate) struct ListedInput {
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
    pub fn inputs(&self) -> &[ListedInput] {
        &self.inputs
    }

    pub fn any(&self, is_it: impl Fn(FileId) -> bool) -> bool {
        self.files.iter().any(|listed| is_it(listed.file))
    }

    pub fn require_present(self) -> Result<Self> {
        match self.inputs.iter().find(|input| input.is_absent()) {
            Some(input) => {
                Err(Error::cannot("open", &input.name, "that revision has no such path"))
            }
            None => Ok(self),
        }
    }

    pub fn selective(self) -> Self {
        Self { is_selective: true, ..self }
    }

    /// Takes files out of the list, and counts them as skipped.
    pub(super) fn skip(&mut self, reason: SkipReason, is_skipped: impl Fn(FileId) -> bool) {
        let skipped = self.files.extract_if(.., |listed| is_skipped(listed.file));
        let skipped =
            skipped.map(|Listed { file, is_named, .. }| Skipped { file, reason, is_named });
        self.skipped.extend(skipped);
        self.positions = self.files.iter().map(|listed| listed.file).zip(0..).collect();
    }

    pub(super) fn contains(&self, file: FileId) -> bool {
        self.positions.contains_key(&file)
    }

    /// Lists what was rendered from a chart or a kustomization, as a part of the same inputs.
    pub(super) fn add_rendered(&mut self, source: FileId, output: Listed) {
        let holding = self.inputs.iter_mut().filter(|input| input.files.contains(&source));
        holding.for_each(|input| input.files.push(output.file));
        self.add(output);
    }

    fn add(&mut self, listed: Listed) {
        match self.positions.entry(listed.file) {
            Entry::Occupied(position) => {
                let own = &mut self.files[*position.get()];
                own.is_named |= listed.is_named;
                own.depth = own.depth.min(listed.depth);
            }
            Entry::Vacant(position) => {
                position.insert(self.files.len());
                self.files.push(listed);
            }
        }
    }
}

impl Workspace {
    /// Finds the files of all inputs. It is left to the caller what an absent `REV:path` means.
    pub fn list(&self, inputs: &[Input]) -> Result<Listing> {
        self.list_without(inputs, &[])
    }

    /// On disk, it does not enter folders of these names.
    pub(super) fn list_without(&self, inputs: &[Input], unwanted: &[&str]) -> Result<Listing> {
        let mut lister =
            Lister { workspace: self, unwanted, listing: Listing::default(), files: Vec::new() };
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
            lister.listing.inputs.push(listed);
        }
        let mut listing = lister.listing;
        let mut seen: HashSet<_> = listing.positions.keys().copied().collect();
        listing.skipped.retain(|skipped| seen.insert(skipped.file));
        listing.failures.retain(|(file, _)| seen.insert(*file));
        let root = |input: &ListedInput| {
            let store = input.revision.clone().map_or(Store::Disk, Store::Revision);
            let is_in_memory = |id: &FileId| matches!(self.file(*id).store, Store::Memory(_));
            (!input.files.first().is_some_and(is_in_memory)).then(|| (store, input.root.clone()))
        };
        let files = listing.files.iter().map(|listed| self.file(listed.file));
        listing.kustomizations =
            Kustomizations::load(self, files, listing.inputs.iter().filter_map(root));
        Ok(listing)
    }

    /// `A...B` is the merge base of the two, and an end that is left out is `HEAD`.
    fn revision(&self, name: &str) -> Result<Arc<Revision>> {
        if let Some(revision) = locked(&self.revisions).get(name) {
            return Ok(revision.clone());
        }
        let commit = match name.split_once("...") {
            Some(ends) => Repository::Current.merge_base(ends)?,
            None => name.to_owned(),
        };
        let revision = Arc::new(Revision::open(name, &commit)?);
        locked(&self.revisions).insert(name.to_owned(), revision.clone());
        Ok(revision)
    }
}

struct Lister<'w> {
    workspace: &'w Workspace,
    unwanted: &'w [&'w str],
    listing: Listing,
    /// Those of the input at hand.
    files: Vec<FileId>,
}

impl Lister<'_> {
    fn add_text(&mut self, name: &str, bytes: Arc<[u8]>, origin: Origin) {
        let file = self.workspace.add_from(&Store::Memory(bytes), name.into(), name, origin);
        self.files.push(file);
        self.listing.add(Listed { file, is_named: true, depth: 0 });
    }

    fn add_path(&mut self, path: &Path, listed: &mut ListedInput) -> Result<()> {
        let cannot_open = |cause| Error::cannot("open", path.display(), cause);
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
        let overlay = &self.workspace.overlay;
        if overlay.get(path).is_none() {
            let mut bytes = Vec::new();
            open()
                .and_then(|stream| stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
                .map_err(|cause| Error::cannot("read", path.display(), cause))?;
            overlay.set(path, bytes.into());
        }
        listed.is_stream = true;
        self.add_text(&listed.name, overlay.get(path).unwrap_or_default(), Origin::Piped);
        Ok(())
    }

    fn add_folder(&mut self, top: &Path) {
        let config = &self.workspace.settings.config;
        let is_unwanted = |folder: &Path| {
            folder != top && self.unwanted.iter().any(|name| folder.ends_with(name))
        };
        let (found, git_failure) =
            walk_disk(top, &|folder| is_unwanted(folder) || config.excludes(folder, true));
        self.listing.notices.extend(git_failure.map(|error| {
            let (top, cause) = (top.display(), error.message().lines().next().unwrap_or_default());
            format!("tracked files in {top} that .gitignore matches were not looked for: {cause}")
        }));
        locked(&self.workspace.ids).reserve(found.len(), |(hash, _)| *hash);
        self.listing.positions.reserve(found.len());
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
        let revision = self.workspace.revision(name).map_err(|error| match error.help() {
            Some(_) => error,
            None => {
                error.with_help(format!("`{name}:{path}` is no file, so it was taken for REV:path"))
            }
        })?;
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
                return Err(Error::cannot("open", &listed.name, cause));
            }
            self.add_walked(&store, walked, format!("{name}:{}", shown.display()), depth);
        }
        (listed.revision, listed.root) = (Some(revision), start);
        Ok(())
    }

    fn add_walked(&mut self, store: &Store, walked: Walked, name: String, depth: usize) {
        let (Walked { path, kind }, is_named) = (walked, depth == 0);
        let config = &self.workspace.settings.config;
        let is_folder = !matches!(kind, WalkedKind::File);
        let is_excluded = match store {
            // So both sides of a diff leave out the same.
            Store::Revision(_) => config.excludes(&store.in_work_tree(&path), is_folder),
            _ => config.excludes(&path, is_folder),
        };
        let file = self.workspace.add(store, path, name);
        self.files.push(file);
        let reason = match kind {
            _ if is_excluded => SkipReason::Excluded,
            WalkedKind::File => return self.listing.add(Listed { file, is_named, depth }),
            WalkedKind::Unreadable(cause) => {
                return self
                    .listing
                    .failures
                    .push((file, Arc::new(rules::input::unreadable(cause))));
            }
            WalkedKind::ExcludedFolder => SkipReason::Excluded,
            WalkedKind::DeadLink => SkipReason::Link,
            WalkedKind::LinkOutOfRepository => SkipReason::LinkOutOfRepository,
            WalkedKind::Special => SkipReason::Special,
            WalkedKind::EmptySubmodule => SkipReason::EmptySubmodule,
        };
        self.listing.skipped.push(Skipped { file, reason, is_named });
    }
}

/// How many names a walk has joined to its top, and at least one. Parsing both paths would take far longer.
fn depth_below(top: &Path, path: &Path) -> usize {
    let [top, path] = [top, path].map(|own| own.as_os_str().as_encoded_bytes());
    let names =
        path.get(top.len()..).unwrap_or_default().split(|byte| is_separator(char::from(*byte)));
    names.filter(|name| !name.is_empty()).count().max(1)
}

/// Splits `REV:path`. A Windows drive is no revision.
fn split_revision(text: &str) -> Option<(&str, &str)> {
    text.split_once(':').filter(|(revision, _)| !revision.is_empty() && !Path::new(text).has_root())
}
