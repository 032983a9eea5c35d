//! What a Go program asks of the Kubernetes API, worked out from its source alone. It opens no file.
//!
//! `flow` follows values from `main` through the project's own code. `libraries` says what the calls that leave
//! that code do. The result is a [`ProgramAccess`], which gives the [`Need`]s of the program as one container starts it.
//!
//! Internal to crdvet: this API may change in any release.

mod access;
mod durations;
mod flow;
mod graph;
mod guard;
mod index;
mod libraries;
mod need;
mod shape;
mod table;
mod value;

pub use access::ProgramAccess;
pub use durations::{ParsedDuration, duration_helpers, may_parse_durations, parsed_durations};
pub use index::{imported_folders, is_cluster_client, may_be_main};
pub use need::{Cause, Group, Need, Needs, Resource, ResourceName};
