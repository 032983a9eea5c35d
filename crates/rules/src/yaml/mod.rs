//! YAML that arrives as something other than what was typed.

mod duplicate_key;
mod lossy_scalar;
mod parser_disagreement;
mod scalar;

use crate::Rule;

pub(crate) const RULES: &[&Rule] =
    &[&duplicate_key::RULE, &lossy_scalar::RULE, &parser_disagreement::RULE];

pub(crate) use duplicate_key::joined_documents;
pub(crate) use lossy_scalar::{changed_value, is_reported_as_lossy};
pub(crate) use scalar::{is_helm_value, locate, schema_field, step_name};
