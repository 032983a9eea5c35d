//! Leaves out the releases that a project keeps as they were published, beside its current API.

use crdvet_project::{SkipReason, group_by_key};
use foldhash::HashSet;

use super::Audited;
use crate::workspace::{Scan, Scanned};

/// A repository's past releases cannot be mended. A catalog has nothing but releases, and keeps them all.
pub(super) fn set_old_ones_aside(scan: &mut Scan<Audited>) {
    fn crds(file: &Scanned<Audited>) -> impl Iterator<Item = &String> {
        file.value.summary.crds.iter().map(|crd| &crd.name)
    }
    let with_crds = scan.files.iter().filter(|file| file.content.crds > 0);
    let current: HashSet<_> = with_crds
        .filter(|file| scan.repository.release(file.id).is_none())
        .flat_map(crds)
        .collect();
    if current.is_empty() {
        return;
    }
    let released = scan.files.iter().filter_map(|file| {
        scan.repository.release(file.id).map(|release| (release.family, (release.version, file)))
    });
    let mut old = HashSet::default();
    for files in group_by_key(released).into_values() {
        let is_superseded =
            files.iter().flat_map(|(_, file)| crds(file)).any(|name| current.contains(name));
        let newest = files.iter().map(|(version, _)| version).max().filter(|_| is_superseded);
        old.extend(
            files.iter().filter(|(version, _)| Some(version) < newest).map(|(_, file)| file.id),
        );
    }
    scan.set_aside(SkipReason::OldRelease, |file| old.contains(&file.id));
}
