//! OLM bundles: a ClusterServiceVersion against itself, and against the CRDs beside it.

mod bundle;
mod conversion_webhook;
mod descriptor_path;
mod example_refused;
mod examples;
mod invalid_examples;
mod invalid_skip_range;
mod missing_deployment;
mod owned_crd;
mod replaces_itself;
mod summary;
mod undeclared_conversion;
mod unowned_crd;

pub use bundle::{Bundle, BundledCrd, CompiledVersions};
pub use summary::CsvSummary;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &conversion_webhook::RULE,
    &descriptor_path::RULE,
    &example_refused::RULE,
    &invalid_examples::RULE,
    &invalid_skip_range::RULE,
    &missing_deployment::RULE,
    &owned_crd::RULE,
    &replaces_itself::RULE,
    &undeclared_conversion::RULE,
    &unowned_crd::RULE,
];
