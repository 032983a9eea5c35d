//! What Helm does to a chart and its values.

mod crd_deleted;
mod crds_not_upgraded;
mod invalid_template;
mod object_beside_crd;
mod release;
mod release_size;
mod rendered_number;
mod stray_braces;
mod stray_file_in_crds;
mod template_in_crds;
mod unread_crd;

use crdvet_deploy::helm::TemplateFault;
use crdvet_document::Tree;

pub use release::{ChartRelease, Manifests};

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &crd_deleted::RULE,
    &crds_not_upgraded::RULE,
    &invalid_template::RULE,
    &object_beside_crd::RULE,
    &release_size::RULE,
    &rendered_number::RULE,
    &stray_braces::RULE,
    &stray_file_in_crds::RULE,
    &template_in_crds::RULE,
    &unread_crd::RULE,
];

/// One chart on both sides of a `diff`.
pub struct ChartUpgrade<'a> {
    pub old: &'a ChartRelease,
    pub new: &'a ChartRelease,
    /// The names of the CRDs that change in more than their documentation.
    pub changed_crds: &'a [&'a str],
}

#[derive(Clone, Copy)]
pub(crate) struct BrokenTemplate<'a> {
    pub written: &'a Tree,
    pub fault: &'a TemplateFault,
}

impl Rule {
    /// Whether its findings in a chart's values hold only for a number that a template prints as it is.
    pub fn is_about_printed_numbers(&self) -> bool {
        *self == rendered_number::RULE
    }
}
