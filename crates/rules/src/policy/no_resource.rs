//! `policy/no-resource`.

use crdvet_apiserver::policy::{ResourceRule, built_in_plural};
use crdvet_deploy::built_in_apis;
use crdvet_document::Node;
use crdvet_schema::{Crd, Gvk};

use super::{AuditedPolicy, built_in_scope};
use crate::hooks::Check;
use crate::{Crds, Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "policy/no-resource",
    level: Level::Warning,
    page: include_str!("no_resource.md"),
    check: Check::Policy(check),
};

/// A resource that the server serves, or has served.
struct KnownResource {
    plural: String,
    kind: String,
    versions: Vec<String>,
    is_namespaced: bool,
    /// `None` for a built-in kind, whose subresources are not known.
    subresources: Option<Vec<String>>,
}

/// The part of a rule that keeps one of its resources from matching.
struct Mismatch {
    /// `None` for the resource itself.
    field: Option<&'static str>,
    headline: String,
    help: String,
}

fn check(findings: &mut Findings<'_>, audited: &AuditedPolicy<'_>) {
    let (field, resources) = audited.match_resources();
    let nodes =
        audited.node.at(&["spec", field, "resourceRules"]).into_iter().flat_map(Node::items);
    for (rule, node) in resources.rules.iter().zip(nodes) {
        let groups: Vec<_> = rule
            .groups
            .iter()
            .map(|group| resources_in(group, audited.surroundings.crds))
            .collect();
        // A group of which nothing is known may have any resource.
        if groups.iter().any(Vec::is_empty) {
            continue;
        }
        let known: Vec<_> = groups.into_iter().flatten().collect();
        let listed = node.get("resources").into_iter().flat_map(Node::items);
        let mut blamed = Vec::new();
        for (resource, item) in rule.resources.iter().zip(listed) {
            let Some(Mismatch { field, headline, help }) = mismatch(rule, resource, &known) else {
                continue;
            };
            let at_fault = field.and_then(|field| node.get(field)).unwrap_or(item);
            if !blamed.contains(&at_fault.id()) {
                blamed.push(at_fault.id());
                findings
                    .add(at_fault, headline)
                    .field(at_fault.path().to_string())
                    .because("the server takes the rule without a word, and it matches no request for that resource")
                    .help(help);
            }
        }
    }
}

fn mismatch(rule: &ResourceRule, listed: &str, known: &[KnownResource]) -> Option<Mismatch> {
    let (name, subresource) = listed.split_once('/').unwrap_or((listed, ""));
    let named: Vec<_> =
        known.iter().filter(|resource| name == "*" || resource.plural == name).collect();
    let Some(first) = named.first() else { return misnamed(rule, name, known) };
    let has_subresource = |resource: &&KnownResource| {
        resource
            .subresources
            .as_ref()
            .is_none_or(|served| served.iter().any(|served| served == subresource))
    };
    let (field, headline, help) = if !named
        .iter()
        .flat_map(|resource| &resource.versions)
        .any(|version| rule.has_version(version))
    {
        let headline = format!("`{listed}` has no version {}", words::listed(&rule.versions));
        (Some("apiVersions"), headline, format!("it has {}", words::listed(&first.versions)))
    } else if named.iter().all(|resource| rule.is_namespaced == Some(!resource.is_namespaced)) {
        let scope = if first.is_namespaced { "Namespaced" } else { "Cluster" };
        (Some("scope"), format!("the scope of `{listed}` is {scope}"), "remove `scope`".to_owned())
    } else if !matches!(subresource, "" | "*") && !named.iter().any(has_subresource) {
        let help = "enable it in the CRD, or name the resource itself".to_owned();
        (None, format!("`{name}` has no subresource `{subresource}`"), help)
    } else {
        return None;
    };
    Some(Mismatch { field, headline, help })
}

/// A run may have only some of a group's CRDs, so a name that is like none of theirs passes beside one that is known.
fn misnamed(rule: &ResourceRule, name: &str, known: &[KnownResource]) -> Option<Mismatch> {
    let by_kind = known.iter().find(|resource| resource.kind.eq_ignore_ascii_case(name));
    let is_typo = |plural: &&str| plural.len().abs_diff(name.len()) <= 2;
    let meant = by_kind.map(|resource| resource.plural.as_str()).or_else(|| {
        words::closest(name, known.iter().map(|resource| resource.plural.as_str()).filter(is_typo))
    });
    let is_built_in = known.iter().all(|resource| resource.subresources.is_none());
    let elsewhere = built_in_apis::all()
        .find(|api| is_built_in && api.removed.is_none() && built_in_plural(api.kind) == name)
        .map(|api| api.group());
    let names_another = known.iter().any(|resource| rule.has_resource(&resource.plural, ""));
    let help = match (elsewhere, meant) {
        (Some(group), _) => format!("add \"{group}\" to `apiGroups`"),
        (None, Some(meant))
            if by_kind.is_some()
                || !names_another
                || is_built_in
                || strsim::osa_distance(name, meant) == 1 =>
        {
            format!("did you mean `{meant}`?")
        }
        // The table of built-in kinds lacks those that are served under another name.
        _ if names_another || is_built_in => return None,
        _ => "name a resource by its plural, or give its CRD with --schemas".to_owned(),
    };
    let groups: Vec<_> =
        rule.groups.iter().map(|group| if group.is_empty() { "core" } else { group }).collect();
    Some(Mismatch {
        field: None,
        headline: format!("there is no resource `{name}` in {}", words::listed(&groups)),
        help,
    })
}

fn resources_in(group: &str, crds: &dyn Crds) -> Vec<KnownResource> {
    let mut all: Vec<_> = crds
        .in_group(group)
        .iter()
        .flat_map(|crd| crds.of_kind(group, crd.kind()))
        .map(|crd| of_crd(&crd))
        .collect();
    for api in built_in_apis::all().filter(|api| api.group() == group) {
        let version = api.api_version.rsplit('/').next().unwrap_or_default();
        match all.iter_mut().find(|known| known.kind == api.kind) {
            Some(known) => known.versions.push(version.to_owned()),
            None => all.push(KnownResource {
                plural: built_in_plural(api.kind),
                kind: api.kind.to_owned(),
                versions: vec![version.to_owned()],
                is_namespaced: built_in_scope(&Gvk::new(group, version, api.kind)) == Some(true),
                subresources: None,
            }),
        }
    }
    all
}

fn of_crd(crd: &Crd<'_>) -> KnownResource {
    let subresources =
        crd.versions().filter_map(|version| version.subresources()).flat_map(Node::entries);
    KnownResource {
        plural: crd.plural().to_owned(),
        kind: crd.kind().to_owned(),
        versions: crd.versions().map(|version| version.name().to_owned()).collect(),
        is_namespaced: crd.is_namespaced(),
        subresources: Some(subresources.map(|entry| entry.name.to_owned()).collect()),
    }
}
