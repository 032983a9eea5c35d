//! Roles and bindings, and what they allow, after `plugin/pkg/auth/authorizer/rbac` in Kubernetes.

mod policy;
mod role;
mod rule;
mod verbs;

pub use policy::{Grant, Grants, Policy};
pub use role::{Binding, RbacRole};
pub use rule::{AccessRequest, AccessRule, Namespaces, ObjectName};
pub use verbs::{Verb, Verbs};

pub const AUTH_DELEGATOR: &str = "system:auth-delegator";
pub const AUTH_READER: &str = "extension-apiserver-authentication-reader";

pub const RBAC: &str = "rbac.authorization.k8s.io";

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
