//! Objects that prove a change.

use crdvet_schema::{Crd, Release};
use serde_json::Value;

use crate::change::{Change, Class, Topic};
use crate::log::Pair;
use crate::refusal::new_objection;

/// A whole object that the old CRD accepts, and the new one refuses or stores differently.
#[derive(Clone, Debug)]
pub struct Witness {
    /// If it has a `status`, it is replayed as a create and then a status update.
    pub object: Value,
    /// For a rule on transitions: the stored object that `object` updates.
    pub before: Option<Value>,
    /// What the new CRD does with it: the server's error, or what is lost.
    pub outcome: String,
}

/// Puts the changes between two CRDs to the model of the server.
pub fn prove<'a>(
    changes: &mut Vec<Change<'a>>,
    old: &'a Crd<'a>,
    new: &'a Crd<'a>,
    release: Release,
) {
    let may_matter = |change: &Change<'_>| change.class > Class::Docs || change.version.is_none();
    if changes.iter().any(may_matter) && changes.iter().all(|c| c.topic != Topic::UpdateRefused) {
        changes.extend(new_objection(Pair { old, new }, release));
    }
}
