//! Data that the server accepts and then drops.

pub(crate) mod pruned_object;
mod versions_differ;

use crate::{Finding, Rule};

pub(crate) const RULES: &[&Rule] = &[&pruned_object::RULE, &versions_differ::RULE];

/// Whether a conversion webhook would mend it.
pub fn lacks_conversion(finding: &Finding) -> bool {
    *finding.rule == versions_differ::RULE
}

/// Whether it is of `data/pruned-object`, which the Go types may answer.
pub fn is_about_fieldless_objects(finding: &Finding) -> bool {
    *finding.rule == pruned_object::RULE
}
