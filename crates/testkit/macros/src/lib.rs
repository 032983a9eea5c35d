//! The attribute that `crdvet-testkit` exports.

use proc_macro::TokenStream;

const IGNORE: &str = r#"#[ignore = "needs the shared folder: set CRDVET_SHARED"]"#;

/// Put it above the `#[test]` of a test that calls `shared_data`. Without the shared folder, the
/// test harness then reports the test as ignored.
#[proc_macro_attribute]
pub fn needs_shared(_: TokenStream, test: TokenStream) -> TokenStream {
    if cfg!(has_shared) {
        return test;
    }
    let ignore: TokenStream = IGNORE.parse().expect("an attribute");
    ignore.into_iter().chain(test).collect()
}
