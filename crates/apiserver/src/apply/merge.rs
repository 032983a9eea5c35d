//! Merges a manifest into the live object, by list and map type.
//!
//! Upstream: structured-merge-diff's `typed/merge.go`.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::types::{Atom, MergeType};

/// The manifest wins. Its null replaces a scalar or an atomic value, and leaves other values unchanged.
pub(super) fn merge(of: MergeType<'_>, live: &Value, manifest: &Value) -> Value {
    match (of.atom(manifest), live) {
        (Atom::Map { is_atomic: false }, Value::Object(members)) if !members.is_empty() => {
            let mut merged = members.clone();
            for (name, new) in manifest.as_object().into_iter().flatten() {
                let both = of.member(name).zip(members.get(name));
                merged.insert(
                    name.clone(),
                    both.map_or_else(|| new.clone(), |(of, old)| merge(of, old, new)),
                );
            }
            merged.into()
        }
        (Atom::List { is_atomic: false }, Value::Array(items)) if !items.is_empty() => {
            merge_items(of, items, manifest.as_array().map_or(&[], Vec::as_slice)).into()
        }
        _ => manifest.clone(),
    }
}

/// Keeps the order of the manifest's items. Each other live item stays after the shared item that it
/// followed.
fn merge_items(list: MergeType<'_>, live: &[Value], manifest: &[Value]) -> Vec<Value> {
    let keys = |items: &[Value]| items.iter().map(|item| list.key_of(item)).collect::<Vec<_>>();
    let (live_keys, manifest_keys) = (keys(live), keys(manifest));
    let applied: HashSet<_> = manifest_keys.iter().collect();
    let mut live_by_key = HashMap::default();
    for (key, item) in live_keys.iter().zip(live) {
        // Live items that share a key are all replaced by the manifest's.
        live_by_key.entry(key).and_modify(|known| *known = &Value::Null).or_insert(item);
    }
    let mut shared = manifest_keys.iter().filter(|key| live_by_key.contains_key(key)).peekable();
    let mut old = live_keys.iter().zip(live).peekable();
    let mut merged = Vec::new();
    for (key, item) in manifest_keys.iter().zip(manifest) {
        while let Some((old_key, old_item)) =
            old.next_if(|(old_key, _)| shared.peek() != Some(old_key))
        {
            merged.extend((!applied.contains(old_key)).then(|| old_item.clone()));
        }
        shared.next_if_eq(&key);
        old.next_if(|(old_key, _)| *old_key == key);
        merged.push(
            live_by_key.get(key).map_or_else(|| item.clone(), |old| merge(list.item(), old, item)),
        );
    }
    merged.extend(old.filter(|(key, _)| !applied.contains(key)).map(|(_, item)| item.clone()));
    merged
}
