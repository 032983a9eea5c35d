//! OLM's catalogs: which releases they offer, and which upgrades to which.

mod bundle;
mod catalog;
mod channel;
mod graph;
mod validation;

pub use bundle::{BundleAnnotations, MOST_PACKED_BYTES, UpdateGraph, packed_size_if_large};
pub use catalog::{CatalogBundle, CatalogFile, CatalogPackage};
pub use channel::{Channel, ChannelEntry, Written};
pub use graph::{DeadEnd, DeadEndCause, GraphRelease, GraphSources, UpgradeGraph};
pub use validation::{CatalogFault, PackageBlobs, Refusal};
