//! `rbac/unused-permission`.

use crdvet_deploy::rbac::{AccessRule, RBAC, Verb, Verbs};

use super::AccessReview;
use super::controller::Controller;
use super::resolved::ResolvedResource;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{FaultDigest, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "rbac/unused-permission",
    level: Level::Note,
    page: include_str!("unused_permission.md"),
    check: Check::Access(check),
};

type Uses = Vec<(ResolvedResource, Verbs)>;

fn check(findings: &mut ScopeFindings, review: &AccessReview<'_, '_>) {
    let (installation, policy) = (review.installation, review.installation.policy());
    for controller in &review.controllers {
        let Some(uses) = all_uses(review, controller) else { continue };
        let others =
            installation.workloads().filter(|(_, it)| !std::ptr::eq(*it, controller.workload));
        let shared: Vec<_> = others.flat_map(|(_, other)| policy.grants(other).roles).collect();
        for grant in &controller.grants.roles {
            let unused: Vec<_> = grant.rules().flat_map(|rule| unused_in(rule, &uses)).collect();
            if unused.is_empty() || shared.iter().any(|other| std::ptr::eq(other.role, grant.role))
            {
                continue;
            }
            let (name, program) = (&grant.role.name, &controller.program.access.name);
            let headline = format!("`{program}` has no use for {}", words::enumerated(&unused));
            installation
                .report(findings, (grant.file, name.spot), headline)
                .subject(Subject::object("Role", &name.text))
                .digests(unused.iter().map(|what| FaultDigest::of([what.as_str()])).collect())
                .because("whoever takes over the pod can do more than the controller ever does")
                .help("remove these from the role, or from the markers that it is generated from");
        }
    }
}

/// Under any flags. `None` unless every call is understood, and the program alone uses the account.
fn all_uses(review: &AccessReview<'_, '_>, controller: &Controller<'_>) -> Option<Uses> {
    if controller.workload.containers.len() > 1 {
        return None;
    }
    let needs = controller.program.access.possible_needs();
    let resolve =
        |need| ResolvedResource::of(need, review.installation.inventory, &controller.grants);
    let uses: Uses = needs.needs.iter().map(|need| (resolve(need), need.verbs)).collect();
    // To grant a permission to others, a program must have it.
    let writes_roles =
        uses.iter().any(|(it, verbs)| it.group.as_deref() == Some(RBAC) && writes(*verbs));
    (needs.unknown_calls.is_empty() && !needs.has_unseen_code && !writes_roles).then_some(uses)
}

fn writes(verbs: Verbs) -> bool {
    verbs.iter().any(|verb: Verb| !verb.only_reads())
}

/// The resources that no code touches, and the writes to those that it only reads. A rule with only custom
/// verbs, such as `use`, is for admission and not for the program.
fn unused_in(rule: &AccessRule, uses: &Uses) -> Vec<String> {
    let names =
        rule.resources.iter().filter_map(|word| word.known()).filter(|name| !name.contains('*'));
    let unused = names.filter(|_| rule.verbs.iter().next().is_some()).filter_map(|name| {
        let of_name = uses.iter().filter(|(it, _)| it.name == name && it.is_covered_by(rule));
        match of_name.fold(Verbs::NONE, |all, (_, verbs)| all | *verbs) {
            Verbs::NONE => Some(format!("`{name}`")),
            used => (writes(rule.verbs) && !writes(used)).then(|| format!("writes to `{name}`")),
        }
    });
    unused.collect()
}
