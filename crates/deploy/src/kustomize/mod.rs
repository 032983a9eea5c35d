//! `kustomize build`, after kubernetes-sigs/kustomize 5.8 with plugins and Helm off.
//!
//! A value is copied from its file only when something edits it, and remembers where it was written. What cannot
//! be worked out is a [`Hole`] in an object, or a [`Gap`] in the build.

mod build;
mod field_spec;
mod generators;
mod images;
mod json_patch;
mod kustomization;
mod merge;
mod object;
mod patch;
mod references;
mod replacements;
mod selector;
mod source;
mod transformers;
mod value;

pub use build::{Build, Gap, GapCause, build};
pub use kustomization::Kustomization;
pub use object::{Hole, Object};
pub use patch::FluxPatches;
pub use source::{Files, Site, Source, SourceId};
pub use value::HoleCause;

/// Why kustomize gives up at a step.
type Failure = &'static str;
