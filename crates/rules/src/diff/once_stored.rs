//! Words the removal of a version that an earlier release stored objects in.

use crate::Finding;

/// `revision` is the last in which the version was the storage version. The level stays, since a cluster whose
/// objects have been migrated takes the upgrade.
pub fn add_storage_history(removal: &mut Finding, revision: &str) {
    let version = removal.api_version.as_deref().unwrap_or_default();
    removal.headline =
        format!("version `{version}` is removed, and was the storage version in {revision}");
    removal.because = Some(
        "a cluster that has run that CRD still lists the version in `status.storedVersions`, unless it has been \
         migrated, and refuses the upgrade itself"
            .into(),
    );
    removal.help = "keep the version, with `served: false`, until a storage migration has taken it out of `status.storedVersions`".into();
}
