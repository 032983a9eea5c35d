//! What goes wrong between a Crossplane XRD and its CRDs. The CRDs themselves get every other rule.

mod lost_key;
mod refused_claim;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&lost_key::RULE, &refused_claim::RULE];
