//! A copy of the user's repository in which a generator can do as it likes.
//!
//! The copy has git data of its own, and only borrows the original's objects. So a generator can
//! run `git describe` or `git add`, and the user's tree, index and refs are never written.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crdvet_project::store::git::{Git, REPOSITORY_VARIABLES};

use super::copy::{copy_work_tree, make_removable};
use crate::error::Result;
use crate::{Error, interrupt};

/// The settings by which git decides whether a file on disk differs from its commit.
const CHECKOUT_SETTINGS: &str =
    r"^core\.(autocrlf|eol|filemode|symlinks|ignorecase|attributesfile|excludesfile)$";

pub(super) struct Scratch {
    folder: tempfile::TempDir,
    /// The top of the user's work tree, and of its copy.
    top: PathBuf,
    copy: PathBuf,
    /// From the top to the working folder: empty, or ending in `/`.
    prefix: String,
    /// Last, so that it ends once the folder is gone.
    _hold: interrupt::Hold,
}

impl Drop for Scratch {
    fn drop(&mut self) {
        make_removable(self.folder.path());
    }
}

/// The id of a git tree that holds every file that is not ignored.
pub(super) struct Snapshot(String);

/// A file's content on each side that has it.
pub(super) struct Changed {
    pub path: String,
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

impl Scratch {
    pub fn of_working_folder() -> Result<Self> {
        let top = ask(&["rev-parse", "--show-toplevel"])
            .map_err(|error| error.with_help("run `crdvet drift` inside a git repository"))?;
        let top = PathBuf::from(top);
        let (prefix, _hold) = (ask(&["rev-parse", "--show-prefix"])?, interrupt::Hold::new()?);
        let folder = tempfile::Builder::new().prefix("crdvet-drift-").tempdir();
        let folder = folder.map_err(|cause| Error::cannot("make", "a temporary folder", cause))?;
        // Some generators go by the name of the folder.
        let copy =
            folder.path().join("copy").join(top.file_name().unwrap_or("repository".as_ref()));
        let scratch = Self { folder, top, copy, prefix, _hold };
        let copied = copy_work_tree(&scratch.top, &scratch.copy, scratch.folder.path());
        copied.map_err(|(path, cause)| Error::cannot("copy", path.display(), cause))?;
        interrupt::check()?;
        scratch.borrow_history()?;
        scratch.fill_sparse_checkout()?;
        Ok(scratch)
    }

    #[expect(clippy::disallowed_methods, reason = "it reads git's own data, and no input")]
    fn borrow_history(&self) -> Result<()> {
        let format = format!("--object-format={}", ask(&["rev-parse", "--show-object-format"])?);
        self.git(&["init", "--quiet", "--template=", &format], b"")?;
        let original =
            PathBuf::from(ask(&["rev-parse", "--path-format=absolute", "--git-common-dir"])?);
        let mut files = vec![(
            "objects/info/alternates",
            format!("{}\n", original.join("objects").display()).into_bytes(),
        )];
        files.extend(
            ["shallow", "info/exclude", "info/attributes"]
                .into_iter()
                .filter_map(|name| Some((name, fs::read(original.join(name)).ok()?))),
        );
        for (name, content) in files {
            let path = self.copy.join(".git").join(name);
            let written = fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| fs::write(&path, content));
            written.map_err(|cause| Error::cannot("write", path.display(), cause))?;
        }
        // With none of them set, git says so by failing.
        let settings = ask(&["config", "--get-regexp", CHECKOUT_SETTINGS]).unwrap_or_default();
        for setting in settings.lines() {
            let (name, value) = setting.split_once(' ').unwrap_or((setting, "true"));
            self.git(&["config", name, value], b"")?;
        }
        let refs = Git::Current.run(&[
            "for-each-ref",
            "--format=update %(refname) %(objectname)",
            "refs/heads",
            "refs/tags",
            "refs/remotes",
        ])?;
        self.git(&["update-ref", "--no-deref", "--stdin"], &refs)?;
        match (
            ask(&["symbolic-ref", "--quiet", "HEAD"]),
            ask(&["rev-parse", "--verify", "--quiet", "HEAD"]),
        ) {
            (Ok(branch), _) => self.git(&["symbolic-ref", "HEAD", &branch], b"")?,
            (_, commit) => self.git(&["update-ref", "--no-deref", "HEAD", &commit?], b"")?,
        };
        let top = self.top.to_string_lossy();
        self.git(
            &["update-index", "-z", "--index-info"],
            &Git::Current.run(&["-C", &top, "ls-files", "--stage", "-z"])?,
        )
        .map(drop)
    }

    /// The files that a sparse checkout leaves out are neither deleted nor new, and a generator may need them.
    fn fill_sparse_checkout(&self) -> Result<()> {
        let top = self.top.to_string_lossy();
        let listing = Git::Current.run(&["-C", &top, "ls-files", "-t", "-z"])?;
        let entries = listing.split_inclusive(|&byte| byte == 0);
        let is_absent = |path: &&[u8]| {
            let path = String::from_utf8_lossy(path);
            self.copy.join(path.trim_end_matches('\0')).symlink_metadata().is_err()
        };
        let left_out: Vec<_> =
            entries.filter_map(|entry| entry.strip_prefix(b"S ")).filter(is_absent).collect();
        let help = "a partial clone lacks their content: run `git sparse-checkout disable`";
        self.git(&["checkout-index", "-z", "--stdin"], &left_out.concat()).map(drop).map_err(
            |error| error.within("for the files outside the sparse checkout").with_help(help),
        )
    }

