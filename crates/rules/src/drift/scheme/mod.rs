//! The drift of the generated functions that a scheme calls.

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[];
