//! The verdicts of kstatus and of Flux's health expressions.
//!
//! Internal to crdvet: this API may change in any release.
