//! Finds out what a CEL expression does with the objects that a schema allows, by running it on some.
//!
//! A [`Reading`] tells which [`Places`] of an object an expression looks at. Sample objects are made of
//! those places alone, so few are needed, and whatever a rule claims has happened on one of them.

mod places;
mod reading;
mod samples;

pub(crate) use places::{Declared, PlaceId, Places};
pub(crate) use reading::{Reading, Reference, Variables};
pub(crate) use samples::{Goal, search};
