//! Flux's `healthCheckExprs`, which it parses and never checks: a wrong one holds a release until its timeout.

mod entry;
mod health_expr_comparison;
mod health_expr_field;
mod health_expr_function;
mod health_expr_invalid;
mod health_expr_kind;
mod health_expr_masked;
mod health_expr_no_match;
mod health_expr_result;
mod health_exprs_ignored;

use crate::rule::Check;
use crate::{Command, Rule};

pub(crate) const RULES: &[&Rule] = &[
    &health_expr_comparison::RULE,
    &health_expr_field::RULE,
    &health_expr_function::RULE,
    &health_expr_invalid::RULE,
    &health_expr_kind::RULE,
    &health_expr_masked::RULE,
    &health_expr_no_match::RULE,
    &health_expr_result::RULE,
    &health_exprs_ignored::RULE,
];

/// For the rules that `entry::check` calls once it has parsed an entry.
const ON_EACH_ENTRY: Check = Check::Elsewhere(&[Command::Audit, Command::Health]);
