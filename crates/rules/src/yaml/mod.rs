//! YAML that arrives as something other than what was typed.

mod duplicate_key;
mod lossy_scalar;
mod scalar;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&duplicate_key::RULE, &lossy_scalar::RULE];
