//! `apiservice/versions`.

use super::PublishedApi;
use crate::hooks::Check;
use crate::install::parts::ApiService;
use crate::install::{Installation, Inventory};
use crate::sink::ScopeFindings;
use crate::{FileId, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "apiservice/versions",
    level: Level::Warning,
    page: include_str!("versions.md"),
    check: Check::Installation(check),
};

type Registered<'a> = [(FileId, &'a ApiService)];

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    let registered: Vec<_> =
        installation.api_services().filter(|(_, api)| api.call.is_some()).collect();
    for &(file, api) in &registered {
        check_registered(findings, installation, (file, api), &registered);
    }
    let are_known =
        registered.iter().all(|(_, api)| api.group.known().and(api.version.known()).is_some());
    if !registered.is_empty() && installation.is_whole && are_known {
        check_published(findings, installation, &registered);
    }
}

fn check_registered(
    findings: &mut ScopeFindings,
    installation: &Installation<'_>,
    (file, api): (FileId, &ApiService),
    registered: &Registered<'_>,
) {
    let (Some(group), Some(version)) = (api.group.known(), api.version.known()) else { return };
    let published = || installation.inventory.published.iter().map(|(_, model)| *model);
    let mut versions: Vec<_> =
        published().filter(|model| model.is_in(group)).map(|model| &*model.version).collect();
    versions.sort_unstable();
    versions.dedup();
    let may_match = |model: &PublishedApi| {
        model.version == version
            && (model.is_in(group) || model.group.is_none() && versions.is_empty())
    };
    if published().any(may_match) {
        return;
    }
    // An unknown group may be another server's. It is a typo only if it is close to one that nothing
    // registers.
    let is_meant = |published_group: &&str| {
        strsim::osa_distance(published_group, group) <= 2
            && registered.iter().all(|(_, api)| &*api.group.text != *published_group)
    };
    let (spot, help) = match published().filter_map(|model| model.group.as_deref()).find(is_meant) {
        _ if !versions.is_empty() => (
            api.version.spot,
            format!(
                "remove the APIService, or name a version that the server has: {}",
                words::listed(&versions)
            ),
        ),
        Some(meant) => (api.group.spot, format!("did you mean the group `{meant}`?")),
        None => return,
    };
    installation
        .report(findings, (file, spot), format!("the server's OpenAPI has no `{group}/{version}`"))
        .subject(Subject::object("APIService", &api.name.text))
        .because("an APIService that its server does not answer for is unavailable, so discovery fails and no namespace can be deleted")
        .help(help);
}

fn check_published(
    findings: &mut ScopeFindings,
    installation: &Installation<'_>,
    registered: &Registered<'_>,
) {
    let inventory = installation.inventory;
    for &(document, api) in inventory.published.iter().filter(|(_, api)| api.has_kind) {
        let mut of_its_group =
            registered.iter().filter(|(_, service)| api.is_in(&service.group.text));
        if of_its_group.clone().any(|(_, service)| *service.version.text == api.version) {
            continue;
        }
        let beside = of_its_group
            .next()
            .or_else(|| of_a_sibling_group(inventory, (document, api), registered));
        let Some(&(file, beside)) = beside.filter(|(file, _)| installation.owns(*file)) else {
            continue;
        };
        let (group, version) = (api.group.as_deref().unwrap_or(&beside.group.text), &api.version);
        installation
            .report(
                findings,
                (file, beside.name.spot),
                format!("no APIService registers `{group}/{version}`"),
            )
            .subject(Subject::object("APIService", &format!("{version}.{group}")))
            .related(
                Some(document),
                installation.place(document, api.spot),
                "in the server's OpenAPI",
            )
            .because("no client can reach that version")
            .help(format!("add an APIService `{version}.{group}` beside this one"));
    }
}

/// An APIService for another group of the same domain and document, if nothing else serves this group.
/// One document often has the project's CRDs too, and the kinds of its other servers.
fn of_a_sibling_group<'r, 'a>(
    inventory: &Inventory<'_>,
    (document, api): (FileId, &PublishedApi),
    registered: &'r Registered<'a>,
) -> Option<&'r (FileId, &'a ApiService)> {
    let group = api.group.as_deref()?;
    if inventory.has_crd_in(group) || inventory.is_aggregated(group) {
        return None;
    }
    let is_in_document = |group: &str| {
        inventory.published.iter().any(|(file, sibling)| *file == document && sibling.is_in(group))
    };
    registered.iter().find(|(_, service)| {
        domain_of(&service.group.text) == domain_of(group) && is_in_document(&service.group.text)
    })
}

fn domain_of(group: &str) -> Option<&str> {
    group.split_once('.').map(|(_, domain)| domain)
}
