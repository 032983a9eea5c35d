//! Which of a project's releases OLM upgrades to which.
//!
//! Upstream: `pkg/controller/registry/resolver` in operator-lifecycle-manager. A release succeeds the one that it
//! `replaces`, each that it `skips`, and each in its `skipRange`, whatever channel that one came from.

use std::iter::successors;

use crdvet_schema::SkipRange;
use foldhash::HashMap;
use semver::Version;

use super::{Channel, ChannelEntry, UpdateGraph};

pub struct GraphRelease<'a> {
    pub version: &'a Version,
    /// What its ClusterServiceVersion says. `None` if it has none, or that was not read.
    pub entry: Option<&'a ChannelEntry>,
    /// From its annotations.
    pub channels: &'a [String],
}

/// What says more of a project's upgrades than its bundles do.
#[derive(Default)]
pub struct GraphSources<'a> {
    /// Of its file-based catalogs and basic templates.
    pub channels: Vec<&'a Channel>,
    pub semver_streams: Vec<&'a [Version]>,
    pub mode: Option<UpdateGraph>,
}

/// Releases are known by their positions, which are in the order of their versions.
pub struct UpgradeGraph {
    /// For each release, the one that it is made from.
    pub predecessors: Vec<Option<usize>>,
    /// For each release, the others that upgrade straight to it, newest first.
    pub skipped: Vec<Vec<usize>>,
    /// All releases, each after its predecessor.
    pub order: Vec<usize>,
    /// For each release, whether it names one that is not at hand.
    pub names_a_stranger: Vec<bool>,
    pub dead_ends: Vec<DeadEnd>,
}

/// A release that nothing upgrades, although there is a later one.
pub struct DeadEnd {
    pub release: usize,
    pub later: usize,
    pub cause: DeadEndCause,
}

pub enum DeadEndCause {
    /// The later one is the next in this channel, or where channels are not known, the next of all.
    LeftBehind(Option<String>),
    /// It is the head of each of its channels.
    ChannelEnds,
    /// The catalog has the later one, and not this one.
    Unlisted,
}

/// What upgrades to one release.
#[derive(Default)]
struct Edges<'a> {
    replaced: Vec<usize>,
    skipped: Vec<usize>,
    channels: Vec<&'a str>,
    /// They are from a catalog or a template.
    is_listed: bool,
    /// They are known to be all. Otherwise the release before it is taken for its predecessor.
    is_settled: bool,
    names_a_stranger: bool,
}

impl UpgradeGraph {
    pub fn of(releases: &[GraphRelease<'_>], sources: &GraphSources<'_>) -> Self {
        let edges = Resolver::new(releases).edges(sources);
        let mut graph = Self {
            predecessors: vec![None; releases.len()],
            skipped: Vec::new(),
            order: Vec::new(),
            names_a_stranger: edges.iter().map(|edges| edges.names_a_stranger).collect(),
            dead_ends: dead_ends(releases, &edges),
        };
        let mut unsaid = Vec::new();
        for (position, edges) in edges.iter().enumerate() {
            let [replaced, skipped] =
                [&edges.replaced, &edges.skipped].map(|old| newest_first(old.iter()));
            let is_linked = replaced.iter().chain(&skipped).any(|&old| graph.link(old, position));
            unsaid.extend((!is_linked && !edges.is_settled).then_some(position));
            let mut others = newest_first(replaced.iter().chain(&skipped));
            others.retain(|&old| old != position && Some(old) != graph.predecessors[position]);
            graph.skipped.push(others);
        }
        for position in unsaid {
            let may_precede = |older: &usize| edges[position].may_share_a_channel(&edges[*older]);
            (0..position).rev().filter(may_precede).any(|older| graph.link(older, position));
        }
        let mut order = Vec::from_iter(0..releases.len());
        order.sort_by_cached_key(|&position| graph.lineage(position).count());
        Self { order, ..graph }
    }

    /// Every release that upgrades straight to this one, its predecessor first.
    pub fn sources(&self, position: usize) -> impl Iterator<Item = usize> {
        self.predecessors[position].into_iter().chain(self.skipped[position].iter().copied())
    }

    /// Refuses to close a cycle.
    fn link(&mut self, old: usize, new: usize) -> bool {
        let is_open = self.lineage(old).all(|ancestor| ancestor != new);
        self.predecessors[new] = is_open.then_some(old);
        is_open
    }

    /// A release, then its predecessor, and so on.
    fn lineage(&self, position: usize) -> impl Iterator<Item = usize> {
        successors(Some(position), |&release| self.predecessors[release])
    }
}

fn newest_first<'a>(positions: impl Iterator<Item = &'a usize>) -> Vec<usize> {
    let mut sorted: Vec<_> = positions.copied().collect();
    sorted.sort_by(|a, b| b.cmp(a));
    sorted.dedup();
    sorted
}

impl<'a> Edges<'a> {
    fn shared_channel(&self, other: &Edges<'_>) -> Option<&'a str> {
        self.channels.iter().copied().find(|channel| other.channels.contains(channel))
    }

    fn may_share_a_channel(&self, other: &Edges<'_>) -> bool {
        self.channels.is_empty()
            || other.channels.is_empty()
            || self.shared_channel(other).is_some()
    }
}

/// Turns names and ranges into positions.
struct Resolver<'r, 'a> {
    releases: &'r [GraphRelease<'a>],
    by_name: HashMap<&'a str, usize>,
    /// The releases whose names are not known.
    by_version: HashMap<&'a Version, usize>,
}

