//! What Go's libraries accept and print.
//!
//! Internal to crdvet: this API may change in any release.
