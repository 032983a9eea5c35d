//! Tells a project's releases, which it keeps as they were published, from its current API.

use crdvet_rules::FileId;
use foldhash::{HashMap, HashSet};
use semver::Version;

use super::Audited;
use crate::skipped::{SkipReason, Skipped};
use crate::workspace::{ReleasePath, Scan, Scanned, Workspace};

/// The release that a walk found a file in. One that the user's PATH leads into is the thing to check.
pub(super) fn release_of<'w, T>(
    workspace: &'w Workspace,
    file: &Scanned<T>,
) -> Option<ReleasePath<'w>> {
    let name = workspace.name(file.id);
    let is_walked = |release: &ReleasePath<'_>| {
        name[release.family.len()..].matches(['/', '\\']).count() < file.depth
    };
    ReleasePath::of(name).filter(|release| !file.is_named && is_walked(release))
}

/// A repository's past releases cannot be mended. A catalog has nothing but releases, and keeps them all.
pub(super) fn set_old_ones_aside(workspace: &Workspace, scan: &mut Scan<Audited>) {
    let crds = |file: &'_ Scanned<Audited>| {
        file.value.summary.crds.iter().map(|crd| crd.name.clone()).collect::<Vec<_>>()
    };
    let with_crds = scan.files.iter().filter(|file| file.content.crds > 0);
    let current: HashSet<_> =
        with_crds.filter(|file| release_of(workspace, file).is_none()).flat_map(crds).collect();
    if current.is_empty() {
        return;
    }
    let mut families = HashMap::<_, (bool, Vec<(Version, FileId)>)>::default();
    for file in &scan.files {
        let Some(release) = release_of(workspace, file) else { continue };
        let (is_superseded, files) = families.entry(release.family).or_default();
        *is_superseded |= crds(file).iter().any(|name| current.contains(name));
        files.push((release.version, file.id));
    }
    let mut old = HashSet::default();
    for (_, files) in families.into_values().filter(|(is_superseded, _)| *is_superseded) {
        let newest = files.iter().map(|(version, _)| version).max();
        old.extend(files.iter().filter(|(version, _)| Some(version) < newest).map(|(_, id)| *id));
    }
    let skipped = |file: Scanned<_>| Skipped {
        file: file.id,
        reason: SkipReason::OldRelease,
        is_named: false,
    };
    scan.skipped.extend(scan.files.extract_if(.., |file| old.contains(&file.id)).map(skipped));
}
