//! What kstatus and Flux say of an object, and will say of a kind.

mod failed;
mod in_progress;
mod ready_too_early;
mod unknown;
mod unnoticed_failure;
mod verdict;

pub(crate) use verdict::ObjectHealth;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &failed::RULE,
    &in_progress::RULE,
    &ready_too_early::RULE,
    &unknown::RULE,
    &unnoticed_failure::RULE,
];
