//! What all the roles and bindings of an installation let one service account do.

use super::{
    AUTH_DELEGATOR, AUTH_READER, AccessRequest, AccessRule, Binding, Namespaces, RbacRole,
};
use crate::workload::Workload;
use crate::written::{ManifestForm, WrittenWord};

/// The RBAC objects that are installed together. `F` says where a role is written.
pub struct Policy<'a, F> {
    pub form: ManifestForm,
    pub roles: Vec<(F, &'a RbacRole)>,
    pub bindings: Vec<&'a Binding>,
}

/// All that one service account may be granted.
pub struct Grants<'a, F> {
    form: ManifestForm,
    /// An aggregated role is followed by those that it takes its rules from.
    pub roles: Vec<Grant<'a, F>>,
    /// The bindings to roles whose rules are not at hand.
    unseen: Vec<&'a Binding>,
}

pub struct Grant<'a, F> {
    pub file: F,
    pub role: &'a RbacRole,
    /// That of its RoleBinding. `None` where it holds in the whole cluster.
    pub namespace: Option<&'a WrittenWord>,
}

impl<'a, F: Copy> Policy<'a, F> {
    /// The roles that are surely bound to a workload's service account.
    pub fn roles_of(&self, workload: &Workload) -> Vec<(F, &'a RbacRole)> {
        let is_for_workload = |binding: &&&Binding| {
            binding.accounts.iter().any(|(name, _)| name.is(&workload.account))
        };
        let is_bound = |(_, role): &(F, &RbacRole)| match role.is_of_a_bundle {
            true => role.name.is(&workload.account),
            false => self.bindings.iter().filter(is_for_workload).any(|bound| bound.is_to(role)),
        };
        self.roles.iter().copied().filter(is_bound).collect()
    }

    /// The bindings that may be to a workload's service account.
    pub fn bindings_of(&self, workload: &Workload) -> impl Iterator<Item = &'a Binding> {
        let is_for_workload = |(name, namespace): &(WrittenWord, WrittenWord)| {
            name.may_be(&workload.account)
                && self.form.may_be_same_namespace(namespace, &workload.namespace)
        };
        let bindings = self.bindings.iter().copied();
        bindings
            .filter(move |binding| binding.is_open || binding.accounts.iter().any(is_for_workload))
    }

    pub fn has_role_of(&self, binding: &Binding) -> bool {
        self.roles.iter().any(|(_, role)| binding.is_to(role))
    }

    pub fn grants(&self, workload: &Workload) -> Grants<'a, F> {
        let mut grants = Grants { form: self.form, roles: Vec::new(), unseen: Vec::new() };
        for &(file, role) in &self.roles {
            if role.is_of_a_bundle && role.name.may_be(&workload.account) {
                grants.roles.push(Grant { file, role, namespace: None });
            }
        }
        for binding in self.bindings_of(workload) {
            let (roles, is_complete) = self.bound_by(binding);
            let namespace = binding.namespace.as_ref();
            grants.roles.extend(roles.iter().map(|&(file, role)| Grant { file, role, namespace }));
            grants.unseen.extend((!is_complete).then_some(binding));
        }
        grants
    }

    /// The roles whose rules a binding may grant, and whether those are all. Aggregation is as in
    /// `pkg/controller/clusterroleaggregation`. If it selects nothing here, its parts are installed separately.
    fn bound_by(&self, binding: &Binding) -> (Vec<(F, &'a RbacRole)>, bool) {
        let manifests = || self.roles.iter().copied().filter(|(_, role)| !role.is_of_a_bundle);
        let mut roles: Vec<_> = manifests().filter(|(_, role)| binding.may_be_to(role)).collect();
        let (mut is_complete, mut next) = (self.has_role_of(binding), 0);
        while let Some(&(_, outer)) = roles.get(next) {
            next += 1;
            let parts: Vec<_> = manifests().filter(|(_, part)| outer.may_aggregate(part)).collect();
            is_complete &= !(outer.is_aggregated() && parts.is_empty());
            for (file, part) in parts {
                if !roles.iter().any(|(_, known)| std::ptr::eq(*known, part)) {
                    roles.push((file, part));
                }
            }
        }
        (roles, is_complete)
    }
}

impl<'a, F: Copy> Grants<'a, F> {
    /// False only if the request is surely denied.
    pub fn may_allow(&self, request: AccessRequest<'_>) -> bool {
        let reaches = |bound_in: Option<&WrittenWord>| match (bound_in, request.namespaces) {
            (None, _) | (_, Namespaces::Unknown) => true,
            (Some(_), Namespaces::All) => false,
            (Some(bound_in), Namespaces::One(namespace)) => {
                self.form == ManifestForm::Unbuilt
                    || bound_in.known().is_none_or(|name| name == namespace)
            }
        };
        let mut roles = self.roles.iter().filter(|grant| reaches(grant.namespace));
        let mut unseen = self.unseen.iter().filter(|binding| reaches(binding.namespace.as_ref()));
        roles.any(|grant| grant.role.is_open || grant.rules().any(|rule| rule.may_allow(request)))
            || unseen.any(|binding| unseen_role_may_allow(binding, request))
    }

    /// The rules that are at hand.
    pub fn rules(&self) -> impl Iterator<Item = (&Grant<'a, F>, &'a AccessRule)> {
        self.roles.iter().flat_map(|grant| grant.rules().map(move |rule| (grant, rule)))
    }
}

impl<'a, F> Grant<'a, F> {
    /// The cluster overwrites the rules that an aggregated role is written with.
    pub fn rules(&self) -> impl Iterator<Item = &'a AccessRule> + use<'a, F> {
        let role = self.role;
        role.rules.iter().filter(move |_| !role.is_aggregated())
    }
}

/// Some of the roles that every cluster has are known (`bootstrappolicy/policy.go`). Any other may allow anything.
fn unseen_role_may_allow(binding: &Binding, request: AccessRequest<'_>) -> bool {
    match &*binding.role.text {
        AUTH_DELEGATOR => matches!(request.resource, "subjectaccessreviews" | "tokenreviews"),
        AUTH_READER => request.resource == "configmaps" && !binding.is_to_cluster_role,
        "view" => request.verb.only_reads(),
        _ => true,
    }
}
