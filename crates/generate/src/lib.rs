//! controller-gen's and code-generator's generators, and how their output differs from what is committed. It
//! opens no file.
//!
//! A [`Generator`] makes [`Artifact`]s from Go source alone. Only an artifact's [`Content`] sees the committed
//! file: to fill the gaps that types with no source leave, and to compare.
//!
//! Internal to crdvet: this API may change in any release.

mod arguments;
mod artifact;
mod client;
pub mod codegen;
mod crd;
mod dead_markers;
mod manifests;
mod object;
mod parser;
mod rbac;
mod webhook;
pub mod wiring;

pub use arguments::{ArgumentError, Arguments, GeneratorKind, OutputRule, Request};
pub use artifact::{
    Artifact, Committed, Comparable, Content, Context, Difference, Drift, Fact, Failure, Generator,
    Header,
};
pub use client::{
    ClientFacts, Disagreement, EmptyStructs, Hazard, Mismatch, MissingConstant, Suspect, TypedCrd,
};
pub use crd::{
    ApiKind, CrdFamily, CrdFile, CrdGenerator, CrdOptions, Edits, GeneratedCrd, GeneratorSettings,
    GoSource, ImportedType, KindDrift, KindKey, KindPair, KindVersion, Provenance, SourceKind,
    Unseen, api_kinds, compare_kinds, imported_types, may_hold_api,
};
pub use dead_markers::{DeadCause, DeadMarker, MarkerRepair, RepairFit, dead_access_markers};
pub use manifests::{FieldDifference, ManifestFact, ObjectName};
pub use object::{CopyDifference, CopyFault, CopyMethod, ObjectGenerator};
pub use parser::{CrdParser, CrdParsers, Gap, GeneratorFailure, GeneratorObstacle, Misuse};
pub use rbac::{Permission, PermissionTarget, RbacGenerator};
pub use webhook::WebhookGenerator;
