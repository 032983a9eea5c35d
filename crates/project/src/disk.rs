//! Reading within the size limit, and paths.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// Thirty times the OpenAPI document of Kubernetes, and forty times what etcd stores for one object.
pub const MAX_FILE_BYTES: u64 = 64 << 20;
const HEAD_BYTES: u64 = 4096;

#[derive(Debug, thiserror::Error)]
pub enum ReadFailure {
    #[error("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge { head: Vec<u8>, size: u64 },
    #[error("{0}")]
    ArchiveLimit(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl ReadFailure {
    pub fn not_found() -> Self {
        io::Error::from(io::ErrorKind::NotFound).into()
    }
}

#[expect(clippy::disallowed_methods, reason = "this is the one way to read a file")]
pub fn read_limited(path: &Path) -> Result<Vec<u8>, ReadFailure> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_all(file, size)
}

#[expect(clippy::disallowed_methods, reason = "a store reads through this")]
pub(crate) fn read_head(path: &Path) -> Result<Vec<u8>, ReadFailure> {
    read_all(File::open(path)?.take(HEAD_BYTES), HEAD_BYTES)
}

/// `size` is a hint: a pipe has none, and a file can grow.
pub fn read_all(reader: impl Read, size: u64) -> Result<Vec<u8>, ReadFailure> {
    let limit = if size > MAX_FILE_BYTES { HEAD_BYTES } else { MAX_FILE_BYTES + 1 };
    let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
    reader.take(limit).read_to_end(&mut bytes)?;
    let size = size.max(bytes.len() as u64);
    if size > MAX_FILE_BYTES {
        bytes.truncate(HEAD_BYTES as usize);
        return Err(ReadFailure::TooLarge { head: bytes, size });
    }
    Ok(bytes)
}

/// Drops `.`, and each `..` with the name before it, without asking the disk.
pub fn without_detours(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        match part {
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

/// Resolves `..` without the disk, so that links do not change what a pattern means.
pub fn absolute(path: &Path) -> PathBuf {
    without_detours(&std::path::absolute(path).unwrap_or_default())
}

/// With `/` between the names, on any system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The way from a folder to a file. Both are absolute.
pub(crate) fn path_from(folder: &Path, target: &Path) -> PathBuf {
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(target.components().skip(shared)).collect()
}

/// An empty path is the working folder, but the system does not take it as such.
pub fn openable(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// The top of the git work tree that holds a path.
pub fn repository_top(path: &Path) -> Option<PathBuf> {
    let absolute = openable(path).canonicalize().ok()?;
    absolute.ancestors().find(|above| above.join(".git").exists()).map(Path::to_owned)
}

/// Whether a path stands for something that the process has open, which may well be a regular file.
pub fn is_descriptor(path: &Path) -> bool {
    let names = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    names.iter().any(|name| path.starts_with(name))
}
