//! What Helm does to a chart and its values.

mod chart_file;
mod crd_deleted;
mod crds_not_upgraded;
mod ignore;
mod object_beside_crd;
mod release;
mod release_size;
mod rendered_number;
mod secret;
mod stray_braces;
mod template_in_crds;
mod template_lines;
mod unread_crd;
mod values;

pub use chart_file::ChartFile;
pub(crate) use chart_file::dependencies;
pub use ignore::HelmIgnore;
pub use release::ChartRelease;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &crd_deleted::RULE,
    &crds_not_upgraded::RULE,
    &object_beside_crd::RULE,
    &release_size::RULE,
    &rendered_number::RULE,
    &stray_braces::RULE,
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
