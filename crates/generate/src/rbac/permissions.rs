//! Compares two roles by what they allow, however their rules are split and ordered.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crdvet_document::Node;

use super::Role;
use super::rules::PolicyRule;
use crate::manifests::{Comparison, ManifestFact, ObjectName, heading};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permission {
    pub target: PermissionTarget,
    /// Sorted.
    pub verbs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PermissionTarget {
    Resource {
        /// `None` if the rule lists no group, which the API server refuses.
        group: Option<String>,
        resource: String,
        /// `None` stands for all objects.
        name: Option<String>,
    },
    Url(String),
}

/// The verbs that rules list for each target.
#[derive(Default)]
struct Grants(BTreeMap<PermissionTarget, BTreeSet<String>>);

pub(super) fn compare(
    role: &Role,
    name: &ObjectName,
    document: Node<'_>,
    comparison: &mut Comparison,
) {
    let list = document.get("rules");
    let nodes = list.into_iter().flat_map(Node::items);
    let committed: Vec<_> = nodes.map(|node| (node, PolicyRule::of_node(node))).collect();
    if committed
        .iter()
        .map(|(_, rule)| rule.to_value())
        .eq(role.rules.iter().map(PolicyRule::to_value))
    {
        return;
    }
    if let Some((node, _)) = committed.iter().find(|(_, rule)| rule.is_too_large()) {
        return comparison.add(Some(heading(*node)), None, ManifestFact::Unreadable);
    }
    let generated = Grants::of(&role.rules);
    let listed = Grants::of(committed.iter().map(|(_, rule)| rule));

    let mut places = BTreeMap::new();
    for (node, rule) in committed.iter().rev() {
        let verbs = heading(node.get("verbs").unwrap_or(*node));
        places.extend(targets(rule).map(|target| (target, verbs.clone())));
    }
    let mut missing = generated.without(&listed);
    let of_markers = role.markers.iter().map(|marker| {
        let mut rule = PolicyRule::of_marker(marker);
        rule.respell_core();
        (Some(&marker.site), rule)
    });
    // The generated rules come last, for anything that joining rules has added to the markers.
    for (source, rule) in of_markers.chain(role.rules.iter().map(|rule| (None, rule.clone()))) {
        let permissions = missing.take(&rule);
        let Some(first) = permissions.first() else { continue };
        let span = places.get(&first.target).cloned().unwrap_or(heading(list.unwrap_or(document)));
        comparison.add(
            Some(span),
            source,
            ManifestFact::MissingPermissions(name.clone(), permissions),
        );
    }

    let mut surplus = listed.without(&generated);
    for (node, rule) in &committed {
        let permissions = surplus.take(rule);
        if !permissions.is_empty() {
            let fact = ManifestFact::SurplusPermissions(name.clone(), permissions);
            comparison.add(Some(heading(*node)), None, fact);
        }
    }
}

impl Grants {
    fn of<'r>(rules: impl IntoIterator<Item = &'r PolicyRule>) -> Self {
        let mut grants = Self::default();
        for rule in rules {
            for target in targets(rule) {
                grants.0.entry(target).or_default().extend(rule.verbs.iter().cloned());
            }
        }
        grants
    }

    /// The verb `*` covers every verb, as some releases drop the verbs beside it and others do not.
    fn without(&self, covered: &Self) -> Self {
        let rest = self.0.iter().filter_map(|(target, verbs)| match covered.0.get(target) {
            Some(covering) if covering.contains("*") => None,
            Some(covering) => Some((target.clone(), verbs - covering)),
            None => Some((target.clone(), verbs.clone())),
        });
        Self(rest.collect())
    }

    /// Removes and gives those of them that a rule lists.
    fn take(&mut self, rule: &PolicyRule) -> Vec<Permission> {
        let taken = targets(rule).filter_map(|target| {
            let left = self.0.get_mut(&target)?;
            let mut verbs: Vec<_> = rule.verbs.iter().filter_map(|verb| left.take(verb)).collect();
            verbs.sort();
            (!verbs.is_empty()).then_some(Permission { target, verbs })
        });
        taken.collect()
    }
}

fn targets(rule: &PolicyRule) -> impl Iterator<Item = PermissionTarget> {
    fn each_or_none(list: &[String]) -> impl Iterator<Item = Option<&String>> {
        list.iter().map(Some).chain(list.is_empty().then_some(None))
    }
    let resources = each_or_none(&rule.groups).flat_map(move |group| {
        rule.resources.iter().flat_map(move |resource| {
            each_or_none(&rule.names).map(move |name| PermissionTarget::Resource {
                group: group.cloned(),
                resource: resource.clone(),
                name: name.cloned(),
            })
        })
    });
    resources.chain(rule.urls.iter().cloned().map(PermissionTarget::Url))
}

/// As kubectl names it: `pods`, `jobs.batch/status`.
impl fmt::Display for PermissionTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (group, resource, name) = match self {
            Self::Url(url) => return write!(f, "`{url}`"),
            Self::Resource { group, resource, name } => (group.as_deref(), resource, name),
        };
        let (resource, subresource) =
            resource.split_at(resource.find('/').unwrap_or(resource.len()));
        match group {
            None => write!(f, "`{resource}{subresource}` of no group")?,
            Some("") => write!(f, "`{resource}{subresource}`")?,
            Some(group) => write!(f, "`{resource}.{group}{subresource}`")?,
        }
        name.iter().try_for_each(|name| write!(f, " named `{name}`"))
    }
}
