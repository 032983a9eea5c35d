//! Sharing one judgement among the releases that cannot differ on it.
//!
//! From 1.35 on, releases differ in few places. Code that reaches one of them sets
//! `is_release_specific` on its log. An answer without that flag holds for the older releases too,
//! back to 1.35, so most inputs are judged once for a whole range.

use std::sync::OnceLock;

use crdvet_schema::{Release, Releases};

use crate::Resource;

/// Differences between this release and later ones are flagged. Earlier ones are not.
const FLAGGED_FROM: Release = Release::V1_35;

/// The oldest release that is sure to answer as `release` did.
pub(crate) fn oldest_alike(release: Release, is_release_specific: bool) -> Release {
    if is_release_specific { release } else { release.min(FLAGGED_FROM) }
}

/// One version of a kind on every release. A release's copy is made when it is first needed.
pub struct ResourceByRelease {
    compiled: Box<Resource>,
    copies: Box<[OnceLock<Box<Resource>>]>,
}

impl ResourceByRelease {
    pub fn new(compiled: Resource) -> Self {
        let copies = Releases::ALL.iter().map(|_| OnceLock::new()).collect();
        Self { compiled: Box::new(compiled), copies }
    }

    /// For what is the same on every release, such as the schema's types.
    pub fn any(&self) -> &Resource {
        &self.compiled
    }

    pub fn on(&self, release: Release) -> &Resource {
        if release == self.compiled.schema().release {
            return &self.compiled;
        }
        let position = usize::from(release.minor() - Release::OLDEST.minor());
        self.copies[position].get_or_init(|| Box::new(self.compiled.copy_for(release)))
    }
}
