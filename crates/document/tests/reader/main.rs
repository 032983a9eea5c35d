//! The readers against kubectl's recorded verdicts, against each other, and past their limits.

mod conformance;
