//! Documents that were joined with no `---` between them, as `kubectl get -o yaml >>FILE` leaves them.
//!
//! In block style, YAML makes one map of them, in which the last value of each key wins. Otherwise
//! kubectl reads only the first.

use foldhash::HashMap;

use crate::{Node, NodeId, Tree};

/// The keys that a list, an object or an OpenAPI document has at its top. A map in which all those of
/// one row repeat was two documents.
const TOP_KEYS: &[&[&str]] = &[
    &["items"],
    &["apiVersion", "kind"],
    &["kind", "metadata"],
    &["openapi", "info"],
    &["swagger", "info"],
];

impl Tree {
    /// Where content follows a finished document with no `---` before it: after `...`, after a flow map,
    /// or further left than the document's first line.
    pub fn unread_rests(&self) -> &[usize] {
        &self.store.unread
    }

    /// Those of [`Tree::duplicate_keys`] that come of joined documents, where the join loses a value.
    pub fn keys_of_joined_documents(&self) -> Vec<(Node<'_>, Node<'_>)> {
        let mut by_map = HashMap::<NodeId, Vec<_>>::default();
        for (earlier, later) in self.duplicate_keys() {
            if let Some(top) = later.parent().filter(|map| map.parent().is_none()) {
                by_map.entry(top.id()).or_default().push((earlier, later));
            }
        }
        let mut keys: Vec<_> =
            by_map.into_values().filter(|keys| is_join(keys)).flatten().collect();
        keys.sort_by_key(|(_, later)| later.id());
        keys
    }
}

fn is_join(repeated: &[(Node<'_>, Node<'_>)]) -> bool {
    let repeats = |name: &&str| repeated.iter().any(|(_, later)| later.name() == Some(name));
    let loses_value = |(earlier, later): &(Node<'_>, Node<'_>)| {
        earlier.value().zip(later.value()).is_some_and(|(lost, kept)| !lost.same_value(kept))
    };
    let is_two_documents = TOP_KEYS.iter().any(|row| row.iter().all(repeats));
    is_two_documents && repeated.iter().any(loses_value)
}
