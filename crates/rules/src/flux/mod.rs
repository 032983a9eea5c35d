//! What holds up a sync by Flux: health checks, which it parses and never verifies, and the substitution of variables.

mod entry;
mod groups;
mod health_check_kind;
mod health_expr_comparison;
mod health_expr_field;
mod health_expr_function;
mod health_expr_invalid;
mod health_expr_kind;
mod health_expr_masked;
mod health_expr_no_match;
mod health_expr_result;
mod health_exprs_ignored;
mod parser;
mod variable_in_crd;

pub(crate) use entry::ParsedEntry;
pub(crate) use groups::GroupCache;
pub(crate) use health_check_kind::HealthReference;
pub(crate) use parser::EntryParser;
pub use variable_in_crd::Substitution;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &health_check_kind::RULE,
    &health_expr_comparison::RULE,
    &health_expr_field::RULE,
    &health_expr_function::RULE,
    &health_expr_invalid::RULE,
    &health_expr_kind::RULE,
    &health_expr_masked::RULE,
    &health_expr_no_match::RULE,
    &health_expr_result::RULE,
    &health_exprs_ignored::RULE,
    &variable_in_crd::RULE,
];

/// Whether the expressions have no plain fault, so that what they do on sample objects means something.
fn is_sound(parsed: &ParsedEntry<'_>) -> bool {
    parsed.unusable.is_empty()
        && !health_expr_field::reads_undefined_field(parsed)
        && !health_expr_comparison::has_constant_comparison(parsed)
        && health_expr_result::other_results(parsed).next().is_none()
}
