//! Removes the fields that a manager applied before, no longer applies, and shares with nobody.
//!
//! Upstream: structured-merge-diff's `merge/update.go` (`prune`).

use serde_json::Value;

use super::field_set::FieldSet;
use super::types::MergeType;
use crate::object::Ownership;

/// The `managedFields` of a live object.
pub(super) struct Managers {
    /// What the manager that is applying applied last time.
    last_applied: Option<FieldSet>,
    others: Vec<FieldSet>,
}

impl Managers {
    pub fn of(live: &Value, applier: &str) -> Self {
        let mut managers = Self { last_applied: None, others: Vec::new() };
        for entry in entries(live) {
            let set = FieldSet::decode(&entry["fieldsV1"]);
            if is_apply_by(entry, applier) {
                managers.last_applied = Some(set);
            } else {
                managers.others.push(set);
            }
        }
        managers
    }

    pub fn is_empty(&self) -> bool {
        self.last_applied.is_none() && self.others.is_empty()
    }

    /// Upstream: apimachinery's `util/managedfields/internal/stripmeta.go`.
    pub fn after_apply(
        &self,
        root: MergeType<'_>,
        manifest: &Value,
        has_status_subresource: bool,
    ) -> Ownership {
        let mut owned = manifest.as_object().cloned().unwrap_or_default();
        owned.retain(|name, _| {
            !matches!(name.as_str(), "apiVersion" | "kind" | "metadata")
                && (name != "status" || !has_status_subresource)
        });
        let mut metadata = manifest["metadata"].as_object().cloned().unwrap_or_default();
        metadata.retain(|name, _| {
            matches!(
                name.as_str(),
                "labels" | "annotations" | "finalizers" | "ownerReferences" | "generateName"
            )
        });
        owned.extend((!metadata.is_empty()).then(|| ("metadata".to_owned(), metadata.into())));
        let is_same =
            FieldSet::of(root, &owned.into()) == self.last_applied.clone().unwrap_or_default();
        if is_same { Ownership::Kept } else { Ownership::Changed }
    }

    pub fn prune(self, root: MergeType<'_>, merged: Value, manifest: &Value) -> Value {
        let Some(last) = self.last_applied else { return merged };
        let last = last.reconciled(root).with_named_fields(root);
        let fields = |value: &Value| FieldSet::of(root, value).with_named_fields(root);
        let all = fields(&merged);

        // First take out all that was applied last time, then put back what someone owns now.
        let mut kept = fields(&last.removed_from(root, &merged));
        kept.add_all(fields(manifest));
        for other in self.others {
            kept.add_all(other.reconciled(root).with_named_fields(root));
        }
        let owned = all.difference(&kept).removed_from(root, &merged);

        // An unowned field, such as a default, is removed only with a parent that this manager gave up.
        all.difference(&fields(&owned)).intersection(&last).removed_from(root, &merged)
    }
}

pub(super) fn entries(live: &Value) -> impl Iterator<Item = &Value> {
    live["metadata"]["managedFields"].as_array().into_iter().flatten()
}

/// A manager's updates, and its writes to a subresource, count as those of a different manager.
pub(super) fn is_apply_by(entry: &Value, manager: &str) -> bool {
    entry["manager"] == manager
        && entry["operation"] == "Apply"
        && entry["subresource"].as_str().is_none_or(str::is_empty)
}
