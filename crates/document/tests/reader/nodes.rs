use crdvet_document::{Encoding, FaultKind, FieldPath, Node, Position, Syntax, Tree};
use serde_json::json;

use crate::{only, read};

fn place(node: Node<'_>) -> (u32, u32) {
    let Position { line, column } = node.tree().position(node.span().start);
    (line, column)
}

#[test]
fn every_encoding_gives_the_same_places_and_its_own_bytes() {
    use Encoding::*;
    let text = "a: 1\r\né😀: [x, y]\r\n";
    for encoding in [Utf8, Utf8WithBom, Utf16Le, Utf16Be] {
        let tree = Tree::read(encoding.encode(text));
        assert_eq!((tree.text(), tree.encoding(), tree.is_lossless()), (text, encoding, true));
        let item = only(&tree).get("é😀").and_then(|list| list.item(1)).unwrap();
        assert_eq!(place(item), (2, 9));
        assert_eq!(&text[tree.line_span(item.span().start)], "é😀: [x, y]");
    }
    assert!(!Tree::read(b"a: caf\xe9".to_vec()).is_lossless());
}

#[test]
fn long_collections_and_long_lines_are_indexed() {
    let entries: Vec<_> = (0..3000).map(|n| format!("\"é{}\":[{n}]", n % 2000)).collect();
    let tree = read(&format!("{{{},\"all\":[{}0]}}", entries.join(","), "1,".repeat(99)));
    let root = only(&tree);
    assert_eq!((root.len(), tree.duplicate_keys().count()), (2001, 1000));
    assert_eq!(root.get("é7").unwrap().to_value(), json!([2007]));
    let path = FieldPath::default().field("all").index(99);
    let last = root.nearest(&path.clone().field("absent"));
    assert_eq!((last.path(), last.as_i64()), (path, Some(0)));
    assert_eq!(place(last), (1, tree.text().chars().count() as u32 - 2));
}

#[test]
fn a_broken_piece_leaves_the_others() {
    let tree = read("a: 1\n---\nb: [\n---\nc: \"\u{1}\"\n---\nd: 1\n");
    let faults = tree.faults().iter().map(|f| (f.kind, tree.position(f.offset).line));
    assert_eq!(faults.collect::<Vec<_>>(), [(FaultKind::Syntax, 3), (FaultKind::Encoding, 5)]);
    assert_eq!(
        tree.documents().map(Node::to_value).collect::<Vec<_>>(),
        [json!({"a": 1}), json!({"d": 1})]
    );
}

#[test]
fn a_stray_percent_line_does_not_end_a_document_in_silence() {
    assert_eq!(
        read("a: 1\n%\nb: 2\n").faults()[0].message,
        "could not find expected directive name"
    );
    assert_eq!(read("a: 1\n%b: 2\n").faults()[0].message, "found unknown directive name");
}

#[test]
fn broken_json_is_reported_as_json() {
    let tree = read("{\n  \"a\": [1\n");
    assert_eq!((tree.syntax(), &*tree.faults()[0].message), (Syntax::Json, "unexpected EOF"));
    assert_eq!(tree.position(tree.faults()[0].offset).line, 2);
    assert_eq!(read("{a: 1}").syntax(), Syntax::Yaml);
}

#[test]
fn lists_give_their_items_and_schemas_stay_whole() {
    let tree = read("apiVersion: v1\nkind: PodList\nitems:\n- spec: {a: 1}\n");
    assert_eq!(
        only(&tree).to_value(),
        json!({"apiVersion": "v1", "kind": "Pod", "spec": {"a": 1}})
    );
    assert_eq!(only(&tree).at(&["spec", "a"]).unwrap().path().to_string(), "spec.a");
    assert_eq!(only(&read("type: array\nitems: {type: string}\n")).len(), 2);
}

#[test]
fn an_alias_has_its_own_path_and_a_merge_is_no_duplicate() {
    let tree = read("a: &a {p: 1.0, q: 1, q: 2}\nb: {<<: *a, p: 2}\n");
    let merged = only(&tree).at(&["b", "q"]).unwrap();
    assert_eq!((merged.path().to_string(), place(merged)), ("b.q".into(), (1, 25)));
    let duplicates: Vec<_> = tree.duplicate_keys().map(|(a, b)| (place(a), place(b))).collect();
    assert_eq!(duplicates, [((1, 16), (1, 22))]);
    assert!(tree.has_aliases());
    assert_eq!(tree.ambiguous_scalars().count(), 4);
}

#[test]
fn ambiguous_scalars_are_noted() {
    let tree =
        read("on: 1.20\na:\n- true\n- True\n- '1'\n- 1:30\n- =\n- ~\n-\n- text\n- !!int 1\n");
    let spellings: Vec<_> = tree.ambiguous_scalars().map(Node::spelling).collect();
    assert_eq!(spellings, ["on", "1.20", "True", "1:30", "=", "~"]);
    assert_eq!(tree.ambiguous_scalars().next().unwrap().name(), Some("true"));
}

#[test]
fn an_offset_in_decoded_text_leads_to_the_file() {
    let values = ["a X", "'a''\n  X'", "\"\\u00e9\\\n  X\"", ">-\n  a\n\n  b\n  X", "a\r\n  X"];
    let texts = values.map(|value| format!("k: {value}\n"));
    for text in texts.iter().map(String::as_str).chain([r#"{"k": "\ud83d\ude00\nX"}"#]) {
        let tree = read(text);
        let node = only(&tree).get("k").unwrap();
        let offset = node.as_str().unwrap().find('X').unwrap();
        assert_eq!(Some(node.offset_within(offset)), text.find('X'), "{text}");
    }
}

#[test]
fn a_unicode_separator_ends_a_block_scalar_as_it_does_for_kubectl() {
    assert_eq!(only(&read("k: |\n  a:\u{2028}\n")).to_value(), json!({"k": "a:\u{2028}"}));
}

#[test]
fn equal_bytes_are_not_always_equal_values() {
    let pairs = [
        ("k:\n  a:\n    b: 1\n", "k:\n    a:\n    b: 1\n"),
        ("k: !!str 1\n", "k: 1\n"),
        ("x: &v 1\nk: [*v]\n", "x: &v 2\nk: [*v]\n"),
    ];
    for (left, right) in pairs {
        let (left, right) = (read(left), read(right));
        let (a, b) = (only(&left).get("k").unwrap(), only(&right).get("k").unwrap());
        assert_eq!(a.spelling(), b.spelling());
        assert!(!a.same_value(b) && a.same_value(a));
    }
}
