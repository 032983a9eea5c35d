//! Turns PATHs into a list of files.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use crdvet_rules as rules;
use foldhash::HashSet;
use ignore::{WalkBuilder, WalkState};

use super::source::{MAX_FILE_BYTES, Source, Store};
use super::{SkipReason, Skipped, git};
use crate::Error;
use crate::error::Result;
use crate::options::Input;
use crate::run::Run;

#[derive(Default)]
pub(crate) struct Found {
    pub sources: Vec<Source>,
    pub skipped: Vec<Skipped>,
    pub failures: Vec<(Arc<str>, Arc<rules::Finding>)>,
    /// Each `REV:path` whose revision has no such path.
    pub absent: Vec<String>,
}

/// Finds the files of all inputs, each once. An input that is not there is an error.
pub(crate) fn discover(run: &Run<'_>, inputs: &[Input]) -> Result<Found> {
    let found = Found::gather(run, inputs)?;
    match found.absent.first() {
        Some(name) => Err(Error::cannot("open", name, "that revision has no such path")),
        None => Ok(found),
    }
}

impl Found {
    /// Like [`discover`], but leaves it to the caller what an absent `REV:path` means.
    pub fn gather(run: &Run<'_>, inputs: &[Input]) -> Result<Self> {
        let mut found = Self::default();
        for input in inputs {
            match input {
                Input::Text { name, bytes } => found.add_text(name, bytes.clone()),
                Input::Path(path) if path == Path::new("-") => {
                    found.add_stream("-", io::stdin().lock())?
                }
                Input::Path(path) => found.add_path(run, path)?,
            }
        }
        let mut seen = HashSet::default();
        found.sources.retain(|source| seen.insert(source.name.trim_start_matches("./").to_owned()));
        found
            .skipped
            .retain(|skipped| seen.insert(skipped.file.trim_start_matches("./").to_owned()));
        Ok(found)
    }

    fn add_text(&mut self, name: &str, bytes: Arc<[u8]>) {
        let store = Store::Memory(bytes);
        self.sources.push(Source { name: name.into(), path: name.into(), store, is_named: true });
    }

    /// A stream can be read only once, so it is kept.
    fn add_stream(&mut self, name: &str, stream: impl Read) -> Result<()> {
        let mut bytes = Vec::new();
        let read = stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
        read.map_err(|cause| Error::cannot("read", name, cause))?;
        self.add_text(name, bytes.into());
        Ok(())
    }

    fn add_path(&mut self, run: &Run<'_>, path: &Path) -> Result<()> {
        let cannot_open = |cause| Error::cannot("open", path.display(), cause);
        let metadata = match (path.metadata(), path.to_str().and_then(split_revision)) {
            (Ok(metadata), _) => metadata,
            (Err(_), Some((revision, inside))) => return self.add_revision(run, revision, inside),
            (Err(cause), None) => return Err(cannot_open(cause)),
        };
        if metadata.is_dir() {
            path.read_dir().map_err(cannot_open)?;
            self.add_folder(run, path);
            return Ok(());
        }
        let file = std::fs::File::open(path).map_err(cannot_open)?;
        if !metadata.is_file() {
            return self.add_stream(&path.to_string_lossy(), file);
        }
        self.add_file(run, Source::on_disk(path.to_owned(), true));
        Ok(())
    }

    fn add_revision(&mut self, run: &Run<'_>, revision: &str, path: &str) -> Result<()> {
        let Some(sources) = git::sources(revision, path)? else {
            self.absent.push(format!("{revision}:{path}"));
            return Ok(());
        };
        // Where the files would lie in the work tree, so that both sides of a diff leave out the same.
        let top = git::git(&["rev-parse", "--show-cdup"])?;
        let top = PathBuf::from(String::from_utf8_lossy(&top).trim());
        for source in sources {
            match run.config.excludes(&top.join(&source.path), false) {
                true => self.skipped.push(Skipped::new(&source, SkipReason::Excluded)),
                false => self.sources.push(source),
            }
        }
        Ok(())
    }

    fn add_file(&mut self, run: &Run<'_>, source: Source) {
        match run.config.excludes(&source.path, false) {
            true => self.skipped.push(Skipped::new(&source, SkipReason::Excluded)),
            false => self.sources.push(source),
        }
    }

