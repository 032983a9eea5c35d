//! The readers against kubectl's recorded verdicts, against each other, and past their limits.

mod agreement;
mod conformance;
mod emit;
mod limits;
mod nodes;

use crdvet_document::{Node, Tree};
use proptest::test_runner::{Config, RngSeed};

fn read(text: &str) -> Tree {
    Tree::read(text.into())
}

fn only(tree: &Tree) -> Node<'_> {
    assert_eq!(tree.faults(), []);
    assert_eq!(tree.documents().count(), 1);
    tree.documents().next().unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
