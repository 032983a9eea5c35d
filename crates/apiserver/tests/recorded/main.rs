//! Compares the model with verdicts that were recorded from real servers.

mod admission;
mod apply;
mod model;
mod objects;
mod policies;
mod releases;

use crdvet_document::Tree;
use crdvet_schema::Crd;
use serde_json::Value;

fn with_crd<T>(text: Vec<u8>, job: impl FnOnce(&Crd<'_>) -> T) -> T {
    let tree = Tree::read(text);
    job(&Crd::new(tree.documents().next().expect("a CRD")))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Passes if two collections hold the same, in any order.
fn same_items(mut modelled: Vec<String>, mut recorded: Vec<String>) -> Result<(), String> {
    modelled.sort();
    recorded.sort();
    if modelled == recorded {
        Ok(())
    } else {
        Err(format!("\n   crdvet: {modelled:?}\n   server: {recorded:?}"))
    }
}
