//! Finds out what a CEL expression does with the objects that a schema allows, by running it on some.
//!
//! A [`FieldUsage`] tells which [`FieldSlots`] of an object an expression looks at. Sample objects are made of
//! those slots alone, so few are needed, and whatever a rule claims has happened on one of them.

mod comparison;
mod samples;
mod slots;
mod usage;

pub(crate) use comparison::why_never;
pub(crate) use samples::{Goal, search};
pub(crate) use slots::{Declaration, FieldSlotId, FieldSlots};
pub(crate) use usage::{Access, AccessKind, FieldUsage, LiteralComparison, SlotRef, Variables};
