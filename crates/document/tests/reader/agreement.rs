//! The fast path must give the very tree that the full parser gives.

use crdvet_document::{Kind, Node, Tree};
use crdvet_testkit::{Tally, files_below, needs_shared, shared_data};
use proptest::prelude::*;

fn agree(bytes: &[u8]) -> Result<(), String> {
    let (fast, full) = (Tree::read(bytes.to_vec()), Tree::read_with_full_parser(bytes.to_vec()));
    let notes = |tree: &Tree| {
        let duplicates: Vec<_> = tree.duplicate_keys().map(|(a, b)| (a.id(), b.id())).collect();
        let ambiguous: Vec<_> = tree.ambiguous_scalars().map(Node::id).collect();
        (tree.faults().to_vec(), tree.documents().count(), duplicates, ambiguous)
    };
    if notes(&fast) != notes(&full) {
        return Err(format!("{:?} against {:?}", notes(&fast), notes(&full)));
    }
    fast.documents().zip(full.documents()).try_for_each(|(a, b)| same_node(a, b))
}

fn same_node(a: Node<'_>, b: Node<'_>) -> Result<(), String> {
    let facts = |node: Node<'_>| (node.kind(), node.style(), node.span(), node.len());
    let is_scalar = !matches!(a.kind(), Kind::Map | Kind::List);
    if facts(a) != facts(b) || (is_scalar && a.to_value() != b.to_value()) {
        return Err(format!("{a:?}: {:?} against {:?}", facts(a), facts(b)));
    }
    a.items().zip(b.items()).try_for_each(|(a, b)| same_node(a, b))?;
    let mut entries = a.entries().zip(b.entries());
    entries.try_for_each(|(a, b)| same_node(a.key, b.key).and(same_node(a.value, b.value)))
}

#[needs_shared]
#[test]
fn conformance_fast_path_on_real_files() {
    let real = shared_data("real");
    let mut tally = Tally::new("real files that both YAML readers read alike");
    for file in files_below(&real) {
        if file.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
            tally.record(file.display(), agree(&std::fs::read(&file).unwrap()));
        }
    }
    tally.assert_all();
}

#[needs_shared]
#[test]
fn conformance_json_on_real_files() {
    let real = shared_data("real");
    let mut tally = Tally::new("real JSON files read as serde_json reads them");
    for file in files_below(&real) {
        if file.extension().is_some_and(|extension| extension == "json") {
            let bytes = std::fs::read(&file).unwrap();
            let value: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
            let (from_json, from_yaml) =
                (Tree::read(bytes), crate::read(&crdvet_document::to_yaml(&value)));
            let same = crate::only(&from_json).same_value(crate::only(&from_yaml));
            tally.record(file.display(), if same { Ok(()) } else { Err("differs".into()) });
        }
    }
    tally.assert_all();
}

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "", "", "", "", "x", "two words", "1", "1.20", "on", "~", "é", "-a", "a:b", "a#b", "a # c",
    "a ", "''", "'a''b'", "'a", "b'", "\"a\\n\"", "\"a\\", "b\"", "|", "|-", "|+", ">", ">-", "|2",
    "| # c", "{}", "[]", "[a]", "{} x", "# c", "\t", "a\tb", "a: b", "-", "? a", ": a", "...", "<<",
    "&a b", "*a", "!t a", "%", "\r", "'a'#c", ".inf", "\u{feff}", "\u{2028}",
];
const STARTS: &[&str] =
    &["a: ", "b: ", "c: ", "a:", "'q': ", "y: ", "1: ", "- ", "- ", "- a: ", "- - ", "", ""];

/// Lines that are valid block YAML, or nearly so.
fn near_yaml() -> impl Strategy<Value = String> {
    let indent = prop::sample::select(&[0, 0, 0, 1, 2, 2, 2, 4][..]);
    let line = (indent, prop::sample::select(STARTS), prop::sample::select(VALUES))
        .prop_map(|(indent, start, value)| format!("{:indent$}{start}{value}", ""));
    let start = prop::sample::select(&["k:\n", "k:\n", "k: |\n", "k: v\n", "---\nk:\n", ""][..]);
    let end = prop::sample::select(&["\n", "\n", "\r\n"][..]);
    (start, prop::collection::vec(line, 1..5), end, any::<bool>()).prop_map(
        |(start, lines, end, closed)| {
            [start, &lines.join(end), if closed { end } else { "" }].concat()
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded(20_000))]

    #[test]
    fn both_readers_agree(text in near_yaml()) {
        prop_assert_eq!(agree(text.as_bytes()), Ok(()));
    }
}
