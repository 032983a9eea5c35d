//! Admission policies: the server's verdict on one, and what the installed ones do to a request.
//!
//! A [`Cluster`] holds the policies with their bindings, parameters and Namespaces. An [`AdmissionChain`]
//! takes a request through them in the server's order: mutating policies, the schema, validating policies.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/policy`.

mod activation;
mod chain;
mod cluster;
mod creation;
mod definition;
mod expression;
mod json_patch;
mod matching;
mod mutating;
mod params;
mod patch_value;
mod report;
mod request;
mod selector;
mod validating;
mod variable_types;

pub use chain::AdmissionChain;
pub use cluster::{Cluster, KindCatalog, param_kind};
pub use crdvet_cel::{AccessCheck, Authorizer};
pub use creation::{PolicyObjection, policy_objections};
pub use definition::{Binding, Policy, PolicyKind};
pub use expression::{Expression, ExpressionRole};
pub use matching::{MatchResources, ResourceRule};
pub use report::{DeniedBy, PolicyFault, PolicyTrace, Reached, StatusReason, Unknown};
pub(crate) use request::Attributes;
pub use request::{Operation, Requester, ServedKind, built_in_plural};
use serde_json::Value;

/// Whether `ObjectMeta` has a field of this name.
pub fn is_metadata_field(name: &str) -> bool {
    matches!(crate::metadata::OBJECT_META, crate::decode::GoType::Struct(_, field) if field(name).is_some())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn texts(value: &Value) -> Vec<String> {
    items(value).iter().map(|item| text(item).to_owned()).collect()
}

/// `None` for a field that is absent or null, which is a nil pointer to the server.
fn present(value: &Value) -> Option<&Value> {
    Some(value).filter(|value| !value.is_null())
}
