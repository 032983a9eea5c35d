//! `audit --history --since`: picks the releases that a change answers for, and those to compare them with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crdvet_deploy::olm::{CatalogFile, ChannelEntry, DeadEndCause};
use crdvet_document::Tree;
use crdvet_project::catalog::update_graph;
use crdvet_project::disk::openable;
use crdvet_project::recognise::Claim;
use crdvet_project::store::Changes;
use crdvet_project::{Input, Listed, Listing, ReleaseFolder, Store, group_by_key};
use crdvet_rules::FileId;
use crdvet_schema::{ClusterServiceVersion, DocumentKind};
use foldhash::{HashMap, HashSet};

use super::upgrades::{NamedCatalog, Operator, ReleaseInFolder, release_folder};
use crate::error::{Error, Result};
use crate::workspace::{Scan, Scanned, Workspace};

#[derive(Default)]
pub(super) struct Selection {
    /// The files to check. The others of the listing are only compared with.
    pub checked: HashSet<FileId>,
    /// The releases that are answered for, by their folders.
    pub releases: HashMap<PathBuf, Novelty>,
}

impl Selection {
    /// Whether it is this change that has left the first of two releases with no way up to the second.
    pub fn answers_for(&self, [release, later]: [&Path; 2], cause: &DeadEndCause) -> bool {
        let was_upgraded = |novelty: &Novelty| matches!(novelty, Novelty::Relinked(before) if before.contains(release));
        let is_changed = |folder| matches!(self.releases.get(folder), Some(Novelty::Changed));
        self.releases.values().any(was_upgraded)
            || is_changed(release)
            || is_changed(later) && !matches!(cause, DeadEndCause::Unlisted)
    }

    /// Takes the files that are only compared with out of a scan.
    pub fn split_off_consulted<T>(&self, scan: &mut Scan<T>) -> Vec<Scanned<T>> {
        // A file of a packaged chart is listed only when its archive is read.
        let sources = scan.repository.sources.clone();
        let checked: HashSet<_> = self
            .checked
            .iter()
            .filter_map(|file| sources.file(*file).container_on_disk())
            .collect();
        let is_checked = |file| {
            sources
                .file(sources.stored(file))
                .container_on_disk()
                .is_some_and(|path| checked.contains(path))
        };
        scan.failures.retain(|(file, _)| is_checked(*file));
        scan.skipped.retain(|skipped| is_checked(skipped.file));
        scan.files.extract_if(.., |file| !is_checked(file.id)).collect()
    }
}

pub(super) enum Novelty {
    /// It is new, or its files have changed.
    Changed,
    /// Only the graph has changed. These are the folders of the releases that upgraded to it before.
    Relinked(HashSet<PathBuf>),
}

/// Lists no more than the projects in which something has changed.
pub(super) fn select(
    workspace: &Workspace,
    inputs: &[Input],
    revision: &str,
) -> Result<(Listing, Selection)> {
    let changes_in = |input: &Input| match input {
        Input::Path(folder) if folder.is_dir() => Ok(Changes::since(revision, folder)?),
        _ => Err(Error::new(format!(
            "--since takes folders of a git repository, and {} is none",
            input.name()
        ))),
    };
    let mut changes: Vec<_> = inputs.iter().map(changes_in).collect::<Result<_>>()?;
    changes.iter_mut().for_each(|changes| changes.paths.retain(|path| is_data(path)));
    let roots = roots(&changes)?;
    let inputs: Vec<_> = roots.iter().map(|root| Input::Path(openable(root).to_owned())).collect();
    let mut listing = workspace.list(&inputs)?;
    let mut selector = Selector::new(workspace, &changes, &listing);
    selector.select_releases(&listing);
    let Selector { selection, consulted, .. } = selector;
    listing.files.retain(|listed| {
        selection.checked.contains(&listed.file) || consulted.contains(&listed.file)
    });
    listing.inputs.clear();
    Ok((listing, selection))
}

fn is_data(path: &Path) -> bool {
    Claim::of(path, false) != Claim::None
        || path.extension().is_some_and(|extension| extension == "tgz")
}

fn catalog_in(tree: &Tree) -> Option<CatalogFile> {
    let mut catalog = None::<CatalogFile>;
    for blob in tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Catalog) {
        catalog.get_or_insert_default().add(blob);
    }
    catalog
}

