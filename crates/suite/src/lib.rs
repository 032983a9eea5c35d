//! Test suites in the format of openshift/api: reads them, replays their cases on the model of the
//! server, measures what they cover, and writes a starting one. It gives facts, and opens no file.
//!
//! Internal to crdvet: this API may change in any release.

mod case;
mod coverage;
mod fault;
mod generate;
mod lost;
mod patch;
mod replay;
mod suite;

pub use case::{HEALTH_STATUSES, TestCase};
pub use coverage::{counted_constraints, made_to_fail};
pub use fault::{Malformation, SuiteFault};
pub use generate::StartingCases;
pub use lost::faults_between_suites;
pub use replay::{CaseFailure, CaseOutcome, Surprise, replay};
pub use suite::{CrdReference, Suite, suites_in};
