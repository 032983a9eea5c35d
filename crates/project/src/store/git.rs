//! Asks the git program. It only reads: the work tree, the index and refs stay as they are.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::disk::{ReadFailure, read_all};
use crate::error::{AccessError, Result};

/// What git sets for a hook. With these, git in another folder would act on the hook's repository.
pub const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

pub const DEEPEN: &str = "run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout";

#[derive(Clone)]
pub enum Git {
    /// In the repository around the working folder.
    Current,
    /// In the repository around another folder.
    At(PathBuf),
}

impl Git {
    /// Runs git, and gives what it prints.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        Self::output_of(self.command(), arguments)
    }

    /// For a command that reads the work tree. A repository's own config can name a program as a filter.
    pub(super) fn run_without_filters(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let keys = self.ask(&[
            "config",
            "--name-only",
            "--get-regexp",
            r"^filter\..*\.(clean|process|required)$",
        ]);
        let mut command = self.command();
        for key in keys.unwrap_or_default().lines() {
            command.arg(format!("--config-env={key}=CRDVET_EMPTY")).env("CRDVET_EMPTY", "");
        }
        Self::output_of(command, arguments)
    }

    fn output_of(mut command: Command, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = command.args(arguments).stdin(Stdio::null()).output();
        let output = output.map_err(|cause| AccessError::cannot("run", "git", cause))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Err(AccessError::Git {
                verb: arguments[0].into(),
                complaint: cause.trim().into(),
            });
        }
        Ok(output.stdout)
    }

    /// For an answer of one line.
    pub fn ask(&self, arguments: &[&str]) -> Result<String> {
        let answer = self.run(arguments)?;
        Ok(String::from_utf8_lossy(&answer).trim_end_matches(['\n', '\r']).to_owned())
    }

    /// The id of a revision's `commit` or `tree`.
    pub fn resolve(&self, revision: &str, object: &str) -> Result<String> {
        let peeled = format!("{revision}^{{{object}}}");
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &peeled]).map_err(|_| {
            AccessError::UnknownRevision { name: revision.into(), is_shallow: self.is_shallow() }
        })
    }

    /// The commit at which two revisions part. An empty one is `HEAD`.
    pub fn merge_base(&self, (left, right): (&str, &str)) -> Result<String> {
        let [left, right] = [left, right].map(|end| if end.is_empty() { "HEAD" } else { end });
        let commits = [self.resolve(left, "commit")?, self.resolve(right, "commit")?];
        self.ask(&["merge-base", &commits[0], &commits[1]]).map_err(|_| AccessError::NoMergeBase {
            left: left.into(),
            right: right.into(),
            is_shallow: self.is_shallow(),
        })
    }

    pub fn is_shallow(&self) -> bool {
        self.ask(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// The entries of the index below the folder that git runs in, from that folder.
    pub(crate) fn index(&self) -> Result<Vec<IndexEntry>> {
        let listing = self.run(&["ls-files", "-z", "--stage"])?;
        let entry = |line: &str| {
            let (fields, path) = line.split_once('\t')?;
            let submodule = fields.strip_prefix("160000 ").and_then(|rest| rest.split(' ').next());
            Some(IndexEntry { path: path.to_owned(), submodule: submodule.map(str::to_owned) })
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(entry).collect())
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        // A partial clone would otherwise fetch missing objects over the network.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_OPTIONAL_LOCKS", "0");
        // A repository's own config can name a program there, which an audit must not run.
        command.args(["-c", "core.fsmonitor=false"]);
        if let Self::At(folder) = self {
            command.current_dir(folder);
            for name in REPOSITORY_VARIABLES {
                command.env_remove(name);
            }
        }
        command
    }
}

pub(crate) struct IndexEntry {
    pub path: String,
    /// For a submodule, its commit.
    pub submodule: Option<String>,
}

/// Whether `git submodule update` has put anything in a submodule's folder.
pub(crate) fn is_checked_out(submodule: &Path) -> bool {
    submodule.join(".git").exists()
}

/// One `git cat-file --batch` for all of a repository's files.
pub(crate) struct BlobReader {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl BlobReader {
    pub fn start(repository: &Git) -> io::Result<Self> {
        let mut git = repository.command();
        git.args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = git.spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, replies })
    }

    pub fn read(&mut self, id: &str) -> Result<Vec<u8>, ReadFailure> {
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
