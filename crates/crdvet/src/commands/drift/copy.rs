//! Copies a work tree, so that nothing written in the copy can reach the original.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::interrupt;

/// Ignored files come along, since that is where Makefiles keep their generators. Git's own data,
/// build caches and special files stay behind.
pub(super) fn copy_work_tree(
    from: &Path,
    to: &Path,
    scratch: &Path,
) -> Result<(), (PathBuf, io::Error)> {
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        let source = from.join(&folder);
        let entries = fs::create_dir_all(to.join(&folder)).and_then(|()| fs::read_dir(&source));
        for entry in entries.map_err(|error| (source.clone(), error))? {
            let entry = entry.map_err(|error| (source.clone(), error))?;
            let (path, relative) = (entry.path(), folder.join(entry.file_name()));
            // The temporary folder may itself lie in the work tree.
            if entry.file_name() == ".git" || path == scratch || interrupt::is_pending() {
                continue;
            }
            let copied = entry.file_type().and_then(|kind| {
                if kind.is_symlink() {
                    return link(&link_target(&path, from, to)?, &to.join(&relative));
                } else if kind.is_file() {
                    return copy_file(&path, &to.join(&relative));
                } else if kind.is_dir() && !path.join("CACHEDIR.TAG").exists() {
                    folders.push(relative);
                }
                Ok(())
            });
            copied.map_err(|error| (path, error))?;
        }
    }
    Ok(())
}

/// Keeps the time of the last change, by which `make` decides what to run.
#[expect(
    clippy::disallowed_methods,
    reason = "it copies the work tree as it is, whatever the size"
)]
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs::metadata(from)?;
    let mut copy = File::create(to)?;
    io::copy(&mut File::open(from)?, &mut copy)?;
    copy.set_modified(metadata.modified()?)?;
    copy.set_permissions(metadata.permissions())
}

/// Where the copy of a link points: into the copy if the link leads into the work tree, and else
/// at the same file as before.
fn link_target(link: &Path, from: &Path, to: &Path) -> io::Result<PathBuf> {
    let target = fs::read_link(link)?;
    let mut place = link.parent().unwrap_or(from).to_owned();
    let mut stays_inside = target.is_relative();
    for component in target.components() {
        match component {
            Component::ParentDir => _ = place.pop(),
            other => place.push(other),
        }
        stays_inside &= place.starts_with(from);
    }
    if stays_inside {
        return Ok(target);
    }
    let place = place.canonicalize().unwrap_or(place);
    Ok(place.strip_prefix(from).map_or(place.clone(), |inside| to.join(inside)))
}

#[cfg(unix)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if at.with_file_name(target).is_dir() {
        symlink_dir(target, at)
    } else {
        symlink_file(target, at)
    }
}

/// Lets a folder be removed whatever a generator has made of it: Go's module cache is read-only.
pub(super) fn make_removable(folder: &Path) {
    #[cfg(unix)]
    let _ = fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_removable(&entry.path());
        }
    }
}
