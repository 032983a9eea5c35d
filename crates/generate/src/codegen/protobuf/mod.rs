//! go-to-protobuf.

use super::{CodeContext, ExpectedFile};

pub enum ProtoDifference {}

pub(super) fn expected(_: &CodeContext<'_>) -> Vec<ExpectedFile> {
    Vec::new()
}
