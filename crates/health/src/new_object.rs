//! An object as it is just after its creation.
//!
//! Upstream: apiextensions-apiserver's `apiserver/schema/defaulting/algorithm.go` (`Default`).

use crdvet_document::Node;
use crdvet_schema::{Keyword, Schema, Version};
use serde_json::{Value, json};

/// What a client reads of an object before any controller has seen it, less its `spec`.
pub fn new_object(version: Version<'_>) -> Value {
    let mut object = json!({
        "apiVersion": version.gvk().api_version(),
        "kind": version.crd().kind(),
        "metadata": {"name": "new", "generation": 1},
    });
    if let Some(status) = version.schema().and_then(|root| default(root.property("status")?)) {
        object["status"] = status;
    }
    object
}

fn default(schema: Schema<'_>) -> Option<Value> {
    let mut value =
        schema.keyword(Keyword::Default).map(Node::to_value).filter(|value| !value.is_null())?;
    fill(&mut value, schema);
    Some(value)
}

fn fill(value: &mut Value, schema: Schema<'_>) {
    if let (Some(items), Some(item_schema)) = (value.as_array_mut(), schema.items()) {
        items.iter_mut().for_each(|item| fill(item, item_schema));
    }
    let Some(fields) = value.as_object_mut() else { return };
    for (name, property) in schema.properties() {
        match fields.get_mut(name) {
            Some(field) => fill(field, property),
            None => fields.extend(default(property).map(|field| (name.to_owned(), field))),
        }
    }
}
