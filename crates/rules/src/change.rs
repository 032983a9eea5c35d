//! What `diff` and `drift` add to a finding.

pub use crdvet_diff::ChangeClass;
use crdvet_diff::{Hurts, Updates, Witness};

use crate::PackedValue;

#[derive(Clone, Debug)]
pub struct ChangeVerdict {
    pub class: ChangeClass,
    pub hurts: Hurts,
    /// Which updates of stored objects fail, beside creates.
    pub updates: Option<Updates>,
    pub witness: Option<Witness<PackedValue>>,
    /// The side that the finding's own place is on. Its first related place, if any, is on the other.
    pub side: ComparedSide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComparedSide {
    Old,
    New,
}
