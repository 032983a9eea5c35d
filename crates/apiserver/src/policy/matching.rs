//! Whether a policy or a binding is for a request.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/policy/matching/matching.go`,
//! `admission/plugin/webhook/predicates`.

use serde_json::Value;

use super::cluster::NAME_LABEL;
use super::selector::{Requirement, Selector};
use super::{Attributes, Cluster, Unknown, items, text, texts};

/// A policy's `matchConstraints`, or a binding's `matchResources`.
#[derive(Clone, Debug)]
pub struct MatchResources {
    /// With none, every resource matches.
    pub rules: Vec<ResourceRule>,
    pub exclusions: Vec<ResourceRule>,
    /// `matchPolicy: Exact`, under which a rule does not cover the other versions of a kind.
    pub is_exact: bool,
    namespace_selector: Selector,
    object_selector: Selector,
}

#[derive(Clone, Debug)]
pub struct ResourceRule {
    pub groups: Vec<String>,
    pub versions: Vec<String>,
    /// Each is a resource, with a slash and a subresource if it has one.
    pub resources: Vec<String>,
    pub operations: Vec<String>,
    pub names: Vec<String>,
    /// `None` for both scopes.
    pub is_namespaced: Option<bool>,
}

pub(super) struct Match<'a> {
    /// The version in which the policy sees the object.
    pub version: &'a str,
    /// What may yet keep it from matching.
    pub doubt: Option<Unknown>,
}

impl MatchResources {
    pub fn new(value: &Value) -> Self {
        let rules = |key: &str| items(&value[key]).iter().map(ResourceRule::new).collect();
        Self {
            rules: rules("resourceRules"),
            exclusions: rules("excludeResourceRules"),
            is_exact: value["matchPolicy"] == "Exact",
            namespace_selector: Selector::new(&value["namespaceSelector"]),
            object_selector: Selector::new(&value["objectSelector"]),
        }
    }

    pub fn has_object_selector(&self) -> bool {
        !self.object_selector.0.is_empty()
    }

    pub(super) fn matches<'a>(
        &self,
        request: &Attributes<'a>,
        object: &Value,
        cluster: &Cluster,
    ) -> Option<Match<'a>> {
        let version = match &self.rules[..] {
            [] => &request.kind.gvk.version,
            rules => self.version_matched(rules, request)?,
        };
        let is_selected =
            |object: &Value| !object.is_null() && self.object_selector.selects(object);
        if self.version_matched(&self.exclusions, request).is_some()
            || !(is_selected(object) || is_selected(&request.old))
        {
            return None;
        }
        match self.selects_namespace(request, object, cluster) {
            Ok(is_selected) => is_selected.then_some(Match { version, doubt: None }),
            Err(unknown) => Some(Match { version, doubt: Some(unknown) }),
        }
    }

    /// The request's own version if any rule has it, and else the first equivalent one.
    fn version_matched<'a>(
        &self,
        rules: &[ResourceRule],
        request: &Attributes<'a>,
    ) -> Option<&'a str> {
        let mut rules = rules.iter().filter(|rule| rule.matches_but_for_version(request));
        let sent = &request.kind.gvk.version;
        if rules.clone().any(|rule| rule.has_version(sent)) {
            return Some(sent);
        }
        let equivalents = request.kind.equivalents.iter().filter(|equivalent| {
            !self.is_exact && (request.subresource.is_empty() || equivalent.has_status)
        });
        let equivalent = rules.find_map(|rule| {
            equivalents.clone().find(|equivalent| rule.has_version(&equivalent.version))
        })?;
        Some(&equivalent.version)
    }

    fn selects_namespace(
        &self,
        request: &Attributes<'_>,
        object: &Value,
        cluster: &Cluster,
    ) -> Result<bool, Unknown> {
        let selector = &self.namespace_selector;
        if request.kind.is_namespace() {
            return Ok(selector.selects(if object.is_null() { &request.old } else { object }));
        }
        if request.namespace.is_empty() || selector.0.is_empty() {
            return Ok(true);
        }
        let unknown = match cluster.namespace(&request.namespace) {
            Ok(namespace) => return Ok(selector.selects(&namespace)),
            Err(unknown) => unknown,
        };
        // Every Namespace has its name as a label, which often settles the matter.
        let (on_name, on_others): (Vec<&Requirement>, Vec<_>) =
            selector.0.iter().partition(|requirement| requirement.key == NAME_LABEL);
        let admits_name =
            on_name.iter().all(|requirement| requirement.admits(Some(&request.namespace)));
        if admits_name && !on_others.is_empty() { Err(unknown) } else { Ok(admits_name) }
    }
}

impl ResourceRule {
    fn new(rule: &Value) -> Self {
        Self {
            groups: texts(&rule["apiGroups"]),
            versions: texts(&rule["apiVersions"]),
            resources: texts(&rule["resources"]),
            operations: texts(&rule["operations"]),
            names: texts(&rule["resourceNames"]),
            is_namespaced: match text(&rule["scope"]) {
                "Namespaced" => Some(true),
                "Cluster" => Some(false),
                _ => None,
            },
        }
    }

    pub fn has_group(&self, group: &str) -> bool {
        lists(&self.groups, group)
    }

    pub fn has_version(&self, version: &str) -> bool {
        lists(&self.versions, version)
    }

    pub fn has_operation(&self, operation: super::Operation) -> bool {
        lists(&self.operations, operation.as_str())
    }

    /// `subresource` is empty for the resource itself, which `widgets/*` covers too.
    pub fn has_resource(&self, plural: &str, subresource: &str) -> bool {
        self.resources.iter().any(|listed| {
            let (resource, sub) = listed.split_once('/').unwrap_or((listed, ""));
            (resource == "*" || resource == plural) && (sub == "*" || sub == subresource)
        })
    }

    /// Whether it is for the objects of a resource, in some version.
    pub fn is_for(&self, group: &str, plural: &str) -> bool {
        self.has_group(group)
            && ["", "status"].iter().any(|subresource| self.has_resource(plural, subresource))
    }

    fn matches_but_for_version(&self, request: &Attributes<'_>) -> bool {
        let is_namespaced = !request.namespace.is_empty() && !request.kind.is_namespace();
        self.has_group(&request.kind.gvk.group)
            && self.has_resource(&request.kind.plural, request.subresource)
            && self.has_operation(request.operation)
            && self.is_namespaced.is_none_or(|wanted| wanted == is_namespaced)
            && (self.names.is_empty() || self.names.contains(&request.name))
    }
}

fn lists(list: &[String], wanted: &str) -> bool {
    list.iter().any(|listed| listed == "*" || listed == wanted)
}