/// The folder of each project with a change, and each folder that is named as its package, as those of catalogs are.
fn roots(all: &[Changes]) -> Result<Vec<PathBuf>> {
    let (mut roots, mut names) = (BTreeSet::new(), BTreeSet::new());
    for (changes, path) in
        all.iter().flat_map(|changes| changes.paths.iter().map(move |path| (changes, path)))
    {
        let (name, folder) = (path.to_string_lossy(), path.parent().unwrap_or(path));
        let bytes =
            Store::Disk.read(path).ok().or_else(|| changes.old_content(path)).unwrap_or_default();
        let may_be_catalog = memchr::memmem::find(&bytes, b"olm.").is_some();
        match (
            may_be_catalog.then(|| catalog_in(&Tree::read(bytes))).flatten(),
            ReleaseFolder::of(&name),
        ) {
            (Some(catalog), _) => {
                names.extend(catalog.channels.into_iter().map(|channel| channel.package));
                roots.insert(folder.to_owned());
                // A template lies in a folder beside the releases.
                roots.extend(folder.parent().filter(|_| catalog.is_template).map(Path::to_owned));
            }
            (None, Some(release)) => {
                let project = Path::new(release.project).components().collect::<PathBuf>();
                names.extend(project.file_name().map(|name| name.to_string_lossy().into_owned()));
                roots.insert(project);
            }
            // Such as `ci.yaml`. A file at the top is no part of any project.
            (None, None) => roots.extend(
                (!changes.is_top(folder) || has_releases(folder)).then(|| folder.to_owned()),
            ),
        }
    }
    for changes in all {
        roots.extend(changes.folders_named(&Vec::from_iter(names.iter().cloned()))?);
    }
    Ok(roots.into_iter().filter(|root| openable(root).is_dir()).collect())
}

fn has_releases(folder: &Path) -> bool {
    let entries = openable(folder).read_dir().into_iter().flatten().flatten();
    entries.into_iter().any(|entry| {
        ReleaseFolder::of(&format!("{}/", entry.file_name().to_string_lossy())).is_some()
    })
}

struct Selector<'a> {
    workspace: &'a Workspace,
    changes: &'a [Changes],
    /// The changed files, and the folders above them.
    changed: HashSet<&'a Path>,
    /// By file name: as they are, and as they were at the revision.
    catalogs: Vec<(String, CatalogFile)>,
    old_catalogs: Vec<(String, CatalogFile)>,
    selection: Selection,
    consulted: HashSet<FileId>,
}

/// The files of one release.
struct ListedRelease<'a> {
    folder: &'a Path,
    version: semver::Version,
    files: Vec<FileId>,
}

impl<'a> Selector<'a> {
    /// Reads the files that are a part of no release.
    fn new(workspace: &'a Workspace, changes: &'a [Changes], listing: &Listing) -> Self {
        let paths = || changes.iter().flat_map(|changes| &changes.paths);
        let changed: HashSet<_> = paths().flat_map(|path| path.ancestors()).collect();
        let (catalogs, old_catalogs, selection, consulted) = Default::default();
        let mut selector =
            Self { workspace, changes, changed, catalogs, old_catalogs, selection, consulted };
        for listed in listing.files.iter().filter(|listed| release_of(workspace, listed).is_none())
        {
            let file = workspace.file(listed.file);
            let tree = is_data(&file.path).then(|| workspace.tree(listed.file).ok()).flatten();
            let (catalog, is_changed) =
                (tree.as_deref().and_then(catalog_in), selector.changed.contains(&*file.path));
            // The files of a catalog are judged together.
            let is_part = |catalog: &CatalogFile| {
                !catalog.is_template
                    && file.path.parent().is_some_and(|folder| selector.changed.contains(folder))
            };
            if is_changed || catalog.as_ref().is_some_and(is_part) {
                selector.selection.checked.insert(listed.file);
            }
            let Some(catalog) = catalog else { continue };
            selector.consulted.insert(listed.file);
            selector
                .old_catalogs
                .extend((!is_changed).then(|| (file.name.to_string(), catalog.clone())));
            selector.catalogs.push((file.name.to_string(), catalog));
        }
        let in_releases: HashSet<_> = (listing.files.iter())
            .filter(|listed| release_of(workspace, listed).is_some())
            .map(|listed| &workspace.file(listed.file).path)
            .collect();
        for path in paths().filter(|path| !in_releases.contains(path)) {
            let old = selector.old_content(path).and_then(|bytes| catalog_in(&Tree::read(bytes)));
            selector
                .old_catalogs
                .extend(old.map(|catalog| (path.to_string_lossy().into_owned(), catalog)));
        }
        selector
    }

