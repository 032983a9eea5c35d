//! From a Go type to the group and the plural by which RBAC knows it.

use crdvet_deploy::built_in_apis;
use crdvet_deploy::rbac::{
    AccessRequest, AccessRule, Grants, Namespaces, ObjectName, Verb, is_built_in,
};
use crdvet_deploy::written::WrittenWord;
use crdvet_permissions::{Group, Need, ResourceName};

use crate::FileId;
use crate::install::Inventory;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct ResolvedResource {
    /// `None` where only source that is not at hand would tell.
    pub group: Option<String>,
    /// With its subresource.
    pub name: String,
    /// With no known group: those that the account's rules name, and that it may be in.
    likely_groups: Vec<String>,
}

impl ResolvedResource {
    pub fn of(need: &Need, inventory: &Inventory<'_>, grants: &Grants<'_, FileId>) -> Self {
        let group = match &need.resource.group {
            Group::Known(group) => Some(group.clone()),
            Group::Unknown => None,
        };
        let (group, plural) = match &need.resource.name {
            ResourceName::Plural(plural) => (group, plural.clone()),
            ResourceName::Kind(kind) => match inventory.crd_of_kind(group.as_deref(), kind) {
                // Another project's kind may have the name of one of these, so its group stays unknown.
                Some(crd) => (group, crd.plural.text.to_string()),
                None if group.as_deref().is_some_and(is_kubernetes_group) => {
                    (group, plural_of(kind))
                }
                None => (group, granted_plural(kind, grants).unwrap_or_else(|| plural_of(kind))),
            },
        };
        let name =
            need.subresource.as_ref().map_or(plural.clone(), |part| format!("{plural}/{part}"));
        let mut likely_groups = Vec::new();
        for (_, rule) in grants.rules().filter(|_| group.is_none()) {
            // A wildcard on a group whose CRDs are all here covers no other kind.
            let is_named = rule.resources.iter().any(|word| *word.text == name);
            let may_have_it = |group: &&str| {
                !is_kubernetes_group(group)
                    && (is_named
                        || !inventory.has_crd_in(group)
                        || inventory.has_plural(group, &plural))
            };
            likely_groups.extend(
                rule.groups.iter().map(|it| &*it.text).filter(may_have_it).map(str::to_owned),
            );
        }
        likely_groups.sort();
        likely_groups.dedup();
        Self { group, name, likely_groups }
    }

    /// As kubectl writes it: `deployments.apps`, or `kilns/status` for a subresource.
    pub fn shown(&self) -> String {
        match self.group.as_deref() {
            Some(group) if !group.is_empty() && !self.name.contains('/') => {
                format!("{}.{group}", self.name)
            }
            _ => self.name.clone(),
        }
    }

    fn groups(&self) -> impl Iterator<Item = &str> {
        self.likely_groups.iter().map(String::as_str).chain([self.group.as_deref().unwrap_or("*")])
    }

    pub fn is_covered_by(&self, rule: &AccessRule) -> bool {
        self.groups().any(|group| rule.may_cover(group, &self.name))
    }

    /// Whether a rule spells out its name, or else its group.
    pub fn is_named_by(&self, rule: &AccessRule) -> bool {
        let has = |words: &[WrittenWord], text: &str| words.iter().any(|word| *word.text == *text);
        self.is_covered_by(rule)
            && (has(&rule.resources, &self.name)
                || self.group.as_ref().is_some_and(|group| has(&rule.groups, group)))
    }

    pub fn is_allowed(
        &self,
        grants: &Grants<'_, FileId>,
        verb: Verb,
        (namespaces, name): (Namespaces<'_>, ObjectName<'_>),
    ) -> bool {
        let request = |group| AccessRequest { verb, group, resource: &self.name, namespaces, name };
        self.groups().any(|group| grants.may_allow(request(group)))
    }
}

pub(super) fn is_kubernetes_group(group: &str) -> bool {
    is_built_in(group) && !group.ends_with("openshift.io")
        || built_in_apis::all().any(|api| api.group() == group)
}

/// Right for all of Kubernetes' own kinds.
fn plural_of(kind: &str) -> String {
    let kind = kind.to_ascii_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
        _ if kind == "endpoints" => kind,
        _ if kind.ends_with(['s', 'x']) || kind.ends_with("ch") || kind.ends_with("sh") => {
            kind + "es"
        }
        _ => kind + "s",
    }
}

/// A CRD may have any plural. If a rule names one that is spelt like the kind, that is taken for it.
fn granted_plural(kind: &str, grants: &Grants<'_, FileId>) -> Option<String> {
    let kind = kind.to_ascii_lowercase();
    let stem = kind.trim_end_matches(['y', 's']);
    let mut names = grants.rules().flat_map(|(_, rule)| &rule.resources).map(|word| &*word.text);
    let is_spelt_so = |name: &&str| {
        name.strip_prefix(stem).is_some_and(|ending| {
            matches!(ending, "" | "s" | "es" | "ses" | "sses" | "ies" | "ys" | "ss")
        })
    };
    names.find(is_spelt_so).map(str::to_owned)
}
