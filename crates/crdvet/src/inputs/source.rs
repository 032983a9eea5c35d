//! A file, wherever it is kept: on disk, in memory, in a git revision or in an archive.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crdvet_rules::{ChartFile, Role};

use super::archive::Archive;
use super::git::Revision;

/// Thirty times the OpenAPI document of Kubernetes, and forty times what etcd stores for one object.
pub(super) const MAX_FILE_BYTES: u64 = 64 << 20;
const HEAD_BYTES: u64 = 4096;
const CHART_FILE: &str = "Chart.yaml";

#[derive(Clone)]
pub(crate) struct Source {
    /// The path as reached from the argument.
    pub name: Arc<str>,
    /// The path in the store.
    pub path: PathBuf,
    pub store: Store,
    /// The user named this very file.
    pub is_named: bool,
}

#[derive(Clone)]
pub(crate) enum Store {
    Disk,
    /// One text with no neighbours.
    Memory(Arc<[u8]>),
    Revision(Arc<Revision>),
    Archive(Arc<Archive>),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadFailure {
    #[error("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge { head: Vec<u8> },
    #[error("{0}")]
    ArchiveLimit(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Source {
    pub fn on_disk(path: PathBuf, is_named: bool) -> Self {
        Self { name: path.to_string_lossy().into(), path, store: Store::Disk, is_named }
    }

    pub fn read(&self) -> Result<Vec<u8>, ReadFailure> {
        self.store.read(&self.path)
    }

    /// The file at a path from this one's folder.
    pub fn neighbour(&self, relative: &str) -> Self {
        let beside = |path: &Path| without_detours(&path.parent().unwrap_or(path).join(relative));
        // A text in memory has no folder but the working one.
        let store =
            if let Store::Memory(_) = self.store { Store::Disk } else { self.store.clone() };
        let path = match store {
            // On disk, `..` after a link to a folder is no detour.
            Store::Disk => self.path.parent().unwrap_or(&self.path).join(relative),
            _ => beside(&self.path),
        };
        Self {
            name: beside(Path::new(&*self.name)).to_string_lossy().into(),
            path,
            store,
            is_named: true,
        }
    }

    pub fn role(&self) -> Role {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let is_values =
            name.starts_with("values") && (name.ends_with(".yaml") || name.ends_with(".yml"));
        if is_values && self.path.parent().is_some_and(|folder| self.is_chart(folder)) {
            return Role::ChartValues;
        }
        self.chart_folder().map_or(Role::Plain, |(_, role)| role)
    }

    /// The chart whose `crds/` or `templates/` holds this file.
    fn chart_folder(&self) -> Option<(&Path, Role)> {
        self.path.ancestors().skip(1).find_map(|folder| {
            let role = match folder.file_name()?.to_str()? {
                "crds" => Role::ChartCrd,
                "templates" => Role::ChartTemplate,
                _ => return None,
            };
            folder.parent().filter(|chart| self.is_chart(chart)).map(|chart| (chart, role))
        })
    }

    fn is_chart(&self, folder: &Path) -> bool {
        self.store.exists(&folder.join(CHART_FILE))
    }

    /// The chart that holds a chart as a subchart.
    fn parent_chart<'p>(&self, chart: &'p Path) -> Option<&'p Path> {
        chart.parent().filter(|up| up.ends_with("charts"))?.parent().filter(|up| self.is_chart(up))
    }

    /// For a `Chart.yaml`.
    pub fn is_subchart(&self) -> bool {
        self.path.parent().is_some_and(|chart| self.parent_chart(chart).is_some())
    }

    /// Names what is installed together with this file: its chart, or else its folder.
    pub fn scope(&self) -> &Path {
        let name = Path::new(&*self.name);
        let Some((chart, _)) = self.chart_folder() else { return name.parent().unwrap_or(name) };
        let top = std::iter::successors(Some(chart), |chart| self.parent_chart(chart)).last();
        let depth =
            self.path.strip_prefix(top.unwrap_or(chart)).map_or(1, |rest| rest.iter().count());
        name.ancestors().nth(depth).unwrap_or(name)
    }

    /// For a `Chart.yaml`: the files that Helm would load with it.
    pub fn chart_files(&self) -> Vec<ChartFile> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let chart_file = |(path, bytes): (PathBuf, Vec<u8>)| {
            let parts = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy());
            Some(ChartFile { name: parts.collect::<Vec<_>>().join("/"), bytes })
        };
        let read = |path: PathBuf| self.store.read(&path).ok().map(|bytes| (path, bytes));
        let files: Vec<_> = match &self.store {
            Store::Archive(archive) => archive.unpack().unwrap_or_default(),
            Store::Disk => {
                super::discover::helm_files(folder).into_iter().filter_map(read).collect()
            }
            store => store.files_below(folder).into_iter().filter_map(read).collect(),
        };
        files.into_iter().filter_map(chart_file).collect()
    }

    /// Whether a kustomization in its folder, or a few above, names this file, if only in a comment.
    pub fn is_named_by_kustomization(&self) -> bool {
        const LEVELS: usize = 3;
        let name = self.path.file_name().unwrap_or_default().as_encoded_bytes();
        self.path.ancestors().skip(1).take(LEVELS).any(|folder| {
            let files = ["kustomization.yaml", "kustomization.yml", "Kustomization"].iter();
            let mut texts = files.filter_map(|file| self.store.read_if_present(&folder.join(file)));
            texts.any(|text| memchr::memmem::find(&text, name).is_some())
        })
    }
}

