//! What `opm validate` refuses in the graph of one package.
//!
//! Upstream: operator-registry's `ConvertToModel` (`alpha/declcfg`), and `Validate` (`alpha/model/model.go`).

use std::ops::Range;

use crdvet_schema::SkipRange;
use foldhash::{HashMap, HashSet};

use super::{CatalogBundle, CatalogPackage, Channel, ChannelEntry, Written};

/// The blobs of one package in one catalog. `F` names a file.
pub struct PackageBlobs<'a, F> {
    pub package: (F, &'a CatalogPackage),
    pub channels: Vec<(F, &'a Channel)>,
    /// `None` where they are not all at hand, as in a template.
    pub bundles: Option<Vec<(F, &'a CatalogBundle)>>,
}

pub struct Refusal<'a, F> {
    pub file: F,
    pub span: Range<usize>,
    pub package: &'a str,
    pub channel: Option<&'a str>,
    pub fault: CatalogFault<'a>,
}

/// Each string is the name of a release, unless its variant says otherwise.
#[derive(Debug, PartialEq)]
pub enum CatalogFault<'a> {
    /// The name that it gives, which may be empty.
    NoDefaultChannel(&'a str),
    /// The package that a channel names.
    UnknownPackage(&'a str),
    DuplicateChannel,
    EmptyChannel,
    DuplicateEntry(&'a str),
    NoHead,
    SeveralHeads(Vec<&'a str>),
    Cycle(&'a str),
    Stranded(Vec<&'a str>),
    EmptySkip(&'a str),
    InvalidSkipRange {
        entry: &'a str,
        cause: String,
    },
    EntryWithoutBundle(&'a str),
    BundleInNoChannel(&'a str),
    DuplicateBundle(&'a str),
    /// It does not have exactly one `olm.package` property with a version in semver.
    BundleWithoutVersion(&'a str),
    DuplicateVersion {
        bundle: &'a str,
        other: &'a str,
    },
}

impl<'a, F> Refusal<'a, F> {
    /// For a channel whose package the catalog does not define.
    pub fn of_stray(file: F, channel: &'a Channel) -> Self {
        let Channel { package, name, .. } = channel;
        Self {
            file,
            span: name.span.clone(),
            package,
            channel: Some(&name.text),
            fault: CatalogFault::UnknownPackage(package),
        }
    }
}

type Faults<'a> = Vec<(&'a Written, CatalogFault<'a>)>;

impl<'a, F: Copy> PackageBlobs<'a, F> {
    /// opm stops at the first of some of these. Here all are given.
    pub fn refusals(&self) -> Vec<Refusal<'a, F>> {
        let (package_file, package) = self.package;
        let mut refusals = Vec::new();
        let mut add = |file, channel, faults: Faults<'a>| {
            refusals.extend(faults.into_iter().map(|(place, fault)| Refusal {
                file,
                span: place.span.clone(),
                package: &package.name.text,
                channel,
                fault,
            }))
        };
        let default = &package.default_channel;
        if self.channels.iter().all(|(_, channel)| channel.name.text != default.text) {
            add(package_file, None, vec![(default, CatalogFault::NoDefaultChannel(&default.text))]);
        }
        let bundles = self.bundles.iter().flatten();
        let bundled: HashSet<_> = bundles.clone().map(|(_, bundle)| &*bundle.name.text).collect();
        let (mut names, mut listed) = (HashSet::default(), HashSet::default());
        for &(file, channel) in &self.channels {
            let mut faults = channel_faults(channel);
            if !names.insert(&channel.name.text) {
                faults.push((&channel.name, CatalogFault::DuplicateChannel));
            }
            for ChannelEntry { name, .. } in &channel.entries {
                if listed.insert(&*name.text)
                    && self.bundles.is_some()
                    && !bundled.contains(&*name.text)
                {
                    faults.push((name, CatalogFault::EntryWithoutBundle(&name.text)));
                }
            }
            add(file, Some(&*channel.name.text), faults);
        }
        let (mut seen, mut versions) = (HashSet::default(), HashMap::default());
        for &(file, bundle) in bundles {
            let name = &*bundle.name.text;
            let fault = match &bundle.versions[..] {
                _ if !seen.insert(name) => Some(CatalogFault::DuplicateBundle(name)),
                _ if !listed.contains(name) => Some(CatalogFault::BundleInNoChannel(name)),
                [(version, release)] if version.text.parse::<semver::Version>().is_ok() => versions
                    .insert((&version.text, release), name)
                    .map(|other| CatalogFault::DuplicateVersion { bundle: name, other }),
                _ => Some(CatalogFault::BundleWithoutVersion(name)),
            };
            add(file, None, Vec::from_iter(fault.map(|fault| (&bundle.name, fault))));
        }
        refusals
    }
}

fn channel_faults(channel: &Channel) -> Faults<'_> {
    let (mut faults, mut seen) = (Faults::new(), HashSet::default());
    for entry in &channel.entries {
        let name = &*entry.name.text;
        if !seen.insert(name) {
            faults.push((&entry.name, CatalogFault::DuplicateEntry(name)));
        }
        if entry.skips.iter().any(String::is_empty) {
            faults.push((&entry.name, CatalogFault::EmptySkip(name)));
        }
        if let Some(range) = &entry.skip_range
            && let Err(cause) = range.text.parse::<SkipRange>()
        {
            faults.push((range, CatalogFault::InvalidSkipRange { entry: name, cause }));
        }
    }
    // With an entry twice, the channel has no one graph.
    faults.extend((seen.len() == channel.entries.len()).then(|| chain_fault(channel)).flatten());
    faults
}

/// `validateReplacesChain`: from the one head, `replaces` must lead to each entry that none skips.
/// A `skipRange` counts for nothing here.
fn chain_fault(channel: &Channel) -> Option<(&Written, CatalogFault<'_>)> {
    fn names<'a>(entries: &[&'a ChannelEntry]) -> Vec<&'a str> {
        entries.iter().map(|entry| &*entry.name.text).collect()
    }
    let entries = &channel.entries;
    let upgraded: HashSet<_> = entries.iter().flat_map(ChannelEntry::named).collect();
    let heads: Vec<_> =
        entries.iter().filter(|entry| !upgraded.contains(&*entry.name.text)).collect();
    let mut current = match heads[..] {
        _ if entries.is_empty() => return Some((&channel.name, CatalogFault::EmptyChannel)),
        [] => return Some((&channel.name, CatalogFault::NoHead)),
        [head] => head,
        [.., last] => return Some((&last.name, CatalogFault::SeveralHeads(names(&heads)))),
    };
    let by_name: HashMap<_, _> = entries.iter().map(|entry| (&*entry.name.text, entry)).collect();
    let skipped: HashSet<_> = entries.iter().flat_map(|entry| &entry.skips).collect();
    let mut reached = HashSet::from_iter([&current.name.text]);
    while let Some(replaced) = current.replaces.as_ref().filter(|name| !skipped.contains(name)) {
        if !reached.insert(replaced) {
            return Some((&current.name, CatalogFault::Cycle(replaced)));
        }
        let Some(next) = by_name.get(&**replaced) else { break };
        current = next;
    }
    let is_stranded = |entry: &&ChannelEntry| {
        !reached.contains(&entry.name.text) && !skipped.contains(&entry.name.text)
    };
    let stranded: Vec<_> = entries.iter().filter(is_stranded).collect();
    Some((&stranded.last()?.name, CatalogFault::Stranded(names(&stranded))))
}
