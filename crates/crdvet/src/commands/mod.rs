//! One module for each command.

pub(crate) mod audit;
pub(crate) mod diff;
pub(crate) mod drift;
pub(crate) mod explain;
pub(crate) mod export;
pub(crate) mod generate;
pub(crate) mod go_source;
pub(crate) mod health;
pub(crate) mod suggest;
pub(crate) mod test;
pub(crate) mod validate;
