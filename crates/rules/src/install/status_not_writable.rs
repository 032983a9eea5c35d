//! `install/status-not-writable`.

use crdvet_deploy::rbac::{AUTH_DELEGATOR, AUTH_READER, AccessRule, RBAC, RbacRole, Verb, Verbs};
use crdvet_deploy::written::Spot;
use crdvet_gosource::{AccessMarker, MarkerOutput};
use foldhash::HashSet;

use super::Installation;
use super::parts::ShippedCrd;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{FileId, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "install/status-not-writable",
    level: Level::Warning,
    page: include_str!("status_not_writable.md"),
    check: Check::Installation(check),
};

/// How a role is known to be a controller's.
#[derive(Clone, Copy)]
enum RoleEvidence<'a> {
    /// It is bound to a workload.
    Binding,
    /// controller-gen generated it. That counts only if a marker confirms the permission.
    Generated,
    /// It counts if it has all that the markers ask for, as controller-gen's would.
    MayBeGenerated(&'a RbacRole),
}

pub(super) fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    let roles = controller_roles(installation);
    if roles.is_empty() {
        return check_generated_roles(findings, installation);
    }
    let mut seen = HashSet::default();
    for (_, crd) in installation.crds() {
        let write = roles.iter().find_map(|(file, role)| Some((*file, place_of_write(role, crd)?)));
        if let Some(place) = write
            && roles.iter().any(|(_, role)| watches(role, crd))
            && seen.insert((&crd.group, &crd.plural.text))
        {
            report(findings, installation, crd, place, RoleEvidence::Binding);
        }
    }
}

/// The roles of the workloads whose every permission is known.
fn controller_roles<'a>(installation: &Installation<'a>) -> Vec<(FileId, &'a RbacRole)> {
    let policy = installation.policy();
    // A role that is not at hand may allow anything.
    let is_at_hand = |binding| {
        policy.has_role_of(binding)
            || [AUTH_DELEGATOR, AUTH_READER, "view"].contains(&&*binding.role.text)
    };
    let mut roles = Vec::new();
    for (_, workload) in installation.workloads() {
        if installation.is_whole && policy.bindings_of(workload).all(is_at_hand) {
            roles.extend(policy.roles_of(workload));
        }
    }
    roles
}

/// The markers say that a role is a controller's, also where nothing at hand binds it.
fn check_generated_roles(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    let mut seen = HashSet::default();
    let (generated, others): (Vec<_>, Vec<_>) = installation.roles().partition(|(file, role)| {
        installation.surroundings.is_generated_role(*file, &role.name.text)
    });
    let generated = generated.into_iter().map(|(file, role)| (file, role, RoleEvidence::Generated));
    let others =
        others.into_iter().map(|(file, role)| (file, role, RoleEvidence::MayBeGenerated(role)));
    for (file, role, evidence) in generated.chain(others) {
        for group in role.rules.iter().flat_map(|rule| &rule.groups) {
            let Some(kinds) = installation.inventory.crds.get(&*group.text) else { continue };
            for crd in kinds.values().map(|copies| copies[0]) {
                if let Some(spot) = place_of_write(role, crd)
                    && watches(role, crd)
                    && !seen.contains(&(&crd.group, &crd.plural.text))
                    && report(findings, installation, crd, (file, spot), evidence)
                {
                    seen.insert((&crd.group, &crd.plural.text));
                }
            }
        }
    }
}

fn place_of_write(role: &RbacRole, crd: &ShippedCrd) -> Option<Spot> {
    let mut writing = role.rules.iter().filter(|rule| crd.has_status && rule.verbs.writes());
    writing.find_map(|rule| rule.place_of(&crd.group, &crd.plural.text))
}

fn watches(role: &RbacRole, crd: &ShippedCrd) -> bool {
    role.rules
        .iter()
        .any(|rule| rule.verbs.has(Verb::Watch) && rule.may_cover(&crd.group, &crd.plural.text))
}

/// Says whether there was a fault to report.
fn report(
    findings: &mut ScopeFindings,
    installation: &Installation<'_>,
    crd: &ShippedCrd,
    place: (FileId, Spot),
    evidence: RoleEvidence<'_>,
) -> bool {
    let (group, plural, kind) = (&*crd.group, &*crd.plural.text, &crd.kind);
    let status = format!("{plural}/status");
    // Often one component writes the object and another its status. An operator may create that one's
    // role at run time.
    let may_grant_access = |rule: &AccessRule| {
        rule.verbs.has(Verb::Escalate)
            && ["roles", "clusterroles"].iter().any(|resource| rule.may_cover(RBAC, resource))
    };
    let writes_status = |role: &RbacRole| {
        role.is_open
            || role.is_aggregated()
            || role.rules.iter().any(|rule| {
                may_grant_access(rule) || (rule.verbs.writes() && rule.may_cover(group, &status))
            })
    };
    let mut roles =
        installation.roles().map(|(_, role)| role).filter(|role| is_bound(installation, role));
    if roles.any(writes_status)
        || [&*status, "}}/status", "*/status"]
            .iter()
            .any(|resource| installation.unread_has_value(resource))
    {
        return false;
    }
    let writes =
        |marker: &AccessMarker| Verbs::of(marker.verbs.iter().map(|verb| &**verb)).writes();
    let marker_for =
        |resource| installation.marker(place.0, (MarkerOutput::Role, group, resource), writes);
    // A role that lacks what a marker asks for is stale, and the marker is not at fault.
    let (marker, is_stale) = (marker_for(plural), marker_for(&status).is_some());
    let is_borne_out = match evidence {
        RoleEvidence::Binding => true,
        _ if marker.is_none() || is_stale || is_borrowed(installation, place.0, group) => false,
        RoleEvidence::Generated => true,
        RoleEvidence::MayBeGenerated(role) => covers_all_markers(installation, place.0, role),
    };
    if !is_borne_out {
        return false;
    }
    let finding = installation
        .report(findings, place, format!("the controller may write `{plural}`, but not `{status}`"))
        .subject(Subject::crd(format!("{plural}.{group}")))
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
    true
}

/// The project declares API groups, and this is none of them. Then another operator writes the status.
fn is_borrowed(installation: &Installation<'_>, file: FileId, group: &str) -> bool {
    let code = installation.surroundings.go(file);
    code.is_some_and(|code| {
        !code.groups.is_empty() && code.groups.iter().all(|declared| declared != group)
    })
}

fn covers_all_markers(installation: &Installation<'_>, file: FileId, role: &RbacRole) -> bool {
    let covers = |group: &str, resource: &str| {
        // controller-gen takes `core` for the group with no name.
        let group = if group == "core" { "" } else { group };
        role.rules.iter().any(|rule| rule.may_cover(group, resource))
    };
    installation.surroundings.go(file).is_some_and(|code| {
        let mut markers = code
            .markers
            .iter()
            .map(|(_, marker)| marker)
            .filter(|marker| marker.output == MarkerOutput::Role);
        markers.all(|marker| {
            marker
                .groups
                .iter()
                .all(|group| marker.resources.iter().all(|resource| covers(group, resource)))
        })
    })
}

/// A role for people, such as Kubebuilder's `kiln-admin-role`, is bound to nothing that is shipped.
fn is_bound(installation: &Installation<'_>, role: &RbacRole) -> bool {
    role.is_of_a_bundle
        || !installation.is_whole
        || installation.bindings().any(|(_, binding)| binding.role.may_be(&role.name))
}
