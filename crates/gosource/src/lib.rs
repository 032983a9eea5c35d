//! Go modules, types and markers, to the schemas that they stand for. It models controller-gen and
//! encoding/json, opens no file, and needs no Go.
//!
//! Internal to crdvet: this API may change in any release.

mod access_markers;
mod built_in;
mod client;
mod crd;
mod dead_markers;
pub mod files;
mod generator;
mod markers;
mod module;
pub mod openapi;
mod package;
mod program;
mod release;
pub mod syntax;

pub use access_markers::{AccessMarker, UnreadableMarker};
pub use client::{ClientFacts, Disagreement, Hazard, MissingConstant, Suspect};
pub use crd::{
    ApiKind, Edits, GeneratedCrd, GeneratorSettings, GoSource, KindDrift, KindPair, KindVersion,
    Provenance, SourceKind, Unseen, api_kinds, compare_kinds, may_hold_api,
};
pub use dead_markers::{DeadCause, DeadMarker, MarkerRepair, dead_access_markers};
pub use files::SourceFiles;
pub use generator::{Gap, Generator, GeneratorFailure, GeneratorObstacle, Generators, Misuse};
pub use markers::{
    MarkerDefinition, MarkerError, MarkerOutput, MarkerTarget, marked_groups, parse_marker,
};
pub use module::Module;
pub use package::{GoPackage, Owner, TypeRef};
pub use program::{Dependencies, Program, UnknownType};
pub use release::{GeneratorRelease, release};
pub use syntax::Site;
