//! The kinds that a policy can name: those of CRDs, and the server's own.

use crdvet_apiserver::policy::KindCatalog;
use crdvet_deploy::built_in_apis;
use crdvet_schema::{Crd, Gvk};
use serde_json::Value;

use crate::Crds;

/// The kinds that k8s.io/api, kube-aggregator and apiextensions-apiserver mark `genclient:nonNamespaced`.
const CLUSTER_SCOPED: &str = "APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding \
    ClusterTrustBundle ComponentStatus CustomResourceDefinition DeviceClass DeviceTaintRule FlowSchema IPAddress \
    IngressClass MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node \
    PersistentVolume PriorityClass PriorityLevelConfiguration ResourcePoolStatusRequest ResourceSlice RuntimeClass \
    SelfSubjectAccessReview SelfSubjectReview SelfSubjectRulesReview ServiceCIDR StorageClass StorageVersion \
    StorageVersionMigration SubjectAccessReview TokenReview ValidatingAdmissionPolicy \
    ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass";

/// The CRDs of a run, and the server's own kinds.
pub struct Catalog<'a>(pub &'a dyn Crds);

impl KindCatalog for Catalog<'_> {
    fn crds_in(&self, group: &str) -> Vec<Crd<'_>> {
        self.0.in_group(group)
    }

    fn built_in_scope(&self, kind: &Gvk) -> Option<bool> {
        built_in_scope(kind)
    }
}

/// Whether a kind of the server's own is namespaced. `None` for any other kind.
pub(crate) fn built_in_scope(kind: &Gvk) -> Option<bool> {
    built_in_apis::find(&kind.api_version(), &kind.kind)?;
    Some(CLUSTER_SCOPED.split(' ').all(|listed| listed != kind.kind))
}

/// An OpenAPI model does not tell its kind's scope, by which policies are matched.
pub(crate) fn set_default_namespace(kind: &Gvk, object: &mut Value) {
    if let (Some(true), Some(Value::Object(metadata))) =
        (built_in_scope(kind), object.get_mut("metadata"))
    {
        metadata.entry("namespace").or_insert("default".into());
    }
}
