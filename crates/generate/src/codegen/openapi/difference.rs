//! How openapi-gen's committed files differ from the Go types. `rules` words it.

use crdvet_gosource::openapi::{AbsentPackage, GoName};
use serde_json::Value;

use super::ModelShape;

pub enum ModelDifference {
    /// The file is not Go. This is the parser's message.
    Unreadable(String),
    Missing(MissingModels),
    Stale(StaleModel),
    /// The package of another module has changed since the file was generated. These are the names of its types.
    Library {
        import_path: String,
        types: Vec<String>,
    },
    /// The file gives a package's models by import path, and the package names them, or the reverse.
    Naming {
        import_path: String,
        is_named_in_go: bool,
    },
    /// The file has models of a package that no module provides. `successor` is the project's package that seems
    /// to have had that import path.
    PackageGone {
        import_path: String,
        successor: Option<String>,
    },
    Name(NameDifference),
}

/// The selected structs of one package that have no model.
#[derive(Clone)]
pub struct MissingModels {
    pub import_path: String,
    /// Kinds, which embed `TypeMeta`, come first.
    pub types: Vec<String>,
    pub has_kinds: bool,
    /// Set if the file has no model of the package at all. The caller decides whether the generator is meant to
    /// read it.
    pub absent: Option<AbsentPackage>,
}

pub struct StaleModel {
    /// The model's key in the generated map.
    pub key: String,
    pub go_type: GoName,
    /// The property, unless the change is to the model itself.
    pub field: Option<String>,
    pub change: ModelChange,
}

pub enum ModelChange {
    /// The Go type is gone, or is no longer selected.
    LeftOverModel,
    /// The same, where no type of the package is selected.
    LeftOverPackage,
    MissingField,
    LeftOverField,
    Type {
        committed: ModelShape,
        expected: ModelShape,
    },
    Required {
        is_required_in_go: bool,
    },
    /// There is at least one.
    Keywords(Vec<KeywordDifference>),
    /// The type has gained or lost methods that give its schema, such as `OpenAPISchemaType`.
    SchemaMethods,
    /// The model refers to one that its `Dependencies` lack.
    MissingDependency(String),
    LeftOverDependency(String),
}

pub struct KeywordDifference {
    pub keyword: String,
    /// It is a keyword of a list's items or a map's values.
    pub is_of_elements: bool,
    pub committed: Option<Value>,
    pub expected: Option<Value>,
}

/// About the `OpenAPIModelName` methods of one package.
pub enum NameDifference {
    /// The types that have no such method.
    Missing(Vec<String>),
    /// The type is gone, or has no `+k8s:openapi-model-package` any more.
    LeftOver { type_name: String, is_type_gone: bool },
    /// The type also has a hand-written method.
    Redeclared(String),
    /// The first of `count` methods that return another name than the tag gives.
    Renamed { committed: String, expected: String, count: usize },
}
