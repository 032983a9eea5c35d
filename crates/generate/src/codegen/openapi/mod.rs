//! openapi-gen (kube-openapi's `pkg/generators`): the file of definitions, and each package's file of model names.

mod comments;
mod committed;
mod compare;
mod defaults;
mod definitions;
mod difference;
mod enums;
mod extensions;
mod inputs;
mod model_names;
mod models;
mod package;
mod release;
mod schema;
mod universe;
mod validations;

use std::sync::Arc;

use crdvet_gosource::openapi;

pub use definitions::{Coverage, Definitions};
pub use difference::{
    KeywordDifference, MissingModels, ModelChange, ModelDifference, NameDifference, StaleModel,
};
pub use schema::ModelShape;

use super::{CodeContext, CodeGenerator, ExpectedFile};

pub(super) fn expected(context: &CodeContext<'_>) -> Vec<ExpectedFile> {
    let (program, mut files) = (context.program, Vec::new());
    let (mut name_files, mut named_packages) = (Vec::new(), Vec::new());
    for path in context.outputs_of(CodeGenerator::OpenApi) {
        let Some(bytes) = program.files().read(path) else { continue };
        if !openapi::declares_definitions(&bytes) {
            name_files.push(path);
            continue;
        }
        let tree = Arc::new(openapi::read_outside_dependencies(program.files(), path, bytes));
        let definitions = Definitions::new(program, path, tree, context.tagged);
        named_packages.extend(definitions.packages_named_by_method());
        files.push(ExpectedFile { path: path.to_owned(), content: Box::new(definitions) });
    }
    files.extend(model_names::expected(program, &name_files, named_packages));
    files
}
