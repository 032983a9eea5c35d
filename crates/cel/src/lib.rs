//! The Common Expression Language as Kubernetes and Flux run it.
//!
//! Internal to crdvet: this API may change in any release.
