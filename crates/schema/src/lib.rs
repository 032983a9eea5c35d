//! What a document is, and one lenient schema model.
//!
//! Internal to crdvet: this API may change in any release.
