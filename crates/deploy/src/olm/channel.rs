//! A channel, and the upgrade edges that its entries declare.
//!
//! Upstream: `Channel` and `ChannelEntry` in operator-registry's `alpha/declcfg/declcfg.go`.

use std::ops::Range;

use crdvet_document::Node;
use crdvet_schema::ClusterServiceVersion;

/// A string, and where it stands in its file. One that is left out is empty, and stands at its map.
#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub struct Channel {
    pub package: String,
    pub name: Written,
    pub entries: Vec<ChannelEntry>,
}

/// A release, with those that upgrade to it.
#[derive(Clone)]
pub struct ChannelEntry {
    pub name: Written,
    pub replaces: Option<String>,
    pub skips: Vec<String>,
    pub skip_range: Option<Written>,
}

/// opm decodes with encoding/json, which takes a key in any case.
pub(super) fn member<'t>(map: Node<'t>, key: &str) -> Option<Node<'t>> {
    let in_other_case = || map.entries().find(|entry| entry.name.eq_ignore_ascii_case(key));
    map.get(key).or_else(|| Some(in_other_case()?.value))
}

pub(super) fn items<'t>(map: Node<'t>, key: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
    member(map, key).into_iter().flat_map(Node::items)
}

impl Written {
    /// A number or a boolean counts as it is spelt, so that a channel may be called `1.2`.
    fn of(node: Node<'_>) -> Self {
        let text = if node.is_null() { "" } else { node.str_or_spelling() };
        Self { text: text.to_owned(), span: node.span() }
    }

    pub(super) fn at(map: Node<'_>, key: &str) -> Self {
        let start = map.span().start;
        member(map, key).map_or(Self { text: String::new(), span: start..start + 1 }, Self::of)
    }

    fn if_given(self) -> Option<Self> {
        (!self.text.is_empty()).then_some(self)
    }
}

impl Channel {
    pub(super) fn of(blob: Node<'_>) -> Self {
        let entry = |node| ChannelEntry::of(Written::at(node, "name"), node);
        Self {
            package: Written::at(blob, "package").text,
            name: Written::at(blob, "name"),
            entries: items(blob, "entries").map(entry).collect(),
        }
    }

    /// The entries that community-operators' pipeline will add to its templates for a bundle, by the
    /// `release-config.yaml` in its folder (`add_bundle_to_fbc.py` in operator-pipelines).
    pub fn planned(release_config: Node<'_>, bundle: &Written) -> Vec<Self> {
        let in_template = |template| {
            items(template, "channels").map(move |channel| Self {
                package: String::new(),
                name: Written::of(channel),
                entries: vec![ChannelEntry::of(bundle.clone(), template)],
            })
        };
        items(release_config, "catalog_templates").flat_map(in_template).collect()
    }
}

impl ChannelEntry {
    fn of(name: Written, node: Node<'_>) -> Self {
        Self {
            name,
            replaces: Written::at(node, "replaces").if_given().map(|name| name.text),
            skips: items(node, "skips").map(|name| Written::of(name).text).collect(),
            skip_range: Written::at(node, "skipRange").if_given(),
        }
    }

    /// An edge to itself is left out. It is a fault of the bundle, and no upgrade.
    pub fn of_csv(csv: ClusterServiceVersion<'_>) -> Self {
        let unless_itself =
            |name: Node<'_>| Some(name.as_str().filter(|name| *name != csv.name())?.to_owned());
        Self {
            name: Written::at(csv.node().get("metadata").unwrap_or(csv.node()), "name"),
            replaces: csv.replaces().and_then(unless_itself),
            skips: csv.skips().filter_map(unless_itself).collect(),
            skip_range: csv.skip_range().map(Written::of),
        }
    }

    /// The releases that it names.
    pub fn named(&self) -> impl Iterator<Item = &str> {
        self.replaces.iter().chain(&self.skips).map(String::as_str)
    }
}
