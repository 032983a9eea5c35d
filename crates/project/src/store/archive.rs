//! Packaged Helm charts, read in memory.

use std::cell::Cell;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::Store;
use crate::disk::{ReadFailure, read_all, without_detours};

/// Helm itself refuses a chart that unpacks to more than 100 MiB.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
const MAX_NESTING: usize = 8;

/// The names in an archive. Its content is unpacked again for the few steps that come back to it.
pub struct Archive {
    /// Where the archive itself is kept.
    pub store: Store,
    pub path: PathBuf,
    /// In order.
    members: Vec<PathBuf>,
}

type Member = (PathBuf, Vec<u8>);

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

impl Archive {
    /// The files of a chart, with those of packaged subcharts in their place. `None` for any other
    /// archive; one that is broken is a failure only if it is, or `is_meant` to be, a chart.
    pub fn open_chart(
        (store, path): (&Store, &Path),
        bytes: &[u8],
        is_meant: bool,
    ) -> Result<Option<(Self, Vec<Member>)>, ReadFailure> {
        let mut members = Vec::new();
        let unpacked = unpack(bytes, &mut members);
        let is_chart = members
            .iter()
            .any(|(path, _)| path.ends_with("Chart.yaml") && path.iter().count() == 2);
        match unpacked {
            Ok(()) if is_chart => {}
            Err(failure) if is_chart || is_meant => return Err(failure),
            _ => return Ok(None),
        }
        members.sort_by(|a, b| a.0.cmp(&b.0));
        let mut names: Vec<_> = members.iter().map(|(path, _)| path.clone()).collect();
        names.dedup();
        Ok(Some((Self { store: store.clone(), path: path.to_owned(), members: names }, members)))
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        self.members.binary_search(&without_detours(path)).is_ok()
    }

    pub(crate) fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let folder = without_detours(folder);
        let files = self.members.iter().filter(|path| path.parent() == Some(&folder));
        files.filter_map(|path| path.file_name().map(OsString::from)).collect()
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFailure> {
        let path = without_detours(path);
        let member = self.unpack()?.into_iter().find(|(member, _)| *member == path);
        member.map(|(_, bytes)| bytes).ok_or_else(ReadFailure::not_found)
    }

    pub fn unpack(&self) -> Result<Vec<Member>, ReadFailure> {
        let mut members = Vec::new();
        unpack(&self.store.read(&self.path)?, &mut members).map(|()| members)
    }
}

fn unpack(bytes: &[u8], members: &mut Vec<Member>) -> Result<(), ReadFailure> {
    let budget = Cell::new(MAX_UNPACKED_BYTES);
    let result = unpack_into(bytes, Path::new(""), 0, &budget, members);
    if budget.get() > 0 {
        return result;
    }
    let limit = MAX_UNPACKED_BYTES >> 20;
    Err(ReadFailure::ArchiveLimit(format!(
        "the archive unpacks to more than the limit of {limit} MiB"
    )))
}

fn unpack_into(
    bytes: &[u8],
    folder: &Path,
    depth: usize,
    budget: &Cell<u64>,
    members: &mut Vec<Member>,
) -> Result<(), ReadFailure> {
    if depth > MAX_NESTING {
        let cause = format!("the archive nests subcharts deeper than the limit of {MAX_NESTING}");
        return Err(ReadFailure::ArchiveLimit(cause));
    }
    let mut archive =
        tar::Archive::new(Metered { inner: flate2::read::MultiGzDecoder::new(bytes), budget });
    for entry in archive.entries()? {
        let entry = entry?;
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let inside: PathBuf =
            entry.path()?.components().filter(|c| matches!(c, Component::Normal(_))).collect();
        let (path, size) = (folder.join(inside), entry.size());
        let content = read_all(entry, size).map_err(|failure| match failure {
            ReadFailure::TooLarge { .. } => {
                ReadFailure::ArchiveLimit(format!("in the archive, {}: {failure}", path.display()))
            }
            failure => failure,
        })?;
        match path.parent().filter(|parent| parent.ends_with("charts") && is_gzip(&content)) {
            Some(charts) => unpack_into(&content, charts, depth + 1, budget, members)?,
            None => members.push((path, content)),
        }
    }
    Ok(())
}

/// Stops when the budget that all nested archives share is spent.
struct Metered<'a, R> {
    inner: R,
    budget: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.budget.get() == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.inner.read(buffer)?;
        self.budget.update(|left| left.saturating_sub(count as u64));
        Ok(count)
    }
}
