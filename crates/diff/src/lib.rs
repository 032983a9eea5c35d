//! The facts of a change between two schemas, with witnesses; no levels.
//!
//! Internal to crdvet: this API may change in any release.

mod cel;
mod change;
mod crd;
mod json_schema;
mod log;
mod openapi;
mod pair;
mod refusal;
mod schema;
mod unclaimed;
pub mod upgrade;
mod witness;
mod wording;

pub use change::{Change, ChangeClass, Hurts, Loss, Topic, Updates};
pub use crd::{compare_crds, compare_crds_without_docs, crd_added, crd_removed};
pub use json_schema::{Presence, compare_json_schemas, json_schema_on_one_side};
pub use openapi::{compare_openapi, compare_referenced};
pub use witness::{Witness, find_witnesses, prove};
