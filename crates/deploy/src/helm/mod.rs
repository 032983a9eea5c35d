//! A chart under its values.
