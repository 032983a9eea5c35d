//! `install/status-not-writable`.

use crdvet_gosource::{AccessMarker, MarkerOutput};

use super::Installation;
use super::access::{AUTH_DELEGATOR, AUTH_READER, AccessRule, RBAC, RbacRole, Verb, Verbs};
use super::parts::{ShippedCrd, Spot};
use crate::hooks::Check;
use crate::summary::ScopeFindings;
use crate::{FileId, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "install/status-not-writable",
    level: Level::Warning,
    page: include_str!("status_not_writable.md"),
    check: Check::Installation(check),
};

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    // A role that is not at hand may allow anything.
    let is_at_hand = |binding| {
        installation.has_role_of(binding)
            || [AUTH_DELEGATOR, AUTH_READER, "view"].contains(&&*binding.role.text)
    };
    let controllers = installation
        .workloads()
        .map(|(_, own)| own)
        .filter(|own| installation.is_whole && installation.bindings_of(own).all(is_at_hand));
    let bound: Vec<_> = controllers.flat_map(|own| installation.roles_of(own)).collect();
    let mut seen = foldhash::HashSet::default();
    for (_, crd) in installation.crds().filter(|_| !bound.is_empty()) {
        let writer =
            bound.iter().find_map(|(file, role)| Some((*file, place_of_write(role, crd)?)));
        let watches = || {
            bound
                .iter()
                .flat_map(|(_, role)| role.rules.iter())
                .any(|rule| covers(rule, crd, "") && rule.verbs.has(Verb::Watch))
        };
        if let Some(place) =
            writer.filter(|_| watches() && seen.insert((&crd.group, &crd.plural.text)))
        {
            report(findings, installation, crd, place, false);
        }
    }
    // The markers say that a role is a controller's, also where nothing at hand binds it.
    let generated =
        installation.roles().filter(|(file, _)| installation.surroundings.is_generated_role(*file));
    for (file, role) in generated.filter(|_| bound.is_empty()) {
        let groups = role.rules.iter().flat_map(|rule| &rule.groups);
        let groups = groups.filter_map(|group| installation.inventory.crds.get(&*group.text));
        for crd in groups.flat_map(|kinds| kinds.values()).map(|copies| copies[0]) {
            let watches = || {
                role.rules.iter().any(|rule| covers(rule, crd, "") && rule.verbs.has(Verb::Watch))
            };
            if let Some(spot) = place_of_write(role, crd)
                .filter(|_| watches() && seen.insert((&crd.group, &crd.plural.text)))
            {
                report(findings, installation, crd, (file, spot), true);
            }
        }
    }
}

fn place_of_write(role: &RbacRole, crd: &ShippedCrd) -> Option<Spot> {
    let mut writing = role.rules.iter().filter(|rule| crd.has_status && rule.verbs.writes());
    writing.find_map(|rule| rule.place_of(&crd.group, &crd.plural.text))
}

fn covers(rule: &AccessRule, crd: &ShippedCrd, subresource: &str) -> bool {
    rule.may_cover(&crd.group, &format!("{}{subresource}", crd.plural.text))
}

fn report(
    findings: &mut ScopeFindings,
    installation: &Installation<'_>,
    crd: &ShippedCrd,
    place: (FileId, Spot),
    needs_marker: bool,
) {
    let (group, plural, kind) = (&*crd.group, &*crd.plural.text, &crd.kind);
    let status = format!("{plural}/status");
    // Often one component writes the object, and another its status. An operator may start that one itself.
    let may_equip_another = |rule: &AccessRule| {
        rule.verbs.has(Verb::Escalate)
            && ["roles", "clusterroles"].iter().any(|own| rule.may_cover(RBAC, own))
    };
    let writes_status = |role: &RbacRole| {
        role.is_open
            || role.rules.iter().any(|rule| {
                may_equip_another(rule) || (rule.verbs.writes() && covers(rule, crd, "/status"))
            })
    };
    let mut roles =
        installation.roles().map(|(_, role)| role).filter(|role| is_bound(installation, role));
    if roles.any(writes_status)
        || [&*status, "}}/status", "*/status"].iter().any(|own| installation.may_also_say(own))
    {
        return;
    }
    let writes = |marker: &AccessMarker| Verbs::of(marker.verbs.iter().map(|own| &**own)).writes();
    let marker_for =
        |resource| installation.marker(place.0, (MarkerOutput::Role, group, resource), writes);
    // A role that lacks what a marker asks for is stale, and the marker is not at fault.
    let (marker, is_stale) = (marker_for(plural), marker_for(&status).is_some());
    if needs_marker && (marker.is_none() || is_stale) {
        return;
    }
    let finding = installation
        .report(findings, place, format!("the controller may write `{plural}`, but not `{status}`"))
        .subject(format!("{plural}.{group}"))
        .because(format!(
            "the server refuses its status updates, so a {kind} never shows as ready"
        ));
    match marker {
        Some(_) if is_stale => finding
            .help(format!("generate this role again, or copy it anew: a marker allows `{status}`")),
        Some(marker) => finding.source(marker).help(format!(
            "add `// +kubebuilder:rbac:groups={group},resources={status},verbs=get;update;patch`"
        )),
        None => finding.help(format!("allow `update` and `patch` on `{status}`")),
    };
}

/// A role for people, such as Kubebuilder's `kiln-admin-role`, is bound to nothing that is shipped.
fn is_bound(installation: &Installation<'_>, role: &RbacRole) -> bool {
    role.is_of_a_bundle
        || !installation.is_whole
        || installation.bindings().any(|(_, binding)| binding.role.may_be(&role.name))
}
