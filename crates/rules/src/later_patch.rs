//! A patch that kustomize or Flux applies to an object after it is read from its file.

use std::sync::Arc;

use crdvet_document::{FieldPath, Kind, Node, Step, Tree};
use crdvet_schema::{Manifest, PatchTarget};
use serde_json::Value;

use crate::json_schema::unescape_pointer;

pub struct LaterPatch {
    /// The kustomization, for messages.
    pub(crate) owner: String,
    target: PatchTarget,
    /// A list of JSON Patch operations, or else a strategic merge patch.
    body: Value,
    /// What it sets or removes. A list stands for all that is in it.
    paths: Vec<Vec<String>>,
}

impl LaterPatch {
    /// One for each document of a patch's text.
    pub fn all_in(tree: &Tree, target: Option<&PatchTarget>, owner: &str) -> Vec<Arc<Self>> {
        tree.documents()
            .filter_map(|document| Self::read(document, target, owner))
            .map(Arc::new)
            .collect()
    }

    fn read(document: Node<'_>, target: Option<&PatchTarget>, owner: &str) -> Option<Self> {
        let target = match target {
            Some(target) => target.clone(),
            None if document.kind() == Kind::Map => PatchTarget::of_patch(Manifest::new(document)),
            None => return None,
        };
        let mut body = document.to_value();
        let mut paths = paths_of_operations(document);
        if let Value::Object(members) = &mut body {
            // These only say what it applies to.
            members.retain(|name, _| name != "apiVersion" && name != "kind");
            if let Some(Value::Object(metadata)) = members.get_mut("metadata") {
                metadata.retain(|name, _| name != "name" && name != "namespace");
            }
            add_leaves(&body, &mut Vec::new(), &mut paths);
        }
        Some(Self { owner: owner.to_owned(), target, body, paths })
    }

    pub fn selects(&self, object: Manifest<'_>) -> bool {
        self.target.selects(object)
    }

    /// Only for CRDs, where a strategic merge equals a JSON merge patch. A patch that fails is skipped
    /// here, and `--render` reports it.
    pub fn apply(&self, crd: &mut Value) {
        match serde_json::from_value::<json_patch::Patch>(self.body.clone()) {
            Ok(operations) => drop(json_patch::patch(crd, &operations)),
            Err(_) if self.body.is_object() => json_patch::merge(crd, &self.body),
            Err(_) => {}
        }
    }

    /// Whether it changes the value at a path, or something above or below it.
    pub(crate) fn touches(&self, path: &FieldPath) -> bool {
        let is_same = |(token, step): (&String, &Step)| match step {
            Step::Field(name) => token == name,
            // Other operations may have moved the item.
            Step::Index(_) => true,
        };
        self.paths.iter().any(|patched| patched.iter().zip(path.steps()).all(is_same))
    }
}

/// What the operations of a JSON Patch write, or move a value from.
fn paths_of_operations(patch: Node<'_>) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for operation in patch.items() {
        for key in ["path", "from"] {
            let Some(pointer) = operation.get(key).and_then(Node::as_str) else { continue };
            paths.push(pointer.split('/').skip(1).map(unescape_pointer).collect());
        }
    }
    paths
}

/// Adds the paths that a strategic merge patch sets. `path` leads to `value`.
fn add_leaves(value: &Value, path: &mut Vec<String>, found: &mut Vec<Vec<String>>) {
    let Value::Object(members) = value else { return found.push(path.clone()) };
    for (name, member) in members {
        // `$patch: delete` and its kin act on the map that holds them.
        if name.starts_with('$') {
            found.push(path.clone());
            continue;
        }
        path.push(name.clone());
        add_leaves(member, path, found);
        path.pop();
    }
}
