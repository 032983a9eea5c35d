//! Data that the server accepts and then drops.

mod pruned_object;
mod versions_differ;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&pruned_object::RULE, &versions_differ::RULE];
