//! Reads a case: `OnCreateTestSpec` and `OnUpdateTestSpec` in openshift/api's `tests/types.go`.

use crdvet_document::{Node, Tree};
use serde_json::Value;

use crate::{Malformation, SuiteFault, lost};

const CREATE_KEYS: &[&str] = &["name", "initial", "expected", "expectedError", "expectedHealth"];
const UPDATE_KEYS: &[&str] = &["updated", "expectedStatusError", "initialCRDPatches"];

/// What `expectedHealth` may be.
pub const HEALTH_STATUSES: &[&str] = &["Current", "InProgress", "Failed", "Terminating", "Unknown"];

pub struct TestCase<'t> {
    pub node: Node<'t>,
    pub name: &'t str,
    is_update: bool,
}

/// What a case does and expects.
pub(crate) struct Script<'t> {
    pub initial: Value,
    pub updated: Option<Value>,
    pub patches: Option<Node<'t>>,
    pub expected: Option<Value>,
    pub expected_error: Option<&'t str>,
    pub expected_status_error: Option<&'t str>,
    pub expected_health: Option<&'t str>,
}

impl<'t> TestCase<'t> {
    pub(crate) fn new(node: Node<'t>, is_in_update_table: bool) -> Self {
        let name = node.get("name").map(|name| name.as_str().unwrap_or(name.spelling()));
        let is_update = is_in_update_table || present(node, "updated").is_some();
        Self { node, name: name.unwrap_or("(no name)"), is_update }
    }

    /// The kind of its initial object.
    pub(crate) fn kind(&self) -> Option<String> {
        Some(object(self.node.get("initial")?).ok()?["kind"].as_str()?.to_owned())
    }

    pub(crate) fn script(&self) -> Result<Script<'t>, SuiteFault<'t>> {
        let node = self.node;
        let keys = [CREATE_KEYS, if self.is_update { UPDATE_KEYS } else { &[] }].concat();
        if let Some(entry) = node.entries().find(|entry| !keys.contains(&entry.name)) {
            return Err(Malformation::UnknownKey(keys).at(entry.key));
        }
        let is_empty_list =
            |list: &Node<'_>| list.kind() == crdvet_document::Kind::List && list.is_empty();
        let script = Script {
            initial: self.required_object("initial")?,
            updated: self.is_update.then(|| self.required_object("updated")).transpose()?,
            patches: present(node, "initialCRDPatches").filter(|list| !is_empty_list(list)),
            expected: present(node, "expected").map(object).transpose()?,
            expected_error: self.text("expectedError")?,
            expected_status_error: self.text("expectedStatusError")?,
            expected_health: self.text("expectedHealth")?,
        };
        if let Some(status) = present(node, "expectedHealth")
            && !HEALTH_STATUSES.contains(&status.as_str().unwrap_or_default())
        {
            return Err(Malformation::UnknownHealthStatus.at(status));
        }
        let texts = [script.expected_error, script.expected_status_error, script.expected_health];
        if script.expected.is_none() && texts == [None; 3] {
            return Err(Malformation::ExpectsNothing.at(node));
        }
        Ok(script)
    }

    fn required_object(&self, key: &'static str) -> Result<Value, SuiteFault<'t>> {
        object(present(self.node, key).ok_or(Malformation::MissingObject(key).at(self.node))?)
    }

    fn text(&self, key: &'static str) -> Result<Option<&'t str>, SuiteFault<'t>> {
        let text = |value: Node<'t>| value.as_str().ok_or(Malformation::NotAString(key).at(value));
        present(self.node, key).map(text).transpose()
    }
}

/// Whether a case, and no Kubernetes object, has a key of this name at its top.
pub(crate) fn is_case_key(name: &str) -> bool {
    name != "name" && (CREATE_KEYS.contains(&name) || UPDATE_KEYS.contains(&name))
}

/// A null and an empty text count as absent, as they do for the harness of openshift/api.
pub(crate) fn present<'t>(node: Node<'t>, key: &str) -> Option<Node<'t>> {
    node.get(key).filter(|value| !value.is_null() && value.as_str() != Some(""))
}

/// An object, as a text of YAML or written in place, with the metadata that the harness gives it.
fn object(node: Node<'_>) -> Result<Value, SuiteFault<'_>> {
    let mut object = match node.as_str() {
        Some(text) => parse(text).map_err(|(kind, offset)| kind.within(node, offset))?,
        None => match lost::case_inside(node) {
            Some(case) => return Err(Malformation::MisplacedCase.at(case)),
            None => node.to_value(),
        },
    };
    let metadata = &object["metadata"];
    if !object["apiVersion"].is_string() || !(metadata.is_object() || metadata.is_null()) {
        return Err(Malformation::NotAnObject.at(node));
    }
    object["metadata"]["generateName"] = "test-".into();
    object["metadata"]["namespace"] = "default".into();
    Ok(object)
}

/// A fault comes with its offset in the text.
fn parse(text: &str) -> Result<Value, (Malformation, usize)> {
    let tree = Tree::read(text.into());
    if let Some(fault) = tree.faults().first() {
        let offset = fault.offset.min(text.trim_end().len());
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
    if let Some(fault) = lost::duplicate_keys(&tree).next() {
        return Err((fault.kind, fault.node.span().start));
    }
    Ok(object.to_value())
}
