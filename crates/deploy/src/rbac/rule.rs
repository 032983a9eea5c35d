//! One rule, and the requests that it matches (`pkg/apis/rbac/v1/evaluation_helpers.go` in Kubernetes).

use crdvet_document::Node;
use crdvet_schema::items;

use super::{Verb, Verbs};
use crate::written::{Spot, WordReader, WrittenWord};

/// A rule of a role, or of an admission webhook.
#[derive(PartialEq, Eq, Hash)]
pub struct AccessRule {
    pub groups: Vec<WrittenWord>,
    pub resources: Vec<WrittenWord>,
    pub verbs: Verbs,
    /// A chart adds these with other values than its defaults.
    pub switched_off_verbs: Verbs,
    /// A webhook's.
    pub versions: Vec<WrittenWord>,
    /// A webhook's, if it has one.
    pub scope: Option<WrittenWord>,
    pub resource_names: Vec<WrittenWord>,
}

#[derive(Clone, Copy)]
pub struct AccessRequest<'a> {
    pub verb: Verb,
    pub group: &'a str,
    /// With its subresource, as in `kilns/status`.
    pub resource: &'a str,
    pub namespaces: Namespaces<'a>,
    pub name: ObjectName<'a>,
}

/// Where a request is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespaces<'a> {
    All,
    One(&'a str),
    Unknown,
}

/// What `resourceNames` is compared with. A create has no name. A list or a watch has one only through a field
/// selector on `metadata.name` (`NewRequestInfo` in k8s.io/apiserver).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectName<'a> {
    None,
    Is(&'a str),
    Unknown,
}

impl AccessRule {
    /// The `rules` of a role or a webhook.
    pub fn all_in(reader: WordReader<'_>, parent: Node<'_>) -> Vec<Self> {
        items(parent, &["rules"]).map(|rule| Self::read(reader, rule)).collect()
    }

    fn read(reader: WordReader<'_>, rule: Node<'_>) -> Self {
        let [groups, resources, versions, resource_names] =
            ["apiGroups", "resources", "apiVersions", "resourceNames"]
                .map(|key| items(rule, &[key]).map(|item| reader.word(item, &[])).collect());
        let verb = |verb| if reader.is_hole(verb) { Some("*") } else { verb.as_str() };
        let verbs = Verbs::of(items(rule, &["verbs"]).filter_map(verb));
        let is_switched_off = |verb: &Verb| {
            let list = reader.rendition.zip(rule.get("verbs")).filter(|_| !verbs.has(*verb));
            list.is_some_and(|(rendition, list)| {
                let span = list.key().unwrap_or(list).span().start..list.span().end;
                // A branch that has `resources` is another rule.
                rendition.omits(span.clone(), verb.as_str()) && !rendition.omits(span, "resources")
            })
        };
        Self {
            groups,
            resources,
            verbs,
            switched_off_verbs: Verb::OF_REQUESTS.into_iter().filter(is_switched_off).collect(),
            versions,
            scope: rule.get("scope").map(|scope| reader.word(scope, &[])),
            resource_names,
        }
    }

    pub fn names_group(&self, group: &str) -> bool {
        self.groups.iter().any(|listed| &*listed.text == group)
    }

    /// The place where it names this very resource.
    pub fn place_of(&self, group: &str, resource: &str) -> Option<Spot> {
        let found = self.resources.iter().find(|listed| &*listed.text == resource);
        found.filter(|_| self.names_group(group)).map(|listed| listed.spot)
    }

    /// As `ResourceMatches`, which knows `*/status` but no `kilns/*`.
    pub fn may_cover(&self, group: &str, resource: &str) -> bool {
        let subresource = resource.split_once('/').map(|(_, subresource)| subresource);
        let is_resource = |listed: &WrittenWord| {
            fits(listed, resource)
                || listed.text.strip_prefix("*/").is_some_and(|name| Some(name) == subresource)
        };
        self.groups.iter().any(|listed| fits(listed, group))
            && self.resources.iter().any(is_resource)
    }

    pub(super) fn may_allow(&self, request: AccessRequest<'_>) -> bool {
        let fits_name = match request.name {
            _ if self.resource_names.is_empty() => true,
            ObjectName::None => false,
            ObjectName::Is(name) => self.resource_names.iter().any(|listed| fits(listed, name)),
            ObjectName::Unknown => true,
        };
        self.verbs.has(request.verb) && fits_name && self.may_cover(request.group, request.resource)
    }
}

fn fits(word: &WrittenWord, wanted: &str) -> bool {
    match word.known() {
        Some(text) => text == wanted || text == "*",
        None => !word.text.is_empty() || wanted.is_empty(),
    }
}