    fn old_content(&self, path: &Path) -> Option<Vec<u8>> {
        match self
            .changes
            .iter()
            .find(|changes| changes.paths.iter().any(|changed| changed == path))
        {
            Some(changes) => changes.old_content(path),
            None => Store::Disk.read_if_present(path),
        }
    }

    fn select_releases(&mut self, listing: &Listing) {
        let workspace = self.workspace;
        let released = listing.files.iter().filter_map(|listed| {
            let release = release_of(workspace, listed)?;
            let folder = release_folder(&workspace.file(listed.file).path, release.relative);
            Some((release.project, ((release.version, folder), listed.file)))
        });
        for (project, files) in group_by_key(released) {
            let release = |((version, folder), files)| ListedRelease { folder, version, files };
            self.select_in(project, &Vec::from_iter(group_by_key(files).into_iter().map(release)));
        }
    }

    /// Works out the graph from the changed releases alone. The others are known by their folders.
    fn select_in(&mut self, project: &str, releases: &[ListedRelease<'_>]) {
        let changed = &self.changed;
        let is_changed = |release: &ListedRelease<'_>| changed.contains(release.folder);
        let folder = releases[0].folder.parent().unwrap_or(Path::new(""));
        let mode = update_graph(folder, |path| Store::Disk.read_if_present(path));
        let old_mode = update_graph(folder, |path| self.old_content(path));
        // Another mode gives a meaning to what each of them says.
        let entry =
            |release| (is_changed(release) || mode != old_mode).then(|| self.entry_of(release))?;
        let entries: Vec<_> = releases.iter().map(entry).collect();
        let in_folders = releases.iter().zip(&entries).map(|(release, entry)| ReleaseInFolder {
            folder: release.folder,
            version: &release.version,
            entry: entry.as_ref(),
        });
        let operator = Operator::read(project, &Store::Disk, in_folders);
        let graph = operator.graph(&named(&self.catalogs), mode);
        let old_graph = operator.graph(&named(&self.old_catalogs), old_mode);
        let mut is_needed = vec![false; releases.len()];
        for (position, release) in releases.iter().enumerate() {
            let novelty = if is_changed(release) {
                self.selection.checked.extend(&release.files);
                Novelty::Changed
            } else if !graph.sources(position).eq(old_graph.sources(position)) {
                Novelty::Relinked(
                    old_graph
                        .sources(position)
                        .map(|old| releases[old].folder.to_owned())
                        .collect(),
                )
            } else {
                continue;
            };
            self.selection.releases.insert(release.folder.to_owned(), novelty);
            graph
                .sources(position)
                .chain(old_graph.sources(position))
                .for_each(|old| is_needed[old] = true);
            // Any later release may be the way up for this one, or for the one before it.
            let earliest =
                operator.earlier_in_channels(position).into_iter().min().unwrap_or(position);
            // A name that no folder's version explains may be that of any release.
            is_needed[if graph.names_a_stranger[position] { 0 } else { earliest }..].fill(true);
        }
        let needed = releases.iter().zip(is_needed).filter(|(_, is_needed)| *is_needed);
        self.consulted.extend(needed.flat_map(|(release, _)| &release.files));
    }

    fn entry_of(&self, release: &ListedRelease<'_>) -> Option<ChannelEntry> {
        let mut files =
            release.files.iter().filter(|file| is_data(&self.workspace.file(**file).path));
        files.find_map(|file| {
            let tree = self.workspace.tree(*file).ok()?;
            tree.documents().find_map(ClusterServiceVersion::of).map(ChannelEntry::of_csv)
        })
    }
}

fn named(catalogs: &[(String, CatalogFile)]) -> Vec<NamedCatalog<'_>> {
    catalogs.iter().map(|(name, catalog)| (&**name, catalog)).collect()
}

/// The release that a file is in. A version above the listed folder, as in `catalogs/v4.19/pumps`, is none.
fn release_of<'w>(workspace: &'w Workspace, listed: &Listed) -> Option<ReleaseFolder<'w>> {
    let release = ReleaseFolder::of(workspace.name(listed.file))?;
    (Path::new(release.relative).iter().count() < listed.depth).then_some(release)
}
