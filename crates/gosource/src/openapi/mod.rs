//! Reads the Go file that openapi-gen writes, without Go, as the Swagger 2 document it stands for,
//! and the code that serves it.

mod document;
mod model_names;
mod naming;
mod server_options;
mod users;
mod v3_config;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use crdvet_document::{NodeId, Tree};

pub use document::{constant_name, constant_value};
pub use naming::{Era, Naming, library_time};
pub use server_options::{ServerCode, ServerOptions};
pub use users::{AbsentPackage, Mentions, OpenApiUsage, links_package, usage};
pub use v3_config::{MissingV3Config, ServerSetup, missing_v3_configs};

use crate::files::{SourceFiles, folder_of};
use crate::package::TypeRef;
use crate::program::{Dependencies, Program};
use crate::syntax::GoFile;
use model_names::ModelNames;

/// The function that openapi-gen writes.
const FUNCTION: &str = "GetOpenAPIDefinitions";

/// What a generated file says beyond its document.
#[derive(Debug, Default)]
pub struct Generated {
    pub naming: Naming,
    /// The entries of the map that `GetOpenAPIDefinitions` returns.
    pub models: Vec<Model>,
    /// The API groups that the packages at hand declare.
    pub groups: BTreeSet<String>,
    /// The same, by import path.
    pub package_groups: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Debug)]
pub struct Model {
    /// The key in the Go map, which is not always the name that the server publishes.
    pub key: String,
    /// `None` if the key is a literal that does not tell.
    pub go_type: Option<GoName>,
    /// The key of this model's entry in `definitions`.
    pub node: NodeId,
    /// What the Go type's `OpenAPIModelName()` returns, if that is known and is not the key.
    pub asked_as: Option<String>,
    /// Its key is a call of `OpenAPIModelName`, and no literal.
    pub is_named_by_method: bool,
    /// The methods of the Go type, such as `OpenAPISchemaType`, that give its schema or a part of that.
    pub schema_methods: BTreeSet<String>,
    /// The keys in its `ref(...)` calls, then those in its `Dependencies`.
    pub needs: Vec<Need>,
}

#[derive(Debug)]
pub struct Need {
    pub key: String,
    pub go_type: Option<GoName>,
    pub span: Range<usize>,
    /// It is an entry of `Dependencies`, and not a `ref(...)` call.
    pub is_dependency: bool,
}

/// A Go type, whether or not its source is at hand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GoName {
    pub import_path: String,
    pub name: String,
}

impl GoName {
    pub fn new(import_path: &str, name: &str) -> Self {
        Self { import_path: import_path.to_owned(), name: name.to_owned() }
    }

    pub fn of(declared: &TypeRef) -> Self {
        Self::new(&declared.package.import_path, declared.name())
    }
}

impl fmt::Display for GoName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.import_path, self.name)
    }
}

/// Whether a file is worth [reading](read): it looks like Go that declares the function that
/// openapi-gen writes.
pub fn declares_definitions(bytes: &[u8]) -> bool {
    let start = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    [&b"//"[..], b"/*", b"package "].iter().any(|opening| start.starts_with(opening))
        && memchr::memmem::find(start, b"\nfunc GetOpenAPIDefinitions(").is_some()
}

/// Reads generated Go in its module. The one document is `{"swagger": "2.0", "definitions": {..}}`,
/// with names and `$ref`s as that module's server publishes them, and spans in the Go source.
/// There is none if `GetOpenAPIDefinitions` does not return a map literal.
pub fn read(files: &dyn SourceFiles, path: &str, bytes: Vec<u8>) -> Tree {
    // What is in a module cache differs from machine to machine, and findings must not.
    read_with(files, Dependencies::AtHand { module_cache: None }, path, bytes)
}

/// Like [`read`], for a caller that goes by Go types and needs only the project's own models' names.
pub fn read_outside_dependencies(files: &dyn SourceFiles, path: &str, bytes: Vec<u8>) -> Tree {
    read_with(files, Dependencies::Unread, path, bytes)
}

fn read_with(
    files: &dyn SourceFiles,
    dependencies: Dependencies,
    path: &str,
    bytes: Vec<u8>,
) -> Tree {
    let program = Program::new(files, dependencies).with_generated_files();
    let module = program.module(folder_of(path));
    let naming = module.as_ref().map_or(Naming::default(), |module| Naming::of(module, files));
    let names = ModelNames::new(&program, folder_of(path));
    Tree::transcribe_go(bytes, |text, transcriber| {
        let file = GoFile::of_text(path.to_owned(), text.to_owned());
        document::convert(transcriber, &file, naming, names)
    })
}

impl Generated {
    /// Present for a tree that [`read`] made.
    pub fn of(tree: &Tree) -> Option<&Self> {
        tree.attachment()
    }
}
