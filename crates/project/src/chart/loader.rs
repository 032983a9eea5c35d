//! The files that Helm loads with a chart.
//!
//! Upstream: Helm's `pkg/chart/v2/loader/directory.go` (`LoadDir`), `load.go` (`LoadFiles`).

use std::path::{Path, PathBuf};

use crdvet_deploy::helm::{ChartFile, HelmIgnore};
use ignore::WalkBuilder;

use crate::File;
use crate::disk::openable;
use crate::store::{Archive, Store, WalkedKind};

/// A link can lead to any amount. No release holds this much, and Helm unpacks no more.
const MOST_LOADED_BYTES: u64 = 100 << 20;

impl File {
    /// For a `Chart.yaml`: the files that Helm would load with it. Those of a packaged subchart are named
    /// as if it were unpacked in its place.
    pub fn chart_files(&self) -> Vec<ChartFile> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let loaded = |(path, bytes): (PathBuf, Vec<u8>)| {
            Some(ChartFile { name: name_below(folder, &path)?, size: bytes.len() as u64, bytes })
        };
        let mut files = Vec::new();
        if let Store::Archive(archive) = &self.store {
            files.extend(archive.unpack().into_iter().flatten().filter_map(loaded));
        }
        let mut total = 0;
        for path in self.chart_paths() {
            let on_disk = matches!(self.store, Store::Disk).then(|| path.metadata().ok()).flatten();
            if let Some(size) =
                on_disk.map(|metadata| metadata.len()).filter(|size| *size > ChartFile::MOST_BYTES)
            {
                files.extend(loaded((path, Vec::new())).map(|file| ChartFile { size, ..file }));
                continue;
            }
            let Ok(bytes) = self.store.read(&path) else { continue };
            let members = self.packaged_subchart(&path, &bytes).into_iter().flatten();
            let members = members.map(|(inside, bytes)| (path.with_file_name(inside), bytes));
            for file in
                Vec::from_iter(members).into_iter().chain([(path, bytes)]).filter_map(loaded)
            {
                total += file.size;
                files.push(file);
            }
            if total > MOST_LOADED_BYTES {
                break;
            }
        }
        files
    }

    /// For a `Chart.yaml` on disk or in a revision: all that `.helmignore` leaves in, through any link.
    pub(crate) fn chart_paths(&self) -> Vec<PathBuf> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let text = self.store.read_if_present(&folder.join(".helmignore")).unwrap_or_default();
        let ignore = HelmIgnore::new(&String::from_utf8_lossy(&text));
        match &self.store {
            Store::Disk => paths_on_disk(folder, ignore),
            Store::Revision(revision) => {
                let files = revision
                    .walk(folder)
                    .into_iter()
                    .filter(|walked| matches!(walked.kind, WalkedKind::File));
                let is_loaded = |path: &PathBuf| {
                    name_below(folder, path).is_some_and(|name| !ignore.hides(&name))
                };
                files.map(|walked| walked.path).filter(is_loaded).collect()
            }
            Store::Archive(_) | Store::Memory(_) => Vec::new(),
        }
    }

    fn packaged_subchart(&self, path: &Path, bytes: &[u8]) -> Option<Vec<(PathBuf, Vec<u8>)>> {
        let is_subchart = path.extension()? == "tgz" && path.parent()?.ends_with("charts");
        let opened = is_subchart.then(|| Archive::open_chart((&self.store, path), bytes, false))?;
        Some(opened.ok()??.1)
    }
}

fn paths_on_disk(folder: &Path, ignore: HelmIgnore) -> Vec<PathBuf> {
    let top = openable(folder);
    let mut builder = WalkBuilder::new(top);
    builder.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
    let start = top.to_owned();
    builder.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        name_below(&start, entry.path()).is_some_and(|name| !ignore.skips(&name, is_folder))
    });
    let files = builder
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.filter_map(|entry| Some(folder.join(entry.path().strip_prefix(top).ok()?))).collect()
}

/// With `/` between the parts, on any system.
pub(super) fn name_below(folder: &Path, path: &Path) -> Option<String> {
    let parts = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy());
    Some(parts.collect::<Vec<_>>().join("/"))
}
