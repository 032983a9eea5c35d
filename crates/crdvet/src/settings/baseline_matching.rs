//! Pairs findings with the baseline's entries, each of which can hide `count` findings.
//!
//! Several entries may cover one finding, so taking the first could use up the only entry of another
//! finding. This finds a maximum matching instead (Kuhn's algorithm).

use foldhash::{HashMap, HashSet};

use crate::baseline_entry::BaselineEntry;

pub(super) struct Matching {
    /// For each finding.
    pub is_known: Vec<bool>,
    /// The entries of which nothing is left to find, each with the count that is left over.
    pub fixed: Vec<BaselineEntry>,
}

impl Matching {
    pub fn of(entries: &[BaselineEntry], findings: &[BaselineEntry]) -> Self {
        let mut room: Vec<_> = entries.iter().map(|entry| entry.count).collect();
        let mut is_known = match_unchanged(entries, findings, &mut room);
        let index = EntryIndex::new(entries);
        let mut search = Search { room, ..Search::default() };
        let mut worsened = HashSet::default();
        for (position, finding) in findings.iter().enumerate() {
            if is_known[position] {
                continue;
            }
            let related = index.related_to(finding);
            let covering = related.iter().copied().filter(|&entry| entries[entry].covers(finding));
            search.covering.insert(position, covering.collect());
            is_known[position] = search.place(position);
            match is_known[position] {
                true => search.visited.clear(),
                // The entries that were visited stay dead ends until something moves.
                false => worsened.extend(related),
            }
        }
        let left = entries.iter().zip(search.room).enumerate();
        let fixed = left.filter(|(position, (_, room))| *room > 0 && !worsened.contains(position));
        Self { is_known, fixed: fixed.map(|(_, (entry, room))| entry.with_count(room)).collect() }
    }
}

/// A finding that is just as it was recorded takes its own entry, so that the one which has changed is
/// the one reported.
fn match_unchanged(
    entries: &[BaselineEntry],
    findings: &[BaselineEntry],
    room: &mut [usize],
) -> Vec<bool> {
    let positions: HashMap<_, _> = entries
        .iter()
        .enumerate()
        .map(|(position, entry)| (entry.with_count(0), position))
        .collect();
    let take_entry = |finding| {
        let position = positions.get(finding).filter(|&&position| room[position] > 0);
        position.inspect(|&&position| room[position] -= 1).is_some()
    };
    findings.iter().map(take_entry).collect()
}

/// By fingerprint and digest, since one fingerprint can have very many entries, such as one for each
/// namespace.
struct EntryIndex<'e>(HashMap<(&'e str, Option<&'e str>), Vec<usize>>);

impl<'e> EntryIndex<'e> {
    fn new(entries: &'e [BaselineEntry]) -> Self {
        let mut positions = HashMap::<_, Vec<usize>>::default();
        for (position, entry) in entries.iter().enumerate() {
            let digests = entry.digests().iter().map(|digest| Some(&**digest));
            for digest in digests.chain(entry.digests().is_empty().then_some(None)) {
                positions.entry((&*entry.fingerprint, digest)).or_default().push(position);
            }
        }
        Self(positions)
    }

    /// The entries that may be about the same fault.
    fn related_to(&self, finding: &'e BaselineEntry) -> Vec<usize> {
        let digests = finding.digests().iter().map(|digest| Some(&**digest)).chain([None]);
        let lists = digests.filter_map(|digest| self.0.get(&(&*finding.fingerprint, digest)));
        let mut positions: Vec<_> = lists.flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

/// Findings and entries go by their positions.
#[derive(Default)]
struct Search {
    /// How many more findings each entry can hide.
    room: Vec<usize>,
    /// The entries that cover each finding.
    covering: HashMap<usize, Vec<usize>>,
    /// The findings that each entry hides so far.
    hidden: HashMap<usize, Vec<usize>>,
    visited: HashSet<usize>,
}

impl Search {
    /// Gives a finding an entry, if need be by moving another finding to a different one.
    fn place(&mut self, finding: usize) -> bool {
        let covering = self.covering[&finding].clone();
        if let Some(&entry) = covering.iter().find(|&&entry| self.room[entry] > 0) {
            self.room[entry] -= 1;
            self.hidden.entry(entry).or_default().push(finding);
            return true;
        }
        for entry in covering {
            if !self.visited.insert(entry) {
                continue;
            }
            let rivals = self.hidden.get(&entry).cloned().unwrap_or_default();
            if let Some(moved) = rivals.into_iter().position(|rival| self.place(rival)) {
                self.hidden.entry(entry).or_default()[moved] = finding;
                return true;
            }
        }
        false
    }
}
