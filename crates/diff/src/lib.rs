//! The facts of a change between two schemas, with witnesses.
//!
//! Internal to crdvet: this API may change in any release.