    /// Follows a link to a folder unless that leads back into, or above, what is walked already.
    fn add_folder(&mut self, run: &Run<'_>, top: &Path) {
        let mut walked: Vec<PathBuf> = top.canonicalize().into_iter().collect();
        let mut queue = vec![top.to_owned()];
        while let Some(folder) = queue.pop() {
            for (path, entry) in walk(run, &folder) {
                let shown = if top == Path::new(".") {
                    path.strip_prefix(".").unwrap_or(&path)
                } else {
                    &path
                };
                let source = Source::on_disk(shown.to_owned(), false);
                let is_new = |target: &PathBuf| {
                    !walked.iter().any(|w| target.starts_with(w) || w.starts_with(target))
                };
                let reason = match entry {
                    Entry::File => {
                        self.add_file(run, source);
                        continue;
                    }
                    Entry::LinkToFolder => match path.canonicalize().ok().filter(is_new) {
                        Some(target) => {
                            walked.push(target);
                            queue.push(path);
                            continue;
                        }
                        None => SkipReason::Link,
                    },
                    Entry::Skipped(reason) => reason,
                    Entry::Unreadable(cause) => {
                        self.failures
                            .push((source.name, Arc::new(rules::input::unreadable(cause))));
                        continue;
                    }
                };
                self.skipped.push(Skipped::new(&source, reason));
            }
        }
    }
}

/// Splits `REV:path`. A Windows drive is no revision.
fn split_revision(text: &str) -> Option<(&str, &str)> {
    text.split_once(':').filter(|(revision, _)| !revision.is_empty() && !Path::new(text).has_root())
}

enum Entry {
    File,
    LinkToFolder,
    Skipped(SkipReason),
    Unreadable(String),
}

/// Everything below a folder that `.gitignore` files leave in, sorted.
fn walk(run: &Run<'_>, folder: &Path) -> Vec<(PathBuf, Entry)> {
    let mut builder = WalkBuilder::new(folder);
    builder
        .standard_filters(false)
        .git_ignore(true)
        .parents(true)
        .threads(rayon::current_num_threads());
    // Inside a repository, the ignore files above its top have no say.
    let absolute = std::path::absolute(folder).unwrap_or_default();
    builder.require_git(absolute.ancestors().any(|above| above.join(".git").exists()));
    builder.filter_entry(|entry| entry.file_name() != ".git");
    let (sender, receiver) = mpsc::channel();
    builder.build_parallel().run(|| {
        let sender = sender.clone();
        Box::new(move |entry| {
            let (path, entry) = match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    (entry.into_path(), Entry::File)
                }
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                    let target = link_target(entry.path());
                    (entry.into_path(), target)
                }
                Ok(entry)
                    if entry.depth() > 0
                        && !entry.file_type().is_some_and(|kind| kind.is_dir()) =>
                {
                    (entry.into_path(), Entry::Skipped(SkipReason::Special))
                }
                Ok(entry) if run.config.excludes(entry.path(), true) => {
                    let _ = sender.send((entry.into_path(), Entry::Skipped(SkipReason::Excluded)));
                    return WalkState::Skip;
                }
                Err(failure) if failure.is_io() => {
                    let cause = failure.io_error().map(ToString::to_string).unwrap_or_default();
                    (failed_path(&failure).unwrap_or(folder).to_owned(), Entry::Unreadable(cause))
                }
                _ => return WalkState::Continue,
            };
            let _ = sender.send((path, entry));
            WalkState::Continue
        })
    });
    drop(sender);
    let mut entries: Vec<_> = receiver.into_iter().collect();
    entries.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    entries
}

fn link_target(link: &Path) -> Entry {
    match link.metadata() {
        Ok(target) if target.is_file() => Entry::File,
        Ok(target) if target.is_dir() => Entry::LinkToFolder,
        Ok(_) => Entry::Skipped(SkipReason::Special),
        Err(_) => Entry::Skipped(SkipReason::Link),
    }
}

fn failed_path(failure: &ignore::Error) -> Option<&Path> {
    match failure {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => failed_path(err),
        _ => None,
    }
}

/// The files of a chart on disk that `.helmignore` leaves in.
pub(super) fn helm_files(chart: &Path) -> Vec<PathBuf> {
    let top = if chart == Path::new("") { Path::new(".") } else { chart };
    let mut builder = WalkBuilder::new(top);
    builder
        .standard_filters(false)
        .add_custom_ignore_filename(".helmignore")
        .sort_by_file_name(Ord::cmp);
    builder.filter_entry(|entry| entry.file_name() != ".git");
    let files = builder.build().flatten().filter(|entry| entry.path().is_file());
    files.filter_map(|entry| Some(chart.join(entry.path().strip_prefix(top).ok()?))).collect()
}
