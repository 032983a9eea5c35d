//! With `--render`, what kustomize builds is what is compared.

use crdvet_project::Origin;
use foldhash::HashSet;

use super::side::Side;
use crate::workspace::Workspace;

/// A CRD that leaves a kustomization's resources leaves the cluster. Its file, which stays, must not stand in for it.
pub(super) fn drop_newly_unlisted(workspace: &Workspace, old: &Side, new: &mut Side) {
    let kustomizations = &new.repository.kustomizations;
    let below = |side: &Side, file| workspace.file(file).path_below(&side.root);
    let kept: HashSet<_> =
        kustomizations.all.iter().map(|loaded| below(new, loaded.file)).collect();
    let mut built_before = HashSet::default();
    for file in &old.files {
        let Origin::Built { kustomization, sources } = &workspace.file(file.id).origin else {
            continue;
        };
        // Where the kustomization itself has gone, the files may now be applied as they are.
        if kept.contains(&below(old, *kustomization)) {
            built_before.extend(sources.iter().map(|source| below(old, *source)));
        }
    }
    new.files.retain(|file| {
        let stored = workspace.file(file.id);
        // One that is still listed is that of a build which has failed, and is all that there is to compare.
        let is_left_out = matches!(stored.origin, Origin::Stored)
            && !kustomizations.lists(stored)
            && built_before.contains(&stored.path_below(&new.root));
        !is_left_out || file.definitions.has_other_schemas
    });
}
