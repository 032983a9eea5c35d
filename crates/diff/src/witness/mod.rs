//! Objects that prove a change. Each is replayed on the model of the server, with both CRDs.

mod candidates;
mod replays;
mod storage;
mod trial;

use std::cell::OnceCell;

use crdvet_apiserver::Resource;
use crdvet_apiserver::construct::Constructor;
use crdvet_schema::{Crd, Release, Releases, Version};
use replays::Replayer;
use serde_json::Value;
use trial::Trial;

use crate::change::{Change, ChangeClass, Topic, Updates};
use crate::pair::Pair;
use crate::refusal::new_objection;
use crate::schema::ratcheted;

/// A whole object that the old CRD accepts, and the new one refuses or stores differently.
#[derive(Clone, Debug)]
pub struct Witness<Object = Value> {
    /// If it has a `status`, it is replayed as a create and then a status update.
    pub object: Object,
    /// For a rule on transitions: the stored object that `object` updates.
    pub before: Option<Object>,
    /// What the new CRD does with it: the server's error, or what is lost.
    pub outcome: String,
}

/// Searches in one version of a CRD. Real releases stay far below it, and it keeps the time linear.
const MOST_SEARCHES: usize = 2000;
/// Each witness holds all the required fields, so together they can be far larger than the CRD. Past this many
/// values in one version, a change that is breaking anyway gets none.
const MOST_SHOWN_VALUES: usize = 100_000;

/// Puts the changes between two CRDs to the model of the server. A change that gets a witness is
/// breaking, and so is a new CRD that the server refuses.
pub fn prove<'a>(
    changes: &mut Vec<Change<'a>>,
    old: &'a Crd<'a>,
    new: &'a Crd<'a>,
    releases: Releases,
) {
    find_witnesses(changes, old, new, releases);
    let may_matter =
        |change: &Change<'_>| change.class > ChangeClass::Docs || change.version.is_none();
    if changes.iter().any(may_matter)
        && changes.iter().all(|change| change.topic != Topic::UpdateRefused)
    {
        changes.extend(new_objection(Pair { old, new }, releases));
    }
}

/// As [`prove`], for a new CRD that the server is known to take.
pub fn find_witnesses<'a>(
    changes: &mut [Change<'a>],
    old: &'a Crd<'a>,
    new: &'a Crd<'a>,
    releases: Releases,
) {
    let crds = Pair { old, new };
    for changes in changes.chunk_by_mut(|a, b| a.version == b.version) {
        let served = |crd: &'a Crd<'a>| {
            crd.version(changes[0].version?).filter(|version| version.is_served())
        };
        if changes.iter().any(|change| change.target.is_some())
            && let Some(versions) = crds.map(served).both()
        {
            // From 1.36, a bound that does not fit its format refuses every value. The old CRD may
            // then accept objects only on the older releases.
            let lacked_base = prove_in_version(changes, versions, releases.newest());
            if lacked_base && releases.is_range() {
                prove_in_version(changes, versions, releases.oldest());
            }
        }
    }
}

/// Returns whether some search found no accepted object to start from.
fn prove_in_version(
    changes: &mut [Change<'_>],
    versions: Pair<Version<'_>>,
    release: Release,
) -> bool {
    let resources = versions.map(|version| Resource::from_crd(version, release));
    let constructors =
        Pair { old: Constructor::new(&resources.old), new: Constructor::new(&resources.new) };
    let sides = Pair { old: &constructors.old, new: &constructors.new };
    let replayers = sides.map(|side| Replayer::new(side.resource()));
    let replayers = Pair { old: &replayers.old, new: &replayers.new };
    let storage = OnceCell::new();
    let (mut lacked_base, mut shown_values) = (false, 0);
    let searched = changes.iter_mut().filter(|change| change.target.is_some()).take(MOST_SEARCHES);
    for change in searched.filter(|change| change.witness.is_none()) {
        let Some(target) = change.target else { continue };
        if change.topic == Topic::LostInStorage {
            let compile =
                || Some(Resource::from_crd(versions.new.crd().storage_version()?, release));
            change.witness = storage
                .get_or_init(compile)
                .as_ref()
                .and_then(|storage| storage::lost_in_storage(sides.old, storage, target));
            continue;
        }
        if shown_values > MOST_SHOWN_VALUES && change.class == ChangeClass::Breaking {
            continue;
        }
        let Some(trial) = Trial::new(sides, replayers, target) else { continue };
        let base = trial.base();
        lacked_base |= base.is_none();
        let Some(proof) = base.and_then(|base| trial.search(&base)) else { continue };
        shown_values += count_values(&proof.witness.object);
        if proof.is_never_forgiven && proof.witness.before.is_none() {
            change.updates = Some(Updates::All);
        } else if proof.loss.is_none()
            && matches!(change.topic, Topic::FieldRemoved | Topic::PruningChanged)
        {
            change.updates = Some(ratcheted(target.new));
        }
        (change.class, change.loss, change.witness) =
            (ChangeClass::Breaking, proof.loss, Some(proof.witness));
    }
    lacked_base
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(members) => members.values().map(count_values).sum(),
        _ => 0,
    }
}
