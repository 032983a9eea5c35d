//! The judgement of kube-apiserver on CRDs and objects.
//!
//! Internal to crdvet: this API may change in any release.
