//! Any text is read as a go.mod, as the go.work beside it, and as Go that may use generated OpenAPI.
#![no_main]

use std::collections::BTreeMap;

use crdvet_gosource::openapi::{self, Mentions};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files =
        BTreeMap::from(["go.mod", "go.work"].map(|name| (name.to_owned(), text.to_owned())));
    openapi::read(&files, "openapi.go", text.into());
    Mentions::find(text.as_bytes());
});
