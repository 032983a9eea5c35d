//! Writes to a stream as it goes, and to a file whole or not at all.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crdvet_project::disk;

use crate::error::{Error, Result};
use crate::interrupt;

/// Whether output to this path is appended to a stream, so that it replaces no file.
pub(crate) fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
        || link_chain(path).any(|step| disk::is_descriptor(&step))
        || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// `path`, and then where each symbolic link leads. The last need not exist.
pub(crate) fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    /// Linux gives up here too, which ends a loop of links.
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS)
}

/// The file that writing to `path` fills, whether or not it exists yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    let target = link_chain(path).last()?;
    let unwritten =
        || Some(disk::openable(target.parent()?).canonicalize().ok()?.join(target.file_name()?));
    target.canonicalize().ok().or_else(unwritten)
}

/// Whether writing to `output` would replace `file`.
pub(crate) fn replaces(output: &Path, file: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
    // Sizes are compared first, since resolving each of a catalog's inputs is slow.
    size(output) == size(file)
        && !is_stream(output)
        && resolved(output).is_some_and(|target| resolved(file) == Some(target))
}

/// No output ever replaces an input.
pub(crate) fn spare(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    if output.is_file() && inputs.iter().any(|input| replaces(output, input.as_ref())) {
        let error = Error::cannot("write", output.display(), "it is one of the inputs");
        return Err(error.with_help("name another file, or list this one under `exclude`"));
    }
    Ok(())
}

/// `-` is standard output. A closed pipe is no failure: the reader has what it wanted.
pub(crate) fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let is_stdout = path == Path::new("-") || path == Path::new("/dev/stdout");
    let outcome = if is_stdout {
        buffered(io::stdout().lock(), fill)
    } else if is_stream(path) {
        OpenOptions::new().append(true).open(path).and_then(|stream| buffered(stream, fill))
    } else {
        let _hold = interrupt::Hold::new()?;
        Staged::fill(path, fill).and_then(Staged::replace)
    };
    interrupt::check()?;
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(cause) if is_stdout => Err(Error::cannot("write", "the results", cause)),
        outcome => outcome.map_err(|cause| Error::cannot("write", path.display(), cause)),
    }
}

fn buffered(
    out: impl Write,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    fill(&mut out)?;
    out.flush()
}

/// Fills every file before it replaces any, so that a full disk or a read-only folder changes nothing.
pub(crate) fn write_all<'a>(files: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Result<()> {
    let _hold = interrupt::Hold::new()?;
    let stage = |(path, bytes): (&'a Path, &[u8])| {
        let folder = disk::openable(path.parent().unwrap_or(path));
        let staged =
            fs::create_dir_all(folder).and_then(|()| match path.exists() && !path.is_file() {
                true => Err(io::Error::other("it is no regular file")),
                false => Staged::fill(path, |out| out.write_all(bytes)),
            });
        staged
            .map(|staged| (path, staged))
            .map_err(|cause| Error::cannot("write", path.display(), cause))
    };
    for (path, staged) in files.map(stage).collect::<Result<Vec<_>>>()? {
        staged.replace().map_err(|cause| Error::cannot("write", path.display(), cause))?;
    }
    interrupt::check()
}

/// The new content of a file, written beside it. Replacing keeps the owner and permissions of what was
/// there, and any link to it.
struct Staged {
    scratch: tempfile::TempPath,
    target: PathBuf,
    can_rename: bool,
}

impl Staged {
    fn fill(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let target = resolved(path).unwrap_or_else(|| path.to_owned());
        let folder = disk::openable(target.parent().unwrap_or(&target));
        // `File::create_new` gives the usual permissions. A temporary file would be private.
        let create = |path: &Path| File::create_new(path);
        let scratch = tempfile::Builder::new().prefix(".crdvet-").make_in(folder, create)?;
        let mut can_rename = true;
        if let Ok(existing) = fs::metadata(&target) {
            // In this order, since a change of owner clears some permissions.
            can_rename = can_replace_by_rename(scratch.as_file(), &existing);
            scratch.as_file().set_permissions(existing.permissions())?;
        }
        buffered(scratch.as_file(), fill)?;
        Ok(Self { scratch: scratch.into_temp_path(), target, can_rename })
    }

    fn replace(self) -> io::Result<()> {
        match self.can_rename {
            true => self.scratch.persist(&self.target).map_err(|failure| failure.error),
            false => io::copy(
                &mut OpenOptions::new().read(true).open(&self.scratch)?,
                &mut File::create(&self.target)?,
            )
            .map(drop),
        }
    }
}

/// Gives `new` the owner of `old`. False if a rename would lose the owner, or detach the file from
/// its other hard links.
#[cfg(unix)]
fn can_replace_by_rename(new: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn can_replace_by_rename(_: &File, _: &Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[expect(clippy::disallowed_methods, reason = "the test reads what it wrote")]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.json");
        fs::write(&path, "old").unwrap();
        let half = |out: &mut dyn Write| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        };
        assert!(write(&path, half).unwrap_err().message().contains("report.json"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
