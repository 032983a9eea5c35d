//! What `crdvet test` reports. `crdvet-suite` finds the facts; this words them.

mod case_names;
mod constraints;
mod coverage;
mod failed;
mod malformed;
pub(crate) mod mutants;
mod mutation_score;
mod starting;
mod unnoticed_change;

use std::fmt::Display;

use crdvet_document::{Fault, Node, Tree};
use crdvet_suite::{Malformation, Mutant, NewCase, PolicyWitness, SuiteFault, Surprise, TestCase};

pub use constraints::{CountedConstraint, Coverage, SuiteCoverage};
pub use mutants::{EquivalentMutant, MutationScore, SuiteFates};
pub use starting::StartingSuite;

use crate::{Finding, Place, Rule};

pub(crate) const RULES: &[&Rule] = &[
    &failed::RULE,
    &malformed::RULE,
    &coverage::RULE,
    &unnoticed_change::RULE,
    &mutation_score::RULE,
];

/// One thing that came of running suites.
#[derive(Clone, Copy)]
pub(crate) enum SuiteOutcome<'a> {
    /// A file that is named as a suite is something else, which is given in words.
    NotASuite(&'a str),
    Malformed(&'a SuiteFault<'a>),
    /// A mistake that loses cases, but which openshift/api's harness accepts.
    Tolerated(&'a SuiteFault<'a>),
    /// The node names a CRD that the cases cannot be run on.
    NoCrd(Node<'a>, MissingCrd<'a>),
    Failed(&'a TestCase<'a>, &'a Surprise<'a>),
    /// The suites make fewer constraints fail than `least` per cent. `first` is one that they leave.
    LowCoverage {
        percent: f64,
        least: f64,
        uncovered: usize,
        first: Place,
    },
    /// No case notices a mutant, which changes `source`. The witness would.
    Unnoticed {
        source: Node<'a>,
        mutant: &'a Mutant,
        witness: Option<&'a NewCase>,
    },
    /// Likewise for a `change` at a byte of a policy's expression. There is no witness if no case gets to that.
    UnnoticedInPolicy {
        source: Node<'a>,
        offset: usize,
        change: &'a str,
        policy: &'a str,
        witness: Option<&'a PolicyWitness>,
    },
    /// The suites notice fewer mutants than `least` per cent. `first` is one that they leave.
    LowScore {
        percent: f64,
        least: f64,
        survived: usize,
        first: Place,
    },
}

impl<'a> SuiteOutcome<'a> {
    /// For a fault outside the cases.
    pub(crate) fn of_suite(fault: &'a SuiteFault<'a>, is_run_by_harness: bool) -> Self {
        match fault.kind {
            Malformation::DuplicateKey(_) | Malformation::MisplacedCase if is_run_by_harness => {
                Self::Tolerated(fault)
            }
            _ => Self::Malformed(fault),
        }
    }
}

/// Why a suite has no CRD to run on. Each `file` is a name to show.
#[derive(Clone, Copy)]
pub enum MissingCrd<'a> {
    NoneNamed(&'a str),
    Unreadable {
        file: &'a str,
        cause: &'a dyn Display,
    },
    /// The suite is where the harness of openshift/api does not look, and its CRD's file is gone.
    LeftBehind {
        file: &'a str,
    },
    Unparsed {
        file: &'a str,
        tree: &'a Tree,
        fault: &'a Fault,
    },
    NoneInFile {
        file: &'a str,
    },
    /// The server would not take it.
    Refused {
        file: &'a str,
        first_cause: Option<&'a Finding>,
    },
}

/// Rounded down to a tenth, so that 100 means all.
fn percent(part: usize, total: usize) -> f64 {
    (part * 1000).checked_div(total).map_or(100.0, |tenths| tenths as f64 / 10.0)
}
