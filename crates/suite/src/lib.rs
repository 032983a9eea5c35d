//! Test suites in the format of openshift/api: reads them, replays their cases on the model of the
//! server, measures what they cover and notice, and writes a starting one. It gives facts, and opens no file.
//!
//! Internal to crdvet: this API may change in any release.

mod case;
mod client;
mod coverage;
mod expectation;
mod fault;
mod feature_gates;
mod format;
mod lost;
mod mutation;
mod new_case;
mod object;
mod patch;
mod policies;
mod replay;
mod site;
mod starting;
mod suite;
mod witness;

pub use case::TestCase;
pub use coverage::made_to_fail;
pub use expectation::Surprise;
pub use fault::{Malformation, SuiteFault};
pub use feature_gates::FeatureGates;
pub use format::{EXPECTATION_KEYS, json_schema};
pub use lost::{LeftOutReason, faults_between_suites};
pub use mutation::{
    ExpressionEdit, Fates, Mutant, Mutation, MutationProgress, Survivor, survivors,
};
pub use new_case::{NewCase, Purpose, cases_to_yaml, on_one_line};
pub use policies::{PolicyMeasure, PolicyMutant, PolicyMutation, PolicyWitness};
pub use replay::{CaseFailure, CaseOutcome, ExpectedWording, Replay, Replayer};
pub use starting::{StartingCases, Theme};
pub use suite::{CrdReference, Suite, suites_in};
pub use witness::Witness;
