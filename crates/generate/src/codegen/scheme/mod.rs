//! deepcopy-gen, conversion-gen, defaulter-gen and register-gen: the functions that a scheme calls.

use super::{CodeContext, CodeGenerator, ExpectedFile};

pub enum SchemeDifference {}

pub(super) fn expected(_: CodeGenerator, _: &CodeContext<'_>) -> Vec<ExpectedFile> {
    Vec::new()
}
