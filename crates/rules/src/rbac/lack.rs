//! What a controller needs and is surely refused.

use crdvet_deploy::rbac::{Namespaces, ObjectName, RbacRole, Verb, Verbs};
use crdvet_deploy::written::Spot;
use crdvet_permissions::{Cause, Need};

use super::controller::Controller;
use super::resolved::ResolvedResource;
use super::{AccessReview, ShippedProgram};
use crate::install::Installation;
use crate::sink::ScopeFindings;
use crate::{Draft, FaultDigest, FileId, Place, Subject, words};

/// All that one controller is refused on one resource.
pub(super) struct Lack<'a> {
    pub resource: ResolvedResource,
    pub verbs: Verbs,
    /// The gravest of the needs, and the verbs that it is refused.
    pub need: Need,
    pub verbs_of_need: Verbs,
    /// A RoleBinding grants it, and the request is for all namespaces.
    pub is_granted_too_narrowly: bool,
    program: &'a ShippedProgram,
    /// Where to add it.
    role: (FileId, &'a RbacRole, Spot),
}

impl<'a> Lack<'a> {
    pub fn all_of(installation: &Installation<'a>, controller: &Controller<'a>) -> Vec<Self> {
        let mut lacks: Vec<Self> = Vec::new();
        // The needs come gravest first.
        for (resource, need) in &controller.needs {
            let verbs = refused(controller, resource, need, need.is_cluster_wide);
            if verbs.is_empty() {
                continue;
            }
            match (
                lacks.iter_mut().find(|lack| lack.resource == *resource),
                role_for(controller, resource, need),
            ) {
                (Some(known), _) => known.verbs |= verbs,
                (None, Some(role)) => lacks.push(Self {
                    resource: resource.clone(),
                    verbs,
                    need: need.clone(),
                    verbs_of_need: verbs,
                    is_granted_too_narrowly: refused(controller, resource, need, false).is_empty(),
                    program: controller.program,
                    role,
                }),
                (None, None) => {}
            }
        }
        lacks.retain(|lack| {
            let (group, name) = (lack.resource.group.as_deref(), &lack.resource.name);
            // The chart itself switches leader election on, so it must grant the lock too.
            let is_optional = lack.need.cause != Cause::LeaderElection
                && installation.may_grant_with_other_values(controller.file, name);
            !is_optional && !group.is_some_and(|group| installation.has_finding_about(group, name))
        });
        lacks
    }

    /// Adds the finding at the call, with the role and the advice. The caller says what breaks.
    pub fn report<'f>(
        &self,
        findings: &'f mut ScopeFindings,
        review: &AccessReview<'_, 'a>,
    ) -> Draft<'f> {
        let (installation, (role_file, role, spot)) = (review.installation, self.role);
        let (shown, verbs): (_, Vec<_>) =
            (self.resource.shown(), self.verbs.iter().map(Verb::as_str).collect());
        let scope = if self.is_granted_too_narrowly { " in all namespaces" } else { "" };
        let owner = match (role.is_of_a_bundle, role.is_cluster_role) {
            (true, _) => "the bundle's permissions for",
            (_, true) => "the ClusterRole",
            (_, false) => "the Role",
        };
        let does = if role.is_of_a_bundle { "do" } else { "does" };
        let headline = format!(
            "this needs {} on `{shown}`{scope}, which {owner} `{}` {does} not allow",
            words::listed(&verbs),
            role.name.text
        );
        let subject = match self.resource.group.as_deref() {
            Some(group) if !group.is_empty() => format!("{}.{group}", self.resource.name),
            _ => self.resource.name.clone(),
        };
        let site = &self.need.site;
        findings
            .add(review.file_of(self.program, site), Place::span(site.span.clone()), headline)
            .subject(Subject::object("Resource", &subject))
            .digests(verbs.iter().map(|verb| FaultDigest::of([*verb])).collect())
            .related(Some(role_file), installation.place(role_file, spot), "this role lacks it")
            .help(self.help(installation, &verbs))
    }

    fn help(&self, installation: &Installation<'_>, verbs: &[&str]) -> String {
        let ((file, role, _), name) = (self.role, &self.resource.name);
        let group = match self.resource.group.as_deref() {
            Some("") => "\"\"",
            Some(group) => group,
            None => "GROUP",
        };
        let is_generated = role.is_of_a_bundle
            || installation.surroundings.is_generated_role(file, &role.name.text);
        let has_markers =
            || installation.surroundings.go(file).is_some_and(|code| !code.markers.is_empty());
        match is_generated && has_markers() {
            true => format!(
                "add `// +kubebuilder:rbac:groups={group},resources={name},verbs={}`, and generate the role again",
                verbs.join(";")
            ),
            false => format!(
                "add the rule `{{apiGroups: [{group}], resources: [{name}], verbs: [{}]}}`",
                verbs.join(", ")
            ),
        }
    }
}

fn refused(
    controller: &Controller<'_>,
    resource: &ResolvedResource,
    need: &Need,
    is_cluster_wide: bool,
) -> Verbs {
    // `system:basic-user` lets everyone ask about themselves.
    if need.cause == Cause::Incidental || resource.name.starts_with("selfsubject") {
        return Verbs::NONE;
    }
    let namespaces = if is_cluster_wide { Namespaces::All } else { Namespaces::Unknown };
    let is_refused = |verb: &Verb| {
        let name = match verb {
            Verb::Create if need.subresource.is_none() && need.cause != Cause::ApplyCreates => {
                ObjectName::None
            }
            Verb::List | Verb::Watch if need.is_cluster_wide => ObjectName::None,
            _ => need.name.as_deref().map_or(ObjectName::Unknown, ObjectName::Is),
        };
        let is_switched_off = || {
            let mut rules = controller.grants.rules();
            rules
                .any(|(_, rule)| rule.switched_off_verbs.has(*verb) && resource.is_covered_by(rule))
        };
        !resource.is_allowed(&controller.grants, *verb, (namespaces, name)) && !is_switched_off()
    };
    match need.other_verbs {
        Some(others) if !others.iter().any(|verb| is_refused(&verb)) => Verbs::NONE,
        _ => need.verbs.iter().filter(is_refused).collect(),
    }
}

/// The role that names the resource, or else the largest of the right scope.
fn role_for<'a>(
    controller: &Controller<'a>,
    resource: &ResolvedResource,
    need: &Need,
) -> Option<(FileId, &'a RbacRole, Spot)> {
    let wants_namespace = need.cause == Cause::LeaderElection;
    let candidates = controller.grants.roles.iter().map(|grant| {
        let covering = grant.rules().filter(|rule| resource.is_covered_by(rule));
        let word =
            covering.flat_map(|rule| &rule.resources).find(|word| *word.text == resource.name);
        let is_of_use = grant.namespace.is_none() || !need.is_cluster_wide;
        let rank = (
            is_of_use,
            word.is_some(),
            grant.namespace.is_some() == wants_namespace,
            grant.rules().count(),
        );
        (rank, (grant.file, grant.role, word.map_or(grant.role.name.spot, |word| word.spot)))
    });
    candidates.max_by_key(|(rank, _)| *rank).map(|(_, role)| role)
}
