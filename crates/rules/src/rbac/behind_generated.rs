//! `rbac/behind-generated`.

use crdvet_deploy::rbac::{AccessRequest, Grants, Namespaces, ObjectName, RbacRole, Verb, Verbs};
use crdvet_deploy::written::Spot;

use super::AccessReview;
use super::resolved::is_kubernetes_group;
use crate::hooks::Check;
use crate::install::{Installation, ManifestForm};
use crate::sink::ScopeFindings;
use crate::{FaultDigest, FileId, Level, Place, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "rbac/behind-generated",
    level: Level::Warning,
    page: include_str!("behind_generated.md"),
    check: Check::Access(check),
};

/// One resource of the generated role.
struct Wanted<'a> {
    group: &'a str,
    resource: &'a str,
    spot: Spot,
    /// The verbs that no workload of the installation has.
    refused: Verbs,
    is_absent: bool,
}

fn check(findings: &mut ScopeFindings, review: &AccessReview<'_, '_>) {
    let installation = review.installation;
    // Where the code was read, that says better what is needed: markers often ask for too much.
    if !review.controllers.is_empty()
        || !(installation.form == ManifestForm::Rendered || installation.is_bundle())
    {
        return;
    }
    let Some((file, _)) = installation.workloads().next() else { return };
    let generated = installation.surroundings.generated_roles(file);
    if generated.is_empty() {
        return;
    }
    // The markers of several programs may go into one role.
    let policy = installation.policy();
    let grants: Vec<_> =
        installation.workloads().map(|(_, workload)| policy.grants(workload)).collect();
    let compared = generated.into_iter().map(|(file, role)| (file, wanted_by(role, &grants)));
    let granted = |wanted: &[Wanted<'_>]| wanted.iter().filter(|it| !it.is_absent).count();
    let is_its_original = |(_, wanted): &(FileId, Vec<Wanted<'_>>)| {
        2 * granted(wanted) >= wanted.len()
            && wanted.iter().any(|it| !it.is_absent && !is_kubernetes_group(it.group))
    };
    let Some((original, mut wanted)) =
        compared.filter(is_its_original).max_by_key(|(_, it)| granted(it))
    else {
        return;
    };
    wanted.retain(|it| {
        !it.refused.is_empty()
            && !installation.may_grant_with_other_values(file, it.resource)
            && !installation.has_finding_about(it.group, it.resource)
    });
    report(findings, installation, &grants, original, &wanted);
}

fn wanted_by<'a>(generated: &'a RbacRole, grants: &[Grants<'_, FileId>]) -> Vec<Wanted<'a>> {
    let mut wanted = Vec::new();
    for rule in generated.rules.iter() {
        for (group, word) in rule
            .groups
            .iter()
            .flat_map(|group| rule.resources.iter().map(move |it| (&*group.text, it)))
        {
            let resource = &*word.text;
            let is_granted = |verb: Verb| {
                let request = AccessRequest {
                    verb,
                    group,
                    resource,
                    namespaces: Namespaces::Unknown,
                    name: ObjectName::Unknown,
                };
                grants.iter().any(|of_one| {
                    of_one.may_allow(request)
                        || of_one.rules().any(|(_, it)| {
                            it.switched_off_verbs.has(verb) && it.may_cover(group, resource)
                        })
                })
            };
            // Scaffolds ask for more on these than any client uses.
            let is_of_use = |verb: &Verb| match resource.split_once('/') {
                Some((_, "finalizers")) => *verb == Verb::Update,
                Some((_, "status")) => matches!(verb, Verb::Update | Verb::Patch),
                _ => true,
            };
            if !resource.contains('*') && group != "*" {
                let refused =
                    rule.verbs.iter().filter(is_of_use).filter(|verb| !is_granted(*verb)).collect();
                let is_absent = !Verb::OF_REQUESTS.into_iter().any(is_granted);
                wanted.push(Wanted { group, resource, spot: word.spot, refused, is_absent });
            }
        }
    }
    wanted
}

fn report(
    findings: &mut ScopeFindings,
    installation: &Installation<'_>,
    grants: &[Grants<'_, FileId>],
    original: FileId,
    lacking: &[Wanted<'_>],
) {
    let largest =
        grants.iter().flat_map(|of_one| &of_one.roles).max_by_key(|grant| grant.rules().count());
    let (Some(grant), Some(first)) = (largest, lacking.first()) else { return };
    let describe = |wanted: &Wanted<'_>| match wanted.is_absent {
        true => format!("`{}`", wanted.resource),
        false => format!("`{}` ({})", wanted.resource, verbs_of(wanted).join(", ")),
    };
    let as_rule = |wanted: &Wanted<'_>| {
        let Wanted { group, resource, .. } = wanted;
        format!(
            "- {{apiGroups: [\"{group}\"], resources: [{resource}], verbs: [{}]}}",
            verbs_of(wanted).join(", ")
        )
    };
    let rules: Vec<_> = lacking.iter().map(as_rule).collect();
    let described: Vec<_> = lacking.iter().map(describe).collect();
    let (whose, how) = if installation.is_bundle() {
        ("bundle", "from the bundle")
    } else {
        ("chart", "with Helm")
    };
    let headline = format!(
        "the {whose} does not allow {}, as the generated role does",
        words::enumerated(&described)
    );
    let in_original = Place::Position { start: first.spot.start(), length: first.spot.length };
    installation
        .report(findings, (grant.file, grant.role.name.spot), headline)
        .subject(Subject::object("Role", &grant.role.name.text))
        .digests(rules.iter().map(|rule| FaultDigest::of([rule.as_str()])).collect())
        .related(Some(original), in_original, "the generated role")
        .because(format!("a controller that is installed {how} is refused what its markers ask for, so it may hang or exit"))
        .detail(rules.join("\n"))
        .help("add these rules, or remove the markers that ask for them");
}

fn verbs_of(wanted: &Wanted<'_>) -> Vec<&'static str> {
    wanted.refused.iter().map(Verb::as_str).collect()
}
