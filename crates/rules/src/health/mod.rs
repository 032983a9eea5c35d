//! What kstatus and Flux say of an object, and will say of a kind.

mod ready_too_early;
mod verdict;

pub use verdict::report;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &verdict::FAILED,
    &verdict::IN_PROGRESS,
    &ready_too_early::RULE,
    &verdict::UNKNOWN,
    &verdict::UNNOTICED,
];
