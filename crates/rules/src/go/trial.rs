//! Asks the model of the server about one field of a CRD.

use crdvet_apiserver::{Request, Resource, ValidationDirective, Violation};
use crdvet_document::{Kind, Node, Tree};
use crdvet_generate::Suspect;
use crdvet_schema::{Crd, Release};
use serde_json::{Value, json};

/// A kind that has the one field alone. Compiling the whole CRD would cost far more, and an object
/// that reaches the field and is valid elsewhere cannot always be found.
pub(super) struct FieldTrial {
    resource: Resource,
    /// The whole path as one name, so that the server's words are those for the real kind.
    field: String,
}

impl FieldTrial {
    pub fn new(suspect: &Suspect<'_>, release: Release) -> Option<Self> {
        let field = suspect.schema.field_path();
        let required = if suspect.is_required { json!([field]) } else { json!([]) };
        let root = json!({"type": "object", "required": required, "properties": {&field: bare(suspect.schema.node())}});
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "spec": {
                "group": "example.com",
                "scope": "Cluster",
                "names": {"kind": "Trial", "plural": "trials"},
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": root}}],
            },
        });
        let tree = Tree::read(crd.to_string().into_bytes());
        let crd = Crd::new(tree.documents().next()?);
        Some(Self { resource: Resource::from_crd(crd.versions().next()?, release), field })
    }

    /// What the server stores in the field when it is sent this, or nothing; or why it refuses.
    pub fn send(&self, value: Option<&Value>) -> Result<Value, Vec<Violation>> {
        let mut object =
            json!({"apiVersion": "example.com/v1", "kind": "Trial", "metadata": {"name": "a"}});
        if let Some(value) = value {
            object[&self.field] = value.clone();
        }
        match self.resource.judge(object, Request::Create, ValidationDirective::Ignore).outcome {
            Ok(mut stored) => Ok(stored[&self.field].take()),
            Err(refusal) => Err(refusal.violations),
        }
    }
}

/// A schema without the descriptions, which are most of its size.
fn bare(schema: Node<'_>) -> Value {
    let entries = schema.entries().filter(|entry| entry.name != "description").map(|entry| {
        let value = match entry.name {
            "properties" => entry
                .value
                .entries()
                .map(|property| (property.name, bare(property.value)))
                .collect(),
            "items" | "additionalProperties" if entry.value.kind() == Kind::Map => {
                bare(entry.value)
            }
            _ => entry.value.to_value(),
        };
        (entry.name, value)
    });
    entries.collect()
}
