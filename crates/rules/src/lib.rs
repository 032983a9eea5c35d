//! Findings, and the catalogue of rules.
//!
//! Internal to crdvet: this API may change in any release.
