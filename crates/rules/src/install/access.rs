//! Roles and bindings, and what they allow, after `plugin/pkg/auth/authorizer/rbac` in Kubernetes.

use std::sync::Arc;

use super::parts::{Spot, Workload, WrittenWord};
use super::{Installation, ManifestForm};

pub(crate) struct RbacRole {
    pub name: WrittenWord,
    pub is_cluster_role: bool,
    pub rules: Arc<[AccessRule]>,
    /// An action or an `aggregationRule` adds rules.
    pub is_open: bool,
    /// It comes from a ClusterServiceVersion, and OLM binds it to the service account of its name.
    pub is_of_a_bundle: bool,
}

/// A rule of a role, or of an admission webhook.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct AccessRule {
    pub groups: Vec<WrittenWord>,
    pub resources: Vec<WrittenWord>,
    pub verbs: Verbs,
    /// A webhook's.
    pub versions: Vec<WrittenWord>,
    /// A webhook's, if it has one.
    pub scope: Option<WrittenWord>,
    pub resource_names: Vec<WrittenWord>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Verbs(u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Get,
    List,
    Watch,
    Create,
    Update,
    Patch,
    Delete,
    /// `escalate` or `bind`, which let it grant permissions that it lacks.
    Escalate,
}

pub(crate) struct Binding {
    pub name: WrittenWord,
    /// `None` for a ClusterRoleBinding.
    pub namespace: Option<WrittenWord>,
    pub role: WrittenWord,
    pub is_to_cluster_role: bool,
    /// The name and the namespace of each service account.
    pub accounts: Vec<(WrittenWord, WrittenWord)>,
    /// It has a group or a user that may stand for any service account, or an action adds subjects.
    pub is_open: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct AccessRequest<'a> {
    pub verb: Verb,
    pub group: &'a str,
    /// With its subresource, as in `kilns/status`.
    pub resource: &'a str,
    /// The namespace and the name of one object. `None` asks for all, in the whole cluster.
    pub object: Option<(&'a str, &'a str)>,
}

pub(crate) const AUTH_DELEGATOR: &str = "system:auth-delegator";
pub(crate) const AUTH_READER: &str = "extension-apiserver-authentication-reader";

pub(crate) const RBAC: &str = "rbac.authorization.k8s.io";

impl Verb {
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "get" => Self::Get,
            "list" => Self::List,
            "watch" => Self::Watch,
            "create" => Self::Create,
            "update" => Self::Update,
            "patch" => Self::Patch,
            "delete" => Self::Delete,
            "escalate" | "bind" => Self::Escalate,
            _ => return None,
        })
    }
}

impl Verbs {
    pub fn of<'v>(names: impl Iterator<Item = &'v str>) -> Self {
        let bits = |name| {
            if name == "*" { u8::MAX } else { Verb::parse(name).map_or(0, |verb| 1 << verb as u8) }
        };
        Self(names.map(bits).fold(0, |all, bit| all | bit))
    }

    pub fn has(self, verb: Verb) -> bool {
        self.0 & (1 << verb as u8) != 0
    }

    pub fn writes(self) -> bool {
        self.has(Verb::Update) || self.has(Verb::Patch)
    }

    /// True for a rule with only custom verbs, such as `approve`. Its resource need not exist.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl AccessRule {
    pub fn names_group(&self, group: &str) -> bool {
        self.groups.iter().any(|listed| &*listed.text == group)
    }

    /// The place where it names this very resource.
    pub fn place_of(&self, group: &str, resource: &str) -> Option<Spot> {
        let found = self.resources.iter().find(|listed| &*listed.text == resource);
        found.filter(|_| self.names_group(group)).map(|listed| listed.spot)
    }

    /// As `ResourceMatches` in `pkg/apis/rbac/v1/evaluation_helpers.go`, which knows `*/status` but no `kilns/*`.
    pub fn may_cover(&self, group: &str, resource: &str) -> bool {
        let subresource = resource.split_once('/').map(|(_, subresource)| subresource);
        let is_resource = |listed: &WrittenWord| {
            fits(listed, resource)
                || listed.text.strip_prefix("*/").is_some_and(|name| Some(name) == subresource)
        };
        self.groups.iter().any(|listed| fits(listed, group))
            && self.resources.iter().any(is_resource)
    }

    fn may_allow(&self, request: AccessRequest<'_>) -> bool {
        let is_named = |(_, name)| self.resource_names.iter().any(|listed| fits(listed, name));
        self.verbs.has(request.verb)
            && self.may_cover(request.group, request.resource)
            && (self.resource_names.is_empty() || request.object.is_some_and(is_named))
    }
}

