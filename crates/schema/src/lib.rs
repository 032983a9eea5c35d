//! What a document is, and one lenient schema model for CRDs, OpenAPI and JSON Schema.
//!
//! The model holds whatever was written, valid or not, and tells absent from empty.
//!
//! Internal to crdvet: this API may change in any release.

mod arena;
mod column_path;
mod crd;
mod document;
mod export;
mod generated;
mod import;
mod json_schema;
mod keyword;
mod lookup;
mod manifest;
mod narrowing;
mod olm;
mod openapi;
mod release;
mod schema;
mod xrd;

pub use column_path::{ColumnPathError, ColumnStep, parse_column_path};
pub use crd::{Crd, CrdApi, Version};
pub use document::{Document, DocumentKind};
pub use export::{ExportOptions, Exported, Omission, export};
pub use generated::{PUBLISHED_DOTTED, UNREADABLE, dotted_name};
pub use import::import;
pub use json_schema::JsonSchema;
pub use keyword::{Keyword, Keywords, ListType, Type};
pub use lookup::items;
pub use manifest::{Gvk, Manifest};
pub use narrowing::{unreached_properties, untouched_properties, written_schema};
pub use olm::{ClusterServiceVersion, OwnedCrd, SkipRange, WebhookDefinition, WebhookType};
pub use openapi::{Definition, Flavor, OpenApi};
pub use release::{Release, ReleaseError, Releases};
pub use schema::{Edge, Schema};
pub use xrd::{ClaimFault, LostKey, Xrd, derive_crds};
