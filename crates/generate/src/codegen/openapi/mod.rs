//! openapi-gen.

use super::{CodeContext, ExpectedFile};

pub(super) fn expected(_: &CodeContext<'_>) -> Vec<ExpectedFile> {
    Vec::new()
}
