//! Admission policies and their bindings: the server's verdict, and what it does not check.

mod audited;
mod kinds;
mod reads;

mod comparison;
mod missing_policy;
mod no_resource;
mod null_object;
mod params;
mod refused;
mod unguarded_field;
mod unknown_field;

use crdvet_apiserver::Verdict;

pub(crate) use audited::AuditedPolicy;
pub use audited::Surroundings;
pub use kinds::Catalog;
pub(crate) use kinds::{built_in_scope, set_default_namespace};

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[
    &comparison::RULE,
    &missing_policy::RULE,
    &no_resource::RULE,
    &null_object::RULE,
    &params::RULE,
    &refused::RULE,
    &unguarded_field::RULE,
    &unknown_field::RULE,
];

/// Why a policy leaves the verdict on an object open, if one does.
pub(crate) fn why_undecided(verdict: &Verdict) -> Option<String> {
    let (policy, unknown) = verdict.undecided_by()?;
    Some(format!("the admission policy `{policy}` depends on {unknown}"))
}
