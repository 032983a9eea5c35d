//! A CRD as a whole: its API version, its size and its names.

mod copies_differ;
mod incomplete_status;
mod v1beta1_removed;

use crate::Rule;

pub(crate) const RULES: &[&Rule] =
    &[&copies_differ::RULE, &incomplete_status::RULE, &v1beta1_removed::RULE];
