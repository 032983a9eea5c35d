//! Any text is read as the JSONPath of a printer column.
#![no_main]

libfuzzer_sys::fuzz_target!(|path: &str| {
    drop(crdvet_schema::parse_column_path(path));
});
