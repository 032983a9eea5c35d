//! Paths and names in a CRD that lead nowhere, or to the wrong type.

pub(crate) mod lookup;
mod printer_column;
mod required_name;
mod scale;
mod scale_unset;

use crate::Rule;

pub(crate) const RULES: &[&Rule] =
    &[&printer_column::RULE, &required_name::RULE, &scale::RULE, &scale_unset::RULE];
