//! Writes a file whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::Error;
use crate::error::Result;

/// Writes beside `path` and then renames, keeping the permissions of what was there, and any link to it.
pub(crate) fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    replace(path, fill).map_err(|cause| Error::cannot("write", path.display(), cause))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill_file = |file: &fs::File| {
        let mut out = BufWriter::new(file);
        fill(&mut out)?;
        out.flush()
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe cannot be replaced.
        return fill_file(&fs::OpenOptions::new().write(true).open(path)?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder =
        target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    // Made as any new file is, so that it gets the usual permissions and not a temporary file's.
    let create = |path: &Path| fs::OpenOptions::new().write(true).create_new(true).open(path);
    let scratch = tempfile::Builder::new().prefix(".crdvet-").make_in(folder, create)?;
    if let Some(metadata) = existing {
        scratch.as_file().set_permissions(metadata.permissions())?;
    }
    fill_file(scratch.as_file())?;
    scratch.persist(&target).map(drop).map_err(|failure| failure.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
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
