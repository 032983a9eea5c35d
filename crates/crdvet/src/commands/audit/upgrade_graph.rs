//! Which of a project's releases OLM upgrades to which.
//!
//! Upstream: `pkg/controller/registry/resolver` in operator-lifecycle-manager. A release succeeds the one that it
//! `replaces`, each that it `skips`, and each in its `olm.skipRange`.

use std::iter::successors;

use foldhash::HashMap;

use super::history::ProjectRelease;

/// Releases are known by their positions, which are in the order of their versions.
pub(super) struct UpgradeGraph {
    /// For each release, the one that it is made from.
    pub predecessors: Vec<Option<usize>>,
    /// For each release, the others that upgrade straight to it, newest first.
    pub skipped: Vec<Vec<usize>>,
    /// All releases, each after its predecessor.
    pub order: Vec<usize>,
}

impl UpgradeGraph {
    pub fn of(releases: &[ProjectRelease<'_>]) -> Self {
        let named =
            releases.iter().enumerate().filter_map(|(at, release)| Some((&*release.csv?.name, at)));
        let by_name: HashMap<_, _> = named.collect();
        let mut graph = Self {
            predecessors: vec![None; releases.len()],
            skipped: Vec::new(),
            order: Vec::new(),
        };
        let mut unsaid = Vec::new();
        for (position, release) in releases.iter().enumerate() {
            let replaces = release.csv.and_then(|csv| csv.replaces.as_deref());
            let replaced = replaces.and_then(|name| by_name.get(name).copied());
            let skips = release.csv.iter().flat_map(|csv| &csv.skips);
            let mut skipped: Vec<_> =
                skips.filter_map(|name| by_name.get(&**name).copied()).collect();
            skipped.extend((0..position).filter(|&older| is_in_range(release, &releases[older])));
            skipped.sort_by(|a, b| b.cmp(a));
            skipped.dedup();
            let is_linked = replaced.iter().chain(&skipped).any(|&old| graph.link(old, position));
            // A range that holds no release starts a line of its own. A name may be of one that is not kept.
            let starts_a_line =
                replaces.is_none() && release.csv.is_some_and(|csv| csv.skip_range.is_some());
            unsaid.extend((!is_linked && !starts_a_line).then_some(position));
            skipped.retain(|&old| old != position && Some(old) != graph.predecessors[position]);
            graph.skipped.push(skipped);
        }
        for position in unsaid {
            (0..position).rev().any(|older| graph.link(older, position));
        }
        let mut order = Vec::from_iter(0..releases.len());
        order.sort_by_cached_key(|&position| graph.lineage(position).count());
        Self { order, ..graph }
    }

    /// Refuses to close a cycle.
    fn link(&mut self, old: usize, new: usize) -> bool {
        let is_open = self.lineage(old).all(|ancestor| ancestor != new);
        self.predecessors[new] = is_open.then_some(old);
        is_open
    }

    /// A release, then its predecessor, and so on.
    pub fn lineage(&self, position: usize) -> impl Iterator<Item = usize> {
        successors(Some(position), |&release| self.predecessors[release])
    }
}

fn is_in_range(new: &ProjectRelease<'_>, old: &ProjectRelease<'_>) -> bool {
    let range = new.csv.and_then(|csv| csv.skip_range.as_ref());
    range.is_some_and(|range| {
        range.contains(old.csv.and_then(|csv| csv.version.as_ref()).unwrap_or(&old.version))
    })
}
