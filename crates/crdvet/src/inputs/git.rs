//! `REV:path`, through the git program. It only reads: the work tree, the index and refs stay as they are.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use super::source::{ReadFailure, Source, Store, read_all};
use crate::Error;
use crate::error::Result;

/// The files of one revision, by their path from the top of the repository.
pub(crate) struct Revision {
    blobs: BTreeMap<PathBuf, String>,
    reader: Mutex<BlobReader>,
}

/// The files at `REV:path`, or `None` where the revision has no such path.
///
/// As in git, the path starts at the top of the repository unless it starts with `./` or `../`. One that
/// is not there is also tried from the working folder.
pub(super) fn sources(revision: &str, path: &str) -> Result<Option<Vec<Source>>> {
    let prefix = git(&["rev-parse", "--show-prefix"]).map_err(|error| {
        error.with_help(format!("`{revision}:{path}` is no file, so it was taken for REV:path"))
    })?;
    let store = Arc::new(Revision::open(revision)?);
    let from_here = normalised(&Path::new(String::from_utf8_lossy(&prefix).trim_end()).join(path));
    let is_relative = matches!(
        Path::new(path).components().next(),
        Some(Component::CurDir | Component::ParentDir)
    );
    let mut starts =
        (!is_relative).then(|| normalised(Path::new(path))).into_iter().chain([from_here]);
    let Some(start) = starts.find(|start| store.files_below(start).next().is_some()) else {
        return Ok(None);
    };
    let source = |file: &Path| {
        let below = file.strip_prefix(&start).unwrap_or(file);
        let shown = normalised(&Path::new(path).join(below));
        let name =
            format!("{revision}:{}", if path.starts_with("..") { file } else { &shown }.display());
        let store = Store::Revision(store.clone());
        Source { name: name.into(), path: file.to_owned(), store, is_named: file == start }
    };
    Ok(Some(store.files_below(&start).map(source).collect()))
}

impl Revision {
    fn open(revision: &str) -> Result<Self> {
        let tree = format!("{revision}^{{tree}}");
        let tree = git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &tree]);
        let tree = tree.map_err(|_| unknown_revision(revision))?;
        let tree = String::from_utf8_lossy(&tree);
        let listing = git(&["ls-tree", "-r", "-z", "--full-tree", tree.trim()])?;
        let blob = |line: &[u8]| {
            let line = String::from_utf8_lossy(line);
            let (fields, path) = line.split_once('\t')?;
            // Modes that start with 100 are regular files; the others are links and submodules.
            let id = fields.strip_prefix("100")?.rsplit(' ').next()?;
            Some((PathBuf::from(path), id.to_owned()))
        };
        let blobs = listing.split(|&byte| byte == 0).filter_map(blob).collect();
        let reader = BlobReader::start().map_err(|cause| Error::cannot("run", "git", cause))?;
        Ok(Self { blobs, reader: Mutex::new(reader) })
    }

    pub(super) fn has(&self, path: &Path) -> bool {
        self.blobs.contains_key(path)
    }

    /// The file itself, or those at any depth below the folder.
    pub(super) fn files_below<'a>(&'a self, start: &'a Path) -> impl Iterator<Item = &'a Path> {
        let from_start = self.blobs.range(start.to_owned()..).map(|(path, _)| path.as_path());
        from_start.take_while(move |path| path.starts_with(start))
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFailure> {
        let id = self.blobs.get(path).ok_or(io::Error::from(io::ErrorKind::NotFound))?;
        self.reader.lock().unwrap_or_else(PoisonError::into_inner).read(id)
    }
}

/// Says so where a shallow clone is the likely cause.
pub(crate) fn unknown_revision(revision: &str) -> Error {
    let error = Error::new(format!("git knows no revision `{revision}`"));
    if git(&["rev-parse", "--is-shallow-repository"])
        .is_ok_and(|answer| answer.starts_with(b"true"))
    {
        return Error::new(format!("{} in this shallow clone", error.message()))
            .with_help("run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout");
    }
    error.with_help("check its spelling, or fetch it first")
}

/// Runs git in the working folder, and gives what it prints.
pub(crate) fn git(arguments: &[&str]) -> Result<Vec<u8>> {
    let output = command().args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| Error::cannot("run", "git", cause))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!("git {} failed: {}", arguments[0], cause.trim())));
    }
    Ok(output.stdout)
}

fn command() -> Command {
    let mut command = Command::new("git");
    // A partial clone would otherwise fetch missing objects over the network.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_OPTIONAL_LOCKS", "0");
    command
}

pub(super) fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => drop(plain.pop()),
            _ => {}
        }
    }
    plain
}

/// One `git cat-file --batch` for all of a revision's files.
struct BlobReader {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl BlobReader {
    fn start() -> io::Result<Self> {
        let mut git = command();
        git.args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = git.spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, replies })
    }

    fn read(&mut self, id: &str) -> Result<Vec<u8>, ReadFailure> {
        let requests =
            self.process.stdin.as_mut().ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
        let size = size
            .ok_or(io::Error::other("git does not have its content; is this a partial clone?"))?;
        let mut blob = (&mut self.replies).take(size);
        let content = read_all(&mut blob, size);
        // What was not read of it, and the line feed after it.
        let rest = blob.limit() + 1;
        io::copy(&mut (&mut self.replies).take(rest), &mut io::sink())?;
        content
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        // Waiting closes its input, at which git ends.
        let _ = self.process.wait();
    }
}
