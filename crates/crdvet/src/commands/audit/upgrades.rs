//! Gathers what says which of a project's releases upgrade to which: bundles, catalogs, templates and `ci.yaml`.

use std::path::Path;

use crdvet_deploy::olm::{
    BundleAnnotations, CatalogFile, Channel, ChannelEntry, GraphRelease, GraphSources, UpdateGraph,
    UpgradeGraph,
};
use crdvet_project::Store;
use semver::Version;

/// A catalog or a template, with the name of its file.
pub(super) type NamedCatalog<'a> = (&'a str, &'a CatalogFile);

pub(super) struct ReleaseInFolder<'a> {
    pub folder: &'a Path,
    pub version: &'a Version,
    /// `None` if it has no ClusterServiceVersion, or that has not been read.
    pub entry: Option<&'a ChannelEntry>,
}

/// A project's releases, oldest first, with what lies beside their manifests.
pub(super) struct Operator<'a> {
    /// What the names of its files start with.
    project: &'a str,
    store: &'a Store,
    releases: Vec<(ReleaseInFolder<'a>, BundleAnnotations)>,
}

impl<'a> Operator<'a> {
    pub fn read(
        project: &'a str,
        store: &'a Store,
        releases: impl Iterator<Item = ReleaseInFolder<'a>>,
    ) -> Self {
        let annotated = |release: ReleaseInFolder<'a>| {
            let annotations = store.bundle_annotations(release.folder).unwrap_or_default();
            (release, annotations)
        };
        Self { project, store, releases: releases.map(annotated).collect() }
    }

    /// The folder that holds the releases.
    pub fn folder(&self) -> &'a Path {
        self.releases
            .first()
            .and_then(|(release, _)| release.folder.parent())
            .unwrap_or(Path::new(""))
    }

    pub fn package(&self) -> &str {
        let stated =
            self.releases.iter().rev().find_map(|(_, annotations)| annotations.package.as_deref());
        stated.or_else(|| self.folder().file_name()?.to_str()).unwrap_or_default()
    }

    /// The newest earlier release in each of a release's channels. One with no channel is in all.
    pub fn earlier_in_channels(&self, position: usize) -> Vec<usize> {
        let channels = |position: usize| &self.releases[position].1.channels;
        let before = |channel| (0..position).rfind(|&older| channels(older).contains(channel));
        match &channels(position)[..] {
            [] => Vec::from_iter(position.checked_sub(1)),
            channels => channels.iter().filter_map(before).collect(),
        }
    }

    pub fn graph(&self, catalogs: &[NamedCatalog<'_>], mode: Option<UpdateGraph>) -> UpgradeGraph {
        let (package, mut sources) =
            (self.package(), GraphSources { mode, ..GraphSources::default() });
        for (name, catalog) in catalogs {
            sources
                .channels
                .extend(catalog.channels.iter().filter(|channel| channel.package == package));
            // A semver template does not name its package.
            let streams = catalog.semver_streams.iter().filter(|_| name.starts_with(self.project));
            sources.semver_streams.extend(streams.map(Vec::as_slice));
        }
        let planned = self.planned(&sources.channels);
        sources.channels.extend(&planned);
        let releases = self.releases.iter().map(|(release, annotations)| GraphRelease {
            version: release.version,
            entry: release.entry,
            channels: &annotations.channels,
        });
        UpgradeGraph::of(&Vec::from_iter(releases), &sources)
    }

    /// The entries that are yet to be added for releases that no channel lists.
    fn planned(&self, channels: &[&Channel]) -> Vec<Channel> {
        let entries = channels.iter().flat_map(|channel| &channel.entries);
        let listed: foldhash::HashSet<_> = entries.map(|entry| &entry.name.text).collect();
        let named = self
            .releases
            .iter()
            .filter_map(|(release, _)| Some((release.folder, &release.entry?.name)));
        let unlisted = named.filter(|(_, name)| !listed.is_empty() && !listed.contains(&name.text));
        unlisted.flat_map(|(folder, name)| self.store.planned_channels(folder, name)).collect()
    }
}

/// The `NAME/VERSION` folder of a file that has this path from there.
pub(super) fn release_folder<'p>(file: &'p Path, relative: &str) -> &'p Path {
    file.ancestors().nth(Path::new(relative).iter().count()).unwrap_or(file)
}
