//! Bytes to one immutable tree with spans.
//!
//! Internal to crdvet: this API may change in any release.
