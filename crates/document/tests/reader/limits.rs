use crdvet_document::{FaultKind, Tree, limits};

use crate::{only, read};

#[track_caller]
fn assert_limit(tree: &Tree, words: &str) {
    let [fault] = tree.faults() else { panic!("{:?}", tree.faults()) };
    assert_eq!(fault.kind, FaultKind::Limit);
    assert!(fault.message.contains(words), "{}", fault.message);
}

#[test]
fn deep_nesting_is_a_fault() {
    for (start, level) in
        [("a: ", "["), ("a:\n", "- "), ("a:\n", "? "), ("", "{\"a\":"), ("", "{a: ")]
    {
        assert_limit(&read(&(start.to_owned() + &level.repeat(200_000))), "256 levels");
    }
    let indented: String = (0..1000).map(|depth| format!("{:depth$}a:\n", "")).collect();
    assert_limit(&read(&indented), "256 levels");
}

#[test]
fn nesting_up_to_the_limit_is_read() {
    let text = "[".repeat(limits::DEPTH) + &"]".repeat(limits::DEPTH);
    assert_eq!(only(&read(&text)).json_len(), text.len());
}

fn chain(links: usize, link: impl Fn(&str) -> String) -> String {
    let links = (1..=links).map(|n| format!("a{n}: &a{n} {}\n", link(&format!("*a{}", n - 1))));
    links.fold("a0: &a0 {x: 1}\n".to_owned(), |text, link| text + &link)
}

#[test]
fn aliases_cannot_multiply_a_file() {
    assert_limit(&read(&chain(60, |last| format!("[{last}, {last}]"))), "excessive aliasing");
    assert_limit(
        &read(&chain(60, |last| format!("{{<<: [{last}, {last}]}}"))),
        "excessive aliasing",
    );
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a, ".repeat(100));
    assert_limit(&read(&wide), "64 MiB");
}

#[test]
fn aliases_cannot_deepen_a_file() {
    let padding = format!("padding: [{}]\n", "1, ".repeat(5000));
    assert_limit(&read(&(padding.clone() + &chain(300, |last| format!("[{last}]")))), "256 levels");
    assert_limit(&read(&(padding + &chain(300, |last| format!("{{<<: {last}}}")))), "256 levels");
}

#[test]
fn a_huge_file_is_not_read() {
    assert_limit(&Tree::read(vec![0; limits::FILE_BYTES + 1]), "128 MiB");
}
