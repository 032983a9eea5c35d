//! One module for each command.

pub(crate) mod audit;
pub(crate) mod explain;
