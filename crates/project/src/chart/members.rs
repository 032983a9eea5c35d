//! Finds the file that Helm means by a name such as `shop/charts/db/templates/crd.yaml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdvet_rules::FileId;

use crate::disk::{ReadFailure, openable, repository_top};
use crate::store::{Archive, Store, WalkedKind, is_gzip, walk_disk};
use crate::{Sources, locked};

/// By their paths from the chart's folder, with packaged subcharts unpacked.
pub struct ChartMembers(BTreeMap<PathBuf, FileId>);

impl ChartMembers {
    /// The name starts with that of the chart, which may be empty here.
    pub fn find(&self, name: &str) -> Option<FileId> {
        let path = Path::new(name.split_once('/')?.1);
        // A subchart goes by its name or its alias, which its folder need not have.
        let depth =
            |path: &Path| path.iter().step_by(2).take_while(|part| *part == "charts").count();
        let inside = |path: &Path| path.iter().skip(2 * depth(path)).collect::<PathBuf>();
        let mut alike = self
            .0
            .iter()
            .filter(|(member, _)| depth(member) == depth(path) && inside(member) == inside(path));
        let only = || alike.next().filter(|_| alike.next().is_none());
        self.0.get(path).or_else(|| Some({ only }()?.1)).copied()
    }

    /// In the order of their paths.
    pub fn all(&self) -> impl Iterator<Item = FileId> {
        self.0.values().copied()
    }
}

type Unpacked = Vec<(FileId, Vec<u8>)>;

impl Sources {
    /// `chart` is a `Chart.yaml` or a packaged chart.
    pub fn chart_members(&self, chart: FileId) -> ChartMembers {
        let (file, mut members) = (self.file(chart), BTreeMap::new());
        let unpacked =
            |id| self.bytes(id).ok().and_then(|bytes| self.unpack(id, &bytes, false).ok()?);
        let inside =
            |id: FileId, skipped| self.file(id).path.iter().skip(skipped).collect::<PathBuf>();
        if !file.path.ends_with("Chart.yaml") {
            members
                .extend(unpacked(chart).into_iter().flatten().map(|(id, _)| (inside(id, 1), id)));
            return ChartMembers(members);
        }
        let folder = file.path.parent().unwrap_or(&file.path);
        for path in file.chart_paths() {
            let Ok(relative) = path.strip_prefix(folder) else { continue };
            let id = self.neighbour(chart, &relative.to_string_lossy());
            let is_packed = relative.extension().is_some_and(|extension| extension == "tgz");
            let packed = is_packed.then(|| unpacked(id)).flatten().into_iter().flatten();
            members.extend(packed.map(|(id, _)| (relative.with_file_name(inside(id, 0)), id)));
            members.insert(relative.to_owned(), id);
        }
        ChartMembers(members)
    }

    /// The `Chart.yaml` of each chart in the repository around the working folder, those below it first.
    pub fn charts_around(&self) -> Vec<FileId> {
        let depth = |path: &Path| path.iter().count();
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let up = repository_top(Path::new("")).map_or(0, |top| depth(&here) - depth(&top));
        let top: PathBuf = std::iter::repeat_n("..", up).collect();
        let walked = walk_disk(openable(&top), &|_| false).0.into_iter();
        let files = walked.filter(|found| {
            matches!(found.kind, WalkedKind::File) && found.path.ends_with("Chart.yaml")
        });
        let from_here = |path: PathBuf| {
            let below = path
                .canonicalize()
                .ok()
                .and_then(|whole| Some(whole.strip_prefix(&here).ok()?.to_owned()));
            below.unwrap_or(path)
        };
        let mut paths: Vec<_> = files.map(|found| from_here(found.path)).collect();
        paths.sort_by_key(|path| (path.starts_with(".."), depth(path)));
        paths
            .into_iter()
            .map(|path| self.add(&Store::Disk, path.clone(), path.to_string_lossy()))
            .collect()
    }

    pub fn is_packaged_chart(&self, id: FileId) -> bool {
        let file = self.file(id);
        let holds_a_chart = |bytes: Vec<u8>| {
            is_gzip(&bytes) && matches!(self.unpack(id, &bytes, false), Ok(Some(_)))
        };
        file.name.ends_with(".tgz")
            && !file.is_packaged_subchart()
            && self.bytes(id).is_ok_and(holds_a_chart)
    }

    /// The files of a packaged chart, which keep their ids however often it is unpacked. `None` for any
    /// other archive; one that is broken is a failure only if it is, or `is_meant` to be, a chart.
    pub fn unpack(
        &self,
        id: FileId,
        bytes: &[u8],
        is_meant: bool,
    ) -> Result<Option<Unpacked>, ReadFailure> {
        let file = self.file(id);
        let Some((archive, members)) =
            Archive::open_chart((&file.store, &file.path), bytes, is_meant)?
        else {
            return Ok(None);
        };
        let store =
            locked(&self.archives).entry(id).or_insert(Store::Archive(Arc::new(archive))).clone();
        let add = |(path, bytes): (PathBuf, _)| {
            let name = format!("{}/{}", file.name, path.display());
            (self.add(&store, path, name), bytes)
        };
        Ok(Some(members.into_iter().map(add).collect()))
    }
}
