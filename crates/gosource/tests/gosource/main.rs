//! The reader of Go, modules, and generated OpenAPI.

mod modules;
mod openapi;
mod syntax;

use std::collections::BTreeMap;

type Sources = BTreeMap<String, String>;

fn sources(files: &[(&str, &str)]) -> Sources {
    files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect()
}