impl Store {
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFailure> {
        match self {
            Self::Disk => read_limited(path),
            Self::Memory(bytes) => read_all(&bytes[..], bytes.len() as u64),
            Self::Revision(revision) => revision.read(path),
            Self::Archive(archive) => archive.read(path),
        }
    }

    pub fn read_if_present(&self, path: &Path) -> Option<Vec<u8>> {
        self.exists(path).then(|| self.read(path).ok())?
    }

    /// Whether a regular file is there.
    pub fn exists(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_file(),
            Self::Memory(_) => false,
            Self::Revision(revision) => revision.has(path),
            Self::Archive(archive) => archive.has(path),
        }
    }

    /// The files directly in a folder, sorted.
    pub fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let mut files = self.files_below(folder);
        files.retain(|file| file.parent() == Some(folder));
        if let Self::Disk = self {
            files.extend(
                folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()),
            );
            files.sort();
        }
        files
    }

    /// Only a file system resolves `.` and `..` by itself.
    pub fn join(&self, folder: &Path, relative: &str) -> PathBuf {
        match self {
            Self::Disk => folder.join(relative),
            _ => super::git::normalised(&folder.join(relative)),
        }
    }

    /// The files at any depth below a folder of a revision, sorted. Folders on disk are walked instead.
    fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        match self {
            Self::Revision(revision) => revision.files_below(folder).map(Path::to_owned).collect(),
            _ => Vec::new(),
        }
    }
}

/// Drops `.`, and each `..` with the name before it, without asking the disk.
pub(crate) fn without_detours(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        match part {
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

pub(crate) fn read_limited(path: &Path) -> Result<Vec<u8>, ReadFailure> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_all(file, size)
}

/// `size` is a hint: a pipe has none, and a file can grow.
pub(super) fn read_all(reader: impl Read, size: u64) -> Result<Vec<u8>, ReadFailure> {
    let limit = if size > MAX_FILE_BYTES { HEAD_BYTES } else { MAX_FILE_BYTES + 1 };
    let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
    reader.take(limit).read_to_end(&mut bytes)?;
    if size.max(bytes.len() as u64) > MAX_FILE_BYTES {
        bytes.truncate(HEAD_BYTES as usize);
        return Err(ReadFailure::TooLarge { head: bytes });
    }
    Ok(bytes)
}
