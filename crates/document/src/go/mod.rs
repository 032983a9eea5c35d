//! Reads the Go file that openapi-gen writes, without Go, as the Swagger 2 document it stands for.

mod file;
mod module;
mod naming;
mod schema;
mod tokens;

use std::collections::BTreeSet;
use std::ops::Range;

pub use file::Package;
pub use module::GoMod;
pub use naming::{Era, Naming, dotted_name};

use crate::builder::Builder;
use crate::node::NodeId;
use crate::stream::Reading;
use crate::tree::{Syntax, Tree};

/// Marks a schema or a value that is computed by Go code outside the file.
pub const UNREADABLE: &str = "x-crdvet-unreadable";

/// What a generated file says beyond its document.
#[derive(Debug, Default)]
pub struct Generated {
    pub naming: Naming,
    /// The entries of the map that `GetOpenAPIDefinitions` returns.
    pub models: Vec<Model>,
    /// The API groups that the packages at hand declare.
    pub groups: BTreeSet<String>,
}

#[derive(Debug)]
pub struct Model {
    /// The key in the Go map, which is not always the name that the server publishes.
    pub key: String,
    /// The key of this model's entry in `definitions`.
    pub node: NodeId,
    /// What the Go type's `OpenAPIModelName()` returns, if that is known and is not the key.
    pub asked_as: Option<String>,
    /// The keys in its `ref(...)` calls, then those in its `Dependencies`.
    pub needs: Vec<Need>,
}

#[derive(Debug)]
pub struct Need {
    pub key: String,
    pub span: Range<usize>,
}

/// The source of the packages that a generated file names.
pub trait Packages {
    /// Empty if it is not at hand. The path is empty for the package of the generated file itself.
    fn package(&mut self, import_path: &str) -> &Package;
}

/// Whether a file is Go, and declares the function that openapi-gen writes.
pub fn declares_definitions(bytes: &[u8]) -> bool {
    let start = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    [&b"//"[..], b"/*", b"package "].iter().any(|opening| start.starts_with(opening))
        && memchr::memmem::find(start, b"\nfunc GetOpenAPIDefinitions(").is_some()
}

impl Tree {
    /// Reads generated Go. The one document is `{"swagger": "2.0", "definitions": {..}}`, with
    /// names and `$ref`s as a server of that era publishes them, and spans in the Go source.
    /// There is none if `GetOpenAPIDefinitions` does not return a map literal.
    pub fn read_go(bytes: Vec<u8>, naming: Naming, packages: &mut dyn Packages) -> Self {
        let mut generated = Generated { naming, ..Generated::default() };
        let mut tree = Self::read_with(bytes, |text| {
            let mut builder = Builder::new(text);
            let outcome = tokens::tokenize(text).and_then(|tokens| {
                let file = file::File::new(tokens::Tokens::new(text, &tokens));
                schema::convert(&mut builder, &file, naming, packages)
            });
            match outcome {
                Ok(found) => {
                    generated = found;
                    Reading { store: builder.store, syntax: Syntax::Go, faults: Vec::new() }
                }
                Err(fault) => {
                    Reading { store: Default::default(), syntax: Syntax::Go, faults: vec![fault] }
                }
            }
        });
        tree.generated = Some(generated);
        tree
    }

    /// Present for generated Go.
    pub fn generated(&self) -> Option<&Generated> {
        self.generated.as_ref()
    }
}
