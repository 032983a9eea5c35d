//! How this crate reaches source files. Paths use `/`, and start from a root of the caller's choice.

use std::collections::BTreeMap;

/// A folder tree: the disk, a git revision, or memory.
pub trait SourceFiles: Sync {
    fn read(&self, path: &str) -> Option<Vec<u8>>;

    /// The names of the files directly in a folder. Empty if there is no such folder.
    fn list(&self, folder: &str) -> Vec<String>;
}

/// Texts by their paths.
impl SourceFiles for BTreeMap<String, String> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.get(path).map(|text| text.clone().into_bytes())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let inside = self.keys().filter(|path| folder_of(path) == folder);
        inside.map(|path| name_of(path).to_owned()).collect()
    }
}

/// Go's `path.Join`, but the root is the empty path and an absolute `relative` stands alone.
pub fn join(folder: &str, relative: &str) -> String {
    let folder = if relative.starts_with('/') { "/" } else { folder };
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if folder.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

pub fn folder_of(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => "",
    }
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// A folder, then each one around it.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!matches!(name_of(folder), "" | "..")).then(|| folder_of(folder))
    })
}
