//! A CRD as a whole: its API version, its copies, and what the server does not keep of it.

mod copies_differ;
mod incomplete_status;
mod placeholder_ca_bundle;
mod unstored_zero;
mod v1beta1_removed;

pub(crate) use placeholder_ca_bundle::is_injector;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &copies_differ::RULE,
    &incomplete_status::RULE,
    &placeholder_ca_bundle::RULE,
    &unstored_zero::RULE,
    &v1beta1_removed::RULE,
];