impl<'r, 'a> Resolver<'r, 'a> {
    fn new(releases: &'r [GraphRelease<'a>]) -> Self {
        let (mut by_name, mut by_version) = (HashMap::default(), HashMap::default());
        for (position, release) in releases.iter().enumerate() {
            match release.entry {
                Some(entry) => by_name.insert(&*entry.name.text, position),
                None => by_version.insert(release.version, position),
            };
        }
        Self { releases, by_name, by_version }
    }

    /// A name ends in its version, as `pumps.v1.2.0` does.
    fn position_of(&self, name: &str) -> Option<usize> {
        let by_ending = |(at, _): (usize, &str)| {
            self.by_version.get(&name[at + 1..].trim_start_matches('v').parse::<Version>().ok()?)
        };
        self.by_name
            .get(name)
            .or_else(|| name.match_indices(['.', '-']).find_map(by_ending))
            .copied()
    }

    /// A catalog outranks what the bundle says of itself.
    fn edges(&self, sources: &GraphSources<'a>) -> Vec<Edges<'a>> {
        let mut all: Vec<_> = self.releases.iter().map(|_| Edges::default()).collect();
        for channel in &sources.channels {
            for entry in &channel.entries {
                let Some(position) = self.position_of(&entry.name.text) else { continue };
                let edges = &mut all[position];
                self.add_entry(entry, position, edges);
                edges.channels.push(&channel.name.text);
                edges.is_listed = true;
            }
        }
        // `linkChannels`: the newest of a stream replaces or skips all before it that have its major version.
        for stream in &sources.semver_streams {
            let is_in_stream = |position: &usize| stream.contains(self.releases[*position].version);
            let listed: Vec<_> = (0..all.len()).filter(is_in_stream).collect();
            let major = |position: usize| self.releases[position].version.major;
            for (count, &new) in listed.iter().enumerate() {
                all[new]
                    .skipped
                    .extend(listed[..count].iter().filter(|&&old| major(old) == major(new)));
                all[new].is_listed = true;
            }
        }
        for (position, edges) in all.iter_mut().enumerate() {
            match edges.is_listed {
                true => edges.is_settled = true,
                false => *edges = self.edges_of_bundle(position, sources.mode),
            }
        }
        all
    }

    fn edges_of_bundle(&self, position: usize, mode: Option<UpdateGraph>) -> Edges<'a> {
        let GraphRelease { entry, channels, .. } = self.releases[position];
        let mut edges =
            Edges { channels: channels.iter().map(String::as_str).collect(), ..Edges::default() };
        entry.into_iter().for_each(|entry| self.add_entry(entry, position, &mut edges));
        if mode == Some(UpdateGraph::Semver) {
            let before =
                |channel| (0..position).rfind(|&old| self.releases[old].channels.contains(channel));
            edges.replaced = channels.iter().filter_map(before).collect();
            edges.is_settled = !channels.is_empty();
        } else if let Some(entry) = entry {
            // A range that holds no release starts a line of its own. A name may be of one that is not kept.
            edges.is_settled = entry.replaces.is_none()
                && (mode == Some(UpdateGraph::Replaces) || entry.skip_range.is_some());
        }
        edges
    }

    /// OLM passes over a range that does not parse.
    fn add_entry(&self, entry: &ChannelEntry, position: usize, edges: &mut Edges<'_>) {
        let replaced = entry.replaces.as_deref().map(|name| self.position_of(name));
        edges.names_a_stranger |= replaced == Some(None);
        edges.replaced.extend(replaced.flatten());
        edges.skipped.extend(entry.skips.iter().filter_map(|name| self.position_of(name)));
        if let Some(Ok(range)) =
            entry.skip_range.as_ref().map(|range| range.text.parse::<SkipRange>())
        {
            edges
                .skipped
                .extend((0..position).filter(|&old| range.contains(self.releases[old].version)));
        }
    }
}

fn dead_ends(releases: &[GraphRelease<'_>], edges: &[Edges<'_>]) -> Vec<DeadEnd> {
    let mut is_upgraded = vec![false; edges.len()];
    for &old in edges.iter().flat_map(|edges| edges.replaced.iter().chain(&edges.skipped)) {
        is_upgraded[old] = true;
    }
    // A later release that says nothing may be in a catalog that goes by version.
    let declares = |later: &Edges<'_>| {
        later.is_settled
            || !later.replaced.is_empty()
            || !later.skipped.is_empty()
            || later.names_a_stranger
    };
    let dead_end = |release: usize| {
        let (old, mut later) = (&edges[release], release + 1..edges.len());
        let newest_listed = later.clone().rfind(|&later| edges[later].is_listed);
        if let Some(later) = newest_listed.filter(|_| !old.is_listed) {
            return Some(DeadEnd { release, later, cause: DeadEndCause::Unlisted });
        }
        let next =
            later.clone().find_map(|later| Some((later, old.shared_channel(&edges[later])?)));
        let (later, cause) = match next {
            // `opm validate` refuses such a channel, and that is the finding.
            Some((later, _)) if edges[later].is_listed => return None,
            Some((later, channel)) => (later, DeadEndCause::LeftBehind(Some(channel.to_owned()))),
            None if old.channels.is_empty() && !old.is_listed => {
                (later.next()?, DeadEndCause::LeftBehind(None))
            }
            None => (later.next()?, DeadEndCause::ChannelEnds),
        };
        declares(&edges[later]).then_some(DeadEnd { release, later, cause })
    };
    let is_left = |&release: &usize| !is_upgraded[release] && releases[release].entry.is_some();
    (0..edges.len()).filter(is_left).filter_map(dead_end).collect()
}
