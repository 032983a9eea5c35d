//! Names by which a CRD's objects cannot be reached.

mod clash;
mod own_name;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&clash::RULE, &own_name::RULE];
