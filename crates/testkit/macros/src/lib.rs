//! The attribute that `crdvet-testkit` exports.

use proc_macro::{TokenStream, TokenTree};

const IGNORE: &str = r#"#[ignore = "needs the shared folder: set CRDVET_SHARED"]"#;
const MISPLACED: &str = r#"compile_error!("put `#[needs_shared]` above `#[test]`");"#;

/// Put it above the `#[test]` of a test that calls `shared_data`. Without the shared folder, the
/// test harness then reports the test as ignored.
///
/// Below `#[test]` it would come too late, since that is expanded first. So that order does not compile.
#[proc_macro_attribute]
pub fn needs_shared(_: TokenStream, test: TokenStream) -> TokenStream {
    let prefix = match (has_test_attribute(&test), cfg!(has_shared)) {
        (false, _) => MISPLACED,
        (true, false) => IGNORE,
        (true, true) => "",
    };
    let prefix: TokenStream = prefix.parse().expect("valid Rust");
    prefix.into_iter().chain(test).collect()
}

fn has_test_attribute(function: &TokenStream) -> bool {
    let is_test = |token: TokenTree| match token {
        TokenTree::Group(attribute) => attribute.stream().to_string() == "test",
        _ => false,
    };
    function.clone().into_iter().any(is_test)
}
