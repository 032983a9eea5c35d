//! A folder that is added for a new release is compared with the release before it.

use std::collections::BTreeMap;
use std::path::Path;

use crdvet_project::disk::slashed;
use crdvet_project::{Input, ReleaseFolder, group_by_key};
use foldhash::HashSet;
use semver::Version;

use super::batches::Batch;
use super::moved;
use super::side::{Side, SideFile};

/// The releases of each project of a side, with their files.
fn releases(side: &Side) -> BTreeMap<&str, BTreeMap<Version, Vec<&SideFile>>> {
    let released = side.files.iter().filter_map(|file| {
        let release = ReleaseFolder::of(&file.relative)?;
        Some((release.project, (release.version, file)))
    });
    group_by_key(released)
        .into_iter()
        .map(|(project, files)| (project, group_by_key(files)))
        .collect()
}

/// The batches of both sides. A release that was added beside the older ones has a batch of its own.
pub(super) fn batches<'s>([old, new]: [&'s Side; 2]) -> Vec<Batch<'s>> {
    let (known, mut batches, mut added) = (releases(old), Vec::new(), HashSet::default());
    for (project, releases) in releases(new) {
        let known = known.get(project);
        // Where a release has gone, the new one may be that one under another name.
        if known.is_some_and(|known| {
            known.keys().next_back().is_some_and(|newest| !releases.contains_key(newest))
        }) {
            continue;
        }
        for ((_, before), (version, files)) in releases.iter().zip(releases.iter().skip(1)) {
            if known.is_none_or(|known| !known.contains_key(version)) {
                added.extend(files.iter().map(|file| file.id));
                batches.push(Batch::of([before.clone(), files.clone()]));
            }
        }
    }
    let others =
        [old, new].map(|side| side.files.iter().filter(|file| !added.contains(&file.id)).collect());
    batches.extend(Batch::of(others).split());
    batches
}

/// For an old side that is absent because it names a new release: the same place in the release before it.
pub(super) fn preceding(old: &Side, new: &Side) -> Option<Input> {
    let revision = old.revision.as_ref()?;
    let root = format!("{}/", slashed(&moved::root_from_top(new, revision)));
    let release = ReleaseFolder::of(&root)?;
    let names: Vec<_> =
        revision.walk(Path::new(release.project)).iter().map(|file| slashed(&file.path)).collect();
    let earlier = names
        .iter()
        .filter_map(|name| ReleaseFolder::of(name))
        .filter(|other| other.project == release.project && other.version < release.version);
    let ReleaseFolder { project, label, .. } = earlier.max_by(|a, b| a.version.cmp(&b.version))?;
    let path = format!("{project}{label}/{}", release.relative);
    Some(Input::Path(format!("{}:{}", revision.name, path.trim_end_matches('/')).into()))
}