fn fits(word: &WrittenWord, wanted: &str) -> bool {
    match word.known() {
        Some(text) => text == wanted || text == "*",
        None => !word.text.is_empty() || wanted.is_empty(),
    }
}

impl<'a> Installation<'a> {
    /// The roles that are surely bound to a workload's service account.
    pub(crate) fn roles_of(
        &self,
        workload: &'a Workload,
    ) -> impl Iterator<Item = (crate::FileId, &'a RbacRole)> {
        let is_for_workload = |binding: &&Binding| {
            binding.accounts.iter().any(|(name, _)| name.is(&workload.account))
        };
        let bindings: Vec<_> =
            self.bindings().map(|(_, binding)| binding).filter(is_for_workload).collect();
        self.roles().filter(move |(_, role)| match role.is_of_a_bundle {
            true => role.name.is(&workload.account),
            false => bindings.iter().any(|binding| {
                binding.role.is(&role.name) && binding.is_to_cluster_role == role.is_cluster_role
            }),
        })
    }

    /// The bindings that may be to a workload's service account.
    pub(crate) fn bindings_of(&self, workload: &'a Workload) -> impl Iterator<Item = &'a Binding> {
        let is_for_workload = |(name, namespace): &(WrittenWord, WrittenWord)| {
            name.may_be(&workload.account)
                && self.may_be_same_namespace(namespace, &workload.namespace)
        };
        self.bindings()
            .map(|(_, binding)| binding)
            .filter(move |binding| binding.is_open || binding.accounts.iter().any(is_for_workload))
    }

    /// False only if the request is surely denied.
    pub(crate) fn may_allow(&self, workload: &'a Workload, request: AccessRequest<'_>) -> bool {
        let reaches = |binding: &&Binding| match (&binding.namespace, request.object) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(bound_in), Some((namespace, _))) => {
                self.form == ManifestForm::Unbuilt
                    || bound_in.known().is_none_or(|name| name == namespace)
            }
        };
        self.bindings_of(workload).filter(reaches).any(|binding| {
            let is_bound = |role: &&RbacRole| {
                role.is_cluster_role == binding.is_to_cluster_role
                    && role.name.may_be(&binding.role)
            };
            let mut roles = self.roles().map(|(_, role)| role).filter(is_bound);
            match &*binding.role.text {
                AUTH_DELEGATOR => request.resource == "subjectaccessreviews",
                AUTH_READER => request.resource == "configmaps" && !binding.is_to_cluster_role,
                _ if !self.has_role_of(binding) => true,
                _ => roles.any(|role| {
                    role.is_open || role.rules.iter().any(|rule| rule.may_allow(request))
                }),
            }
        })
    }

    pub(crate) fn has_role_of(&self, binding: &Binding) -> bool {
        self.roles().any(|(_, role)| {
            role.name.is(&binding.role) && role.is_cluster_role == binding.is_to_cluster_role
        })
    }
}

/// The groups that kube-apiserver serves itself, and OpenShift's.
pub fn is_built_in(group: &str) -> bool {
    matches!(
        group,
        "" | "apps"
            | "autoscaling"
            | "batch"
            | "extensions"
            | "policy"
            | "admissionregistration.k8s.io"
            | "apiextensions.k8s.io"
            | "apiregistration.k8s.io"
            | "authentication.k8s.io"
            | "authorization.k8s.io"
            | "certificates.k8s.io"
            | "coordination.k8s.io"
            | "discovery.k8s.io"
            | "events.k8s.io"
            | "flowcontrol.apiserver.k8s.io"
            | "networking.k8s.io"
            | "node.k8s.io"
            | "rbac.authorization.k8s.io"
            | "resource.k8s.io"
            | "scheduling.k8s.io"
            | "storage.k8s.io"
            | "apps.openshift.io"
            | "config.openshift.io"
            | "image.openshift.io"
            | "route.openshift.io"
            | "security.openshift.io"
    )
}
