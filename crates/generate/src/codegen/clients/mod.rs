//! applyconfiguration-gen, client-gen, lister-gen and informer-gen.

use super::{CodeContext, CodeGenerator, ExpectedFile};

pub enum ClientDifference {}

pub(super) fn expected(_: CodeGenerator, _: &CodeContext<'_>) -> Vec<ExpectedFile> {
    Vec::new()
}
