//! Go's syntax, modules, types and markers, and what openapi-gen writes. It opens no file, and needs no Go.
//!
//! Internal to crdvet: this API may change in any release.

mod access_markers;
pub mod built_in;
pub mod files;
pub mod markers;
mod module;
pub mod openapi;
mod package;
mod program;
mod release;
pub mod syntax;

pub use access_markers::{AccessMarker, UnreadableMarker};
pub use files::SourceFiles;
pub use markers::{
    MarkerDefinition, MarkerError, MarkerOutput, MarkerTarget, marked_groups, parse_marker,
};
pub use module::{Module, PackageLocation};
pub use package::{GoPackage, Owner, TypeRef, is_version_name};
pub use program::{Basic, Dependencies, MAX_INDIRECTIONS, Program, ResolvedType, UnknownType};
pub use release::{GeneratorRelease, release};
pub use syntax::Site;
