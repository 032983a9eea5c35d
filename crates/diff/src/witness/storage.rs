//! Witnesses of a field that a served version takes, and the storage version drops.

use crdvet_apiserver::Resource;
use crdvet_apiserver::construct::{Constructor, submit, value_at};
use serde_json::json;

use super::Witness;
use super::trial::{UNKNOWN_FIELD, path_to};
use crate::change::{Probe, SearchTarget};

pub(super) fn lost_in_storage(
    served: &Constructor<'_>,
    storage: &Resource,
    target: SearchTarget<'_>,
) -> Option<Witness> {
    let parent = path_to(target.old)?;
    let path = parent.clone().field(if let Probe::Set(name) = target.probe {
        name
    } else {
        UNKNOWN_FIELD
    });
    let object = match served.spec_at(path.steps()) {
        Some(_) => served.reaching(&path)?,
        None => served.with(&served.reaching(&parent)?, &path, Some(&json!("a")))?,
    };
    let accepted = submit(served.resource(), &object, None).ok()?;
    value_at(&accepted, path.steps())?;
    value_at(&storage.read(accepted), path.steps()).is_none().then(|| Witness {
        object,
        before: None,
        outcome: format!("the request passes with no warning, and {path} is not stored"),
    })
}
