//! Whether the tools that wait for an object can read its status.

mod condition_fields;
mod condition_status_enum;
mod condition_status_type;
mod conditions_not_keyed;
mod conditions_shape;
mod missing_subresource;
mod observed_generation;
mod observed_generation_type;
mod shape;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &condition_fields::RULE,
    &condition_status_enum::RULE,
    &condition_status_type::RULE,
    &conditions_not_keyed::RULE,
    &conditions_shape::RULE,
    &missing_subresource::RULE,
    &observed_generation::RULE,
    &observed_generation_type::RULE,
];