    /// When each file was last written, even with the content that it had.
    pub fn write_times(&self, files: &[String]) -> Vec<Option<impl PartialEq + use<>>> {
        let time = |path: &String| {
            let metadata = self.copy.join(path).symlink_metadata().ok()?;
            // A generator can set the time of modification back, but not this one.
            #[cfg(unix)]
            let changed = {
                use std::os::unix::fs::MetadataExt;
                (metadata.ctime(), metadata.ctime_nsec())
            };
            #[cfg(not(unix))]
            let changed = metadata.modified().ok();
            Some(changed)
        };
        files.iter().map(time).collect()
    }

    /// Makes the copy hold a commit. Ignored files, such as downloaded generators, stay.
    pub fn check_out(&self, commit: &str) -> Result<()> {
        self.git(&["checkout", "--quiet", "--force", "--detach", commit], b"")?;
        self.git(&["clean", "--quiet", "--force", "-d"], b"").map(drop)
    }

    /// Uses an index of its own, so that the generator sees the one that the user has.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let index = self.folder.path().join("index");
        let _ = fs::remove_file(&index);
        let with_index = |arguments: &[&str], input: &[u8]| {
            let mut git = self.git_command();
            git.env("GIT_INDEX_FILE", &index);
            feed(git, arguments, input)
        };
        // A submodule is a plain folder here, and counts by its files.
        let listing = self.git(&["ls-files", "--stage", "-z"], b"")?;
        let entries = listing
            .split_inclusive(|&byte| byte == 0)
            .filter(|entry| !entry.starts_with(b"160000"));
        with_index(&["update-index", "-z", "--index-info"], &entries.collect::<Vec<_>>().concat())?;
        with_index(&["add", "--all"], b"")?;
        Ok(Snapshot(String::from_utf8_lossy(&with_index(&["write-tree"], b"")?).trim().to_owned()))
    }

    pub fn files(&self, snapshot: &Snapshot) -> Result<Vec<String>> {
        let listing = self.git(&["ls-tree", "-r", "-z", "--name-only", &snapshot.0], b"")?;
        Ok(String::from_utf8_lossy(&listing).split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn changes(&self, before: &Snapshot, after: &Snapshot) -> Result<Vec<Changed>> {
        let listing =
            self.git(&["diff-tree", "-r", "-z", "--no-renames", &before.0, &after.0], b"")?;
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<_> = listing.split_terminator('\0').collect();
        // A repository inside the copy has no content to read.
        let content = |mode: &str, id: &str| match mode.trim_start_matches(':') {
            "000000" => Ok(None),
            "160000" => Ok(Some(id.into())),
            _ => self.git(&["cat-file", "blob", id], b"").map(Some),
        };
        let changed = |[facts, path]: &[&str; 2]| match facts.split(' ').collect::<Vec<_>>()[..] {
            [old_mode, new_mode, old, new, _] => Ok(Changed {
                path: path.to_string(),
                old: content(old_mode, old)?,
                new: content(new_mode, new)?,
            }),
            _ => Err(Error::new(format!("git diff-tree gave `{facts}`"))),
        };
        fields.as_chunks().0.iter().map(changed).collect()
    }

    /// A program that starts in the copy's counterpart of the working folder.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.working_folder()).env("PWD", self.working_folder());
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    pub fn working_folder(&self) -> PathBuf {
        self.copy.join(&self.prefix).components().collect()
    }

    /// Makes absolute paths into the user's work tree lead into the copy.
    pub fn redirect(&self, text: &str) -> String {
        let (top, copy) = (self.top.to_string_lossy(), self.copy.to_string_lossy());
        let is_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let (mut redirected, mut done) = (String::new(), 0);
        for (at, _) in text.match_indices(&*top) {
            if !text[..at].ends_with(is_name) && !text[at + top.len()..].starts_with(is_name) {
                redirected.extend([&text[done..at], &copy]);
                done = at + top.len();
            }
        }
        redirected + &text[done..]
    }

    pub fn log_file(&self) -> PathBuf {
        self.folder.path().join("output")
    }

    pub fn original(&self, path: &str) -> PathBuf {
        self.top.join(path)
    }

    pub fn copy_of(&self, path: &str) -> PathBuf {
        self.copy.join(path)
    }

    /// A path from the top, as reached from the working folder.
    pub fn shown(&self, path: &str) -> String {
        let above = Path::new(&self.prefix).ancestors().enumerate();
        let mut routes =
            above.filter_map(|(up, folder)| Some((up, Path::new(path).strip_prefix(folder).ok()?)));
        routes
            .next()
            .map_or(path.to_owned(), |(up, rest)| format!("{}{}", "../".repeat(up), rest.display()))
    }

    fn git_command(&self) -> Command {
        let mut git = self.command("git");
        // The user's hooks and file watchers have no business in the copy.
        git.current_dir(&self.copy).args([
            "-c",
            "core.hooksPath=.git/no-hooks",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.safecrlf=false",
        ]);
        git
    }

    fn git(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        feed(self.git_command(), arguments, input)
    }
}

/// One line that git prints about the user's repository.
fn ask(arguments: &[&str]) -> Result<String> {
    Ok(Git::Current.ask(arguments)?)
}

fn feed(mut git: Command, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let cannot_run = |cause| Error::cannot("run", "git", cause);
    git.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = git.spawn().map_err(cannot_run)?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // If git stops reading, its exit status tells why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    });
    let output = output.map_err(cannot_run)?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!(
            "git {} failed in the scratch copy: {}",
            arguments[0],
            cause.trim()
        )));
    }
    Ok(output.stdout)
}
