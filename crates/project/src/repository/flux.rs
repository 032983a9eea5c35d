//! Which files a Flux Kustomization applies.

use std::path::{Path, PathBuf};

use crdvet_deploy::kustomize::Kustomization;
use crdvet_rules::FileId;
use foldhash::HashSet;

use super::Repository;
use crate::builds::file_of;
use crate::disk::without_detours;

/// What the `spec.path` of a Flux Kustomization leads to.
#[derive(Default)]
pub struct FluxBuild {
    pub resources: HashSet<FileId>,
    /// The kustomizations among or below it, and their patches.
    pub edits: Vec<FileId>,
}

impl Repository {
    /// `declared_in` holds the Kustomization. Of the files, only the `candidates` are looked at.
    pub fn flux_build(
        &self,
        declared_in: FileId,
        spec: Kustomization<'_>,
        candidates: &[FileId],
    ) -> FluxBuild {
        let path = spec.0.get("path").and_then(|path| path.as_str()).unwrap_or_default();
        let path = without_detours(Path::new(path.trim_start_matches('/')));
        let mut build = FluxBuild::default();
        // Every repository has a top, so that path does not show that the source is this one.
        if path.file_name().is_none() {
            return build;
        }
        let (store, place) = self.sources.file(declared_in).location();
        let places: Vec<_> = candidates
            .iter()
            .map(|id| (*id, self.sources.file(*id).location()))
            .filter(|(_, (other, _))| *other == store)
            .map(|(id, (_, path))| (id, path))
            .collect();
        // The path starts at the top of the source, which is one of the folders around the Kustomization.
        let mut folders = place.ancestors().skip(1).map(|top| top.join(&path));
        let exists = |folder: &PathBuf| self.sources.file(declared_in).store.exists(folder);
        let Some(folder) = folders.find(exists) else { return build };

        // Flux takes every manifest below the folder, but leaves one that has a kustomization to that.
        let kustomizations = &self.kustomizations;
        let folder_of = |index: usize| {
            let (_, path) = self.sources.file(kustomizations.all[index].file).location();
            path.parent().map(Path::to_owned).unwrap_or_default()
        };
        let below: Vec<_> = (0..kustomizations.all.len())
            .map(|index| (index, folder_of(index)))
            .filter(|(_, place)| place.starts_with(&folder))
            .collect();
        let is_outermost = |place: &PathBuf| {
            !below.iter().any(|(_, other)| other != place && place.starts_with(other))
        };
        let roots = below.iter().filter(|(_, place)| is_outermost(place)).map(|(index, _)| *index);
        let mut listed = HashSet::default();
        for root in roots {
            let built = kustomizations.build(&self.sources, root);
            let resources = built.objects.iter().map(|object| file_of(object.origin().file()));
            listed.extend(resources.map(|resource| self.sources.file(resource).location().1));
            build.edits.extend(&built.edits);
        }
        let is_loose = |path: &Path| {
            path.starts_with(&folder) && !below.iter().any(|(_, place)| path.starts_with(place))
        };
        let applied = places.iter().filter(|(_, path)| listed.contains(path) || is_loose(path));
        build.resources.extend(applied.map(|(id, _)| *id));
        build
    }
}
