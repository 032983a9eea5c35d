//! The objects of a case: written in place, as a text of YAML, or in a file.

use std::sync::Arc;

use crdvet_document::{Node, Tree};
use foldhash::HashMap;
use serde_json::Value;

use crate::{Malformation, SuiteFault, lost};

/// The harness puts every object here. With policies, one that names a namespace keeps it.
pub(crate) const HARNESS_NAMESPACE: &str = "default";

/// The files that a suite's cases name, by the path as it is written, or why they cannot be read.
pub(crate) type ObjectFiles<'t> = HashMap<&'t str, Result<Arc<Tree>, String>>;

pub(crate) fn in_place(node: Node<'_>) -> Result<Value, SuiteFault<'_>> {
    with_metadata(value(node)?).ok_or(Malformation::NotAnObject.at(node))
}

pub(crate) fn from_file<'t>(
    key: &'static str,
    node: Node<'t>,
    files: &ObjectFiles<'_>,
) -> Result<Value, SuiteFault<'t>> {
    let file = node.as_str().and_then(|path| files.get(path));
    let file = file.ok_or(Malformation::NotAString(key).at(node))?;
    let tree =
        file.as_ref().map_err(|cause| Malformation::UnreadableFile(cause.clone()).at(node))?;
    let object = only_document(tree).map_err(|(kind, offset)| {
        Malformation::InFile(tree.position(offset).line, Box::new(kind)).at(node)
    })?;
    with_metadata(object).ok_or(Malformation::NotAnObject.at(node))
}

/// An empty subset is refused, since every object matches it.
pub(crate) fn subset(node: Node<'_>) -> Result<Value, SuiteFault<'_>> {
    let has_members = |value: &Value| value.as_object().is_some_and(|members| !members.is_empty());
    Some(value(node)?).filter(has_members).ok_or(Malformation::NotASubset.at(node))
}

pub(crate) fn patch(node: Node<'_>) -> Result<Value, SuiteFault<'_>> {
    let is_patch = |value: &Value| value.is_object() || value.is_array();
    Some(value(node)?).filter(is_patch).ok_or(Malformation::ObjectPatchFails.at(node))
}

fn value(node: Node<'_>) -> Result<Value, SuiteFault<'_>> {
    match node.as_str() {
        Some(text) => only_document(&Tree::read(text.into()))
            .map_err(|(kind, offset)| kind.within(node, offset)),
        None => match lost::case_inside(node) {
            Some(case) => Err(Malformation::MisplacedCase.at(case)),
            None => Ok(node.to_value()),
        },
    }
}

/// Adds the metadata that the harness gives an object. `None` if it is no object.
pub(crate) fn with_metadata(mut object: Value) -> Option<Value> {
    let metadata = &object["metadata"];
    if !object["apiVersion"].is_string() || !(metadata.is_object() || metadata.is_null()) {
        return None;
    }
    object["metadata"]["generateName"] = "test-".into();
    if !object["metadata"]["namespace"].is_string() {
        object["metadata"]["namespace"] = HARNESS_NAMESPACE.into();
    }
    Some(object)
}

/// A fault comes with its offset in the text.
fn only_document(tree: &Tree) -> Result<Value, (Malformation, usize)> {
    if let Some(fault) = tree.faults().first() {
        let offset = fault.offset.min(tree.text().trim_end().len());
        return Err((Malformation::InvalidYaml(fault.message.to_string()), offset));
    }
    let mut documents = tree.documents();
    let Some(object) = documents.next() else { return Ok(Value::Null) };
    if let Some(second) = documents.next() {
        return Err((Malformation::SecondDocument, second.span().start));
    }
    if let Some(case) = lost::case_inside(object) {
        return Err((Malformation::MisplacedCase, case.span().start));
    }
    if let Some(fault) = lost::duplicate_keys(tree).next() {
        return Err((fault.kind, fault.node.span().start));
    }
    Ok(object.to_value())
}
