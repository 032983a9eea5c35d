//! OLM: a ClusterServiceVersion against itself and the CRDs beside it, and the catalog that it is in.

mod bundle;
mod bundle_too_large;
mod conversion_webhook;
mod crd_clash;
mod descriptor_path;
mod example_refused;
mod examples;
mod invalid_catalog;
mod invalid_examples;
mod invalid_skip_range;
mod missing_deployment;
mod no_upgrade_path;
mod owned_crd;
mod replaces_itself;
mod summary;
mod undeclared_conversion;
mod unowned_crd;

pub use bundle::{Bundle, BundledCrd, CompiledVersions};
pub use crd_clash::{CrdOwner, SharedCrd};
pub use no_upgrade_path::{ReleasedCsv, StuckRelease};
pub use summary::CsvSummary;

use crate::{FileId, Rule};

/// What takes more than one bundle to see, or all the files of one.
#[derive(Clone, Copy)]
pub enum CatalogFact<'a> {
    Refused(&'a crdvet_deploy::olm::Refusal<'a, FileId>),
    Stuck(&'a StuckRelease<'a>),
    Shared(&'a SharedCrd<'a>),
    /// A bundle near or past OLM's limit, with its packed size.
    Large(FileId, crdvet_schema::ClusterServiceVersion<'a>, usize),
}

pub(crate) const RULES: &[&Rule] = &[
    &bundle_too_large::RULE,
    &conversion_webhook::RULE,
    &crd_clash::RULE,
    &descriptor_path::RULE,
    &example_refused::RULE,
    &invalid_catalog::RULE,
    &invalid_examples::RULE,
    &invalid_skip_range::RULE,
    &missing_deployment::RULE,
    &no_upgrade_path::RULE,
    &owned_crd::RULE,
    &replaces_itself::RULE,
    &undeclared_conversion::RULE,
    &unowned_crd::RULE,
];
