//! Schemas that nothing can satisfy.

mod crossed_bounds;
mod enum_type;
mod integer_bounds;
mod unmatchable_pattern;

use crate::Rule;

pub(crate) const RULES: &[&Rule] =
    &[&crossed_bounds::RULE, &enum_type::RULE, &integer_bounds::RULE, &unmatchable_pattern::RULE];
