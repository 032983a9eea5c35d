//! Merges findings, so that one cause is reported once. Each step merges more than the one before.
//!
//! | Step | Merges | In |
//! |---|---|---|
//! | [`drop_duplicates`] | one finding that was found twice | every format, and the baseline |
//! | [`mark_copies`] | one fault in several copies of a CRD | all but JSON, JUnit and HTML |
//! | [`by_source_line`] | the faults that one line of Go causes | GitHub, GitLab, text and Markdown |
//! | [`across_versions`] | one fault in several API versions or releases | text and Markdown |
//! | [`by_cause`] | many faults with one cause | text and Markdown |

mod causes;
mod copies;
mod repeats;

use std::collections::hash_map::Entry;
use std::hash::Hash;

use crdvet_rules::FileId;
use foldhash::{HashMap, HashSet};

use crate::checked::Found;

pub(crate) use causes::{FindingGroup, by_cause, headline_without_field};
pub(crate) use copies::mark_copies;
pub(crate) use repeats::{RepeatedFinding, across_versions, by_source_line, schema_location};

/// A base that several overlays include is checked with each of them, and so is found at fault each time.
/// `sources` are the files that findings in rendered text have moved to.
pub(crate) fn drop_duplicates(findings: Vec<Found>, sources: &HashSet<FileId>) -> Vec<Found> {
    let identity = |Found { file, facts, .. }: &Found| {
        let is_source = sources.contains(file);
        // One line of a template can yield several faults with one fingerprint.
        let headline = is_source.then(|| facts.headline.clone());
        (is_source || facts.rule.is_about_installations()).then(|| {
            (*file, facts.place.line, facts.fingerprint(""), facts.digests.clone(), headline)
        })
    };
    merge_by_key(findings, identity, |_, _| {})
}

/// Merges each item into the first one with its key, and keeps the order. An item with no key stays alone.
fn merge_by_key<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(&T) -> Option<K>,
    mut merge: impl FnMut(&mut T, T),
) -> Vec<T> {
    let (mut merged, mut positions) = (Vec::new(), HashMap::<K, usize>::default());
    for item in items {
        match key(&item).map(|key| positions.entry(key)) {
            Some(Entry::Occupied(first)) => merge(&mut merged[*first.get()], item),
            Some(Entry::Vacant(position)) => {
                position.insert(merged.len());
                merged.push(item);
            }
            None => merged.push(item),
        }
    }
    merged
}

/// Numbers the items that share a key, from 1.
fn next_ordinal<K: Eq + Hash>(counts: &mut HashMap<K, usize>, key: K) -> usize {
    *counts.entry(key).and_modify(|count| *count += 1).or_insert(1)
}
