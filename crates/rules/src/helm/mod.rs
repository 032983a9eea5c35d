//! What Helm does to a chart and its values.

mod release_size;
mod rendered_number;
mod template_in_crds;
mod unread_crd;

use crate::Rule;

pub(crate) const RULES: &[&Rule] =
    &[&release_size::RULE, &rendered_number::RULE, &template_in_crds::RULE, &unread_crd::RULE];
