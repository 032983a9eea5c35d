//! The fast path must read any bytes as the full parser does.
#![no_main]

use crdvet_document::{Node, Tree};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let fast = Tree::read(bytes.to_vec());
    let full = Tree::read_with_full_parser(bytes.to_vec());
    assert_eq!(fast.faults(), full.faults());
    assert_eq!(fast.documents().count(), full.documents().count());
    assert_eq!(fast.duplicate_keys().count(), full.duplicate_keys().count());
    assert!(fast.ambiguous_scalars().map(Node::span).eq(full.ambiguous_scalars().map(Node::span)));
    fast.documents().zip(full.documents()).for_each(|(fast, full)| compare(fast, full));
});

fn compare(fast: Node<'_>, full: Node<'_>) {
    let facts = |node: Node<'_>| (node.kind(), node.style(), node.span(), node.len());
    assert_eq!(facts(fast), facts(full));
    if fast.is_empty() {
        assert_eq!(fast.to_value(), full.to_value());
        // A finding makes these calls to point into a scalar, so they must not panic.
        let middle = fast.as_str().map_or(0, |text| text.floor_char_boundary(text.len() / 2));
        fast.tree().position(fast.offset_within(middle));
    }
    fast.items().zip(full.items()).for_each(|(fast, full)| compare(fast, full));
    for (fast, full) in fast.entries().zip(full.entries()) {
        compare(fast.key, full.key);
        compare(fast.value, full.value);
    }
}
