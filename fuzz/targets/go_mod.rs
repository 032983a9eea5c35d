//! Any text is read as a go.mod, and then as the go.mod of a module that it replaces.
#![no_main]

use crdvet_document::go::GoMod;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let module = GoMod::parse(text);
    module.naming(|_| Some(text.to_owned()));
    for import_path in text.split_whitespace().take(8) {
        module.package_folders(import_path);
    }
});
