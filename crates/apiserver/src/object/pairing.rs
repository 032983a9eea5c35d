//! Pairs the parts of an object with those of its old version.
//!
//! Upstream: k8s.io/apiserver's `cel/common/equality.go` (`CorrelatedObject`).

use crdvet_schema::ListType;
use foldhash::HashMap;
use serde_json::Value;
use smallvec::SmallVec;

use crate::compiled::{Compiled, Spec, SpecId};

type KeyValues<'v> = SmallVec<[&'v Value; 2]>;

/// The old items of a list, by key. Only a list of type `map` has any.
pub(super) struct OldItems<'v>(Option<(&'v Spec, HashMap<KeyValues<'v>, &'v Value>)>);

impl<'v> OldItems<'v> {
    pub fn new(list: &'v Spec, old: Option<&'v Value>) -> Self {
        let is_keyed = list.list_type == Some(ListType::Map) && !list.list_map_keys.is_empty();
        Self(old.and_then(Value::as_array).filter(|_| is_keyed).map(|items| {
            // Backwards, so that the first of two items with one key wins.
            (list, items.iter().rev().filter_map(|item| Some((key(list, item)?, item))).collect())
        }))
    }

    pub fn partner(&self, item: &'v Value) -> Option<&'v Value> {
        let (list, by_key) = self.0.as_ref()?;
        by_key.get(&key(list, item)?).copied()
    }
}

fn key<'v>(list: &Spec, item: &'v Value) -> Option<KeyValues<'v>> {
    let is_scalar = |value: &&Value| !value.is_null() && !value.is_array() && !value.is_object();
    list.list_map_keys.iter().map(|name| item.get(&**name).filter(is_scalar)).collect()
}

/// Whether ratcheting counts a value as unchanged. A map list may be reordered, and an object with a
/// member that has no schema always counts as changed.
pub(super) fn is_unchanged(schema: &Compiled, id: SpecId, new: &Value, old: &Value) -> bool {
    let spec = &schema[id];
    match (new, old) {
        (Value::Object(members), Value::Object(old_members)) => {
            members.len() == old_members.len()
                && members.iter().all(|(name, member)| {
                    let pair = spec.member(name).zip(old_members.get(name));
                    pair.is_some_and(|(id, old)| is_unchanged(schema, id, member, old))
                })
        }
        (Value::Array(items), Value::Array(old_items)) if spec.list_type == Some(ListType::Map) => {
            let partners = OldItems::new(spec, Some(old));
            items.len() == old_items.len()
                && items.iter().all(|item| {
                    let pair = spec.items.zip(partners.partner(item));
                    pair.is_some_and(|(id, old)| is_unchanged(schema, id, item, old))
                })
        }
        _ => new == old,
    }
}
