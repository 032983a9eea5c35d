//! The comparison on small pairs, and its properties on seeded mutations of whole CRDs.

mod classes;
mod json_schemas;
mod mutations;
mod narrowing;
mod openapi;
mod versions;

use crdvet_diff::{Change, compare_crds, prove};
use crdvet_document::Tree;
use crdvet_schema::{Crd, Release};

fn crd(tree: &Tree) -> Crd<'_> {
    assert_eq!(tree.faults(), []);
    Crd::new(tree.documents().next().expect("a document"))
}

fn changes<'a>(old: &'a Crd<'a>, new: &'a Crd<'a>) -> Vec<Change<'a>> {
    let mut changes = compare_crds(old, new);
    prove(&mut changes, old, new, Release::V1_34.into());
    changes
}

/// Each change as `CLASS TOPIC`, with `+` where it has a witness.
fn outline(changes: &[Change<'_>]) -> String {
    let describe = |c: &Change<'_>| {
        format!("{} {:?}{}", c.class, c.topic, if c.witness.is_some() { "+" } else { "" })
    };
    changes.iter().map(describe).collect::<Vec<_>>().join(", ")
}
