//! The words of `openapi/stale-model` for the names of models.

use crdvet_generate::codegen::openapi::NameDifference;

use super::stale_model::{DOES_NOT_COMPILE, Wording};
use crate::words::{count, listed};

/// The keys of a file of definitions have the wrong form.
pub(super) fn about_keys(import_path: &str, is_named_in_go: bool) -> Wording {
    match is_named_in_go {
        true => Wording::new(
            format!(
                "this file has the models of {import_path} under their import path, and the package gives them names"
            ),
            "the server asks for a model by its `OpenAPIModelName`, and stops at start-up: cannot find model definition",
        ),
        false => Wording::new(
            format!(
                "this file calls `OpenAPIModelName` on the types of {import_path}, which has no `+k8s:openapi-model-package`"
            ),
            "the next run of the generator publishes them under their import path, which clients cannot follow",
        ),
    }
}

/// The keys of a file of definitions are of a package that is not there.
pub(super) fn about_package(import_path: &str, successor: Option<&str>) -> Wording {
    let fate = successor.map_or("is gone".to_owned(), |successor| format!("is now {successor}"));
    Wording::new(
        format!("this file has models of {import_path}, which {fate}"),
        "an import of it does not compile, and a server that asks for its types by another path stops at start-up",
    )
}

/// A package's file of model names differs.
pub(super) fn about_methods(difference: &NameDifference) -> Wording {
    let (headline, because) = match difference {
        NameDifference::Missing(types) => (
            format!("`OpenAPIModelName` is not generated for {}", listed(types)),
            "generated OpenAPI that calls it does not compile, or gets the name of a struct that the type embeds",
        ),
        NameDifference::LeftOver { type_name, is_type_gone: true } => (
            format!("this file names the model of the type `{type_name}`, which is gone"),
            DOES_NOT_COMPILE,
        ),
        NameDifference::LeftOver { type_name, .. } => (
            format!("the generator no longer writes `OpenAPIModelName` for `{type_name}`"),
            "the server asks for the model by this name, and the next run of the generator gives it another",
        ),
        NameDifference::Redeclared(type_name) => (
            format!("`OpenAPIModelName` of `{type_name}` is both generated and written by hand"),
            DOES_NOT_COMPILE,
        ),
        NameDifference::Renamed { committed, expected, count: renamed } => {
            let more = if *renamed > 1 {
                format!(" ({})", count(*renamed, "model"))
            } else {
                String::new()
            };
            (
                format!("the tag gives the name `{expected}`, and this file `{committed}`{more}"),
                "the server publishes the old name, and generated clients name their types by it",
            )
        }
    };
    Wording::new(headline, because)
}
