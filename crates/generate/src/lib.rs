//! controller-gen's generators, and how their output differs from what is committed. It opens no file.
//!
//! A [`Generator`] makes [`Artifact`]s from Go source alone. Only an artifact's [`Content`] sees the committed
//! file: to fill the gaps that types with no source leave, and to compare.
//!
//! Internal to crdvet: this API may change in any release.

mod artifact;
mod manifests;
mod rbac;
mod webhook;
pub mod yaml;

pub use artifact::{
    Artifact, Committed, Content, Context, Difference, Drift, Fact, Failure, Generator, Header,
};
pub use manifests::{FieldDifference, ManifestFact, ObjectName};
pub use rbac::{Permission, PermissionTarget, RbacGenerator};
pub use webhook::WebhookGenerator;
