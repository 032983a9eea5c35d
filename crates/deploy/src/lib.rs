//! What Helm, kustomize, Flux and OLM deliver to a cluster, worked out without them. It opens no file.
//!
//! Internal to crdvet: this API may change in any release.

pub mod built_in_apis;
pub mod helm;
pub mod kustomize;
pub mod olm;
pub mod rbac;
pub mod workload;
pub mod written;
