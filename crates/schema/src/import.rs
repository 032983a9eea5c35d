//! Translates a JSON Schema of a kubeconform catalog into the dialect that the server's model reads.
//!
//! It undoes [`export`](crate::export) as far as that can be done. As for kubeconform, a field is
//! unknown only where `additionalProperties` is false.

use crdvet_document::{Node, Tree};
use serde_json::{Map, Value, json};

pub fn import(schema: Node<'_>) -> Tree {
    let mut schema = schema.to_value();
    translate(&mut schema);
    // A catalog that is closed at the root may still lack the fields that every object has.
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        for name in ["apiVersion", "kind"] {
            properties.entry(name).or_insert(json!({"type": "string"}));
        }
        properties.entry("metadata").or_insert(json!({"type": "object"}));
    }
    Tree::read(schema.to_string().into_bytes())
}

fn translate(schema: &mut Value) {
    let Value::Object(schema) = schema else { return };
    for (keyword, value) in schema.iter_mut() {
        match (keyword.as_str(), value) {
            ("properties" | "definitions" | "$defs", Value::Object(named)) => {
                named.values_mut().for_each(translate)
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => {
                branches.iter_mut().for_each(translate)
            }
            ("items" | "additionalProperties" | "not", inner) => translate(inner),
            _ => {}
        }
    }
    translate_types(schema);
    if let Some(value) = schema.remove("const") {
        schema.insert("enum".into(), json!([value]));
    }
    for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(number) = schema.get_mut(exclusive).filter(|value| value.is_number()) {
            let number = std::mem::replace(number, true.into());
            schema.insert(bound.into(), number);
        }
    }
    let is_open = match schema.get("additionalProperties") {
        Some(Value::Bool(false)) => schema.contains_key("patternProperties"),
        Some(Value::Object(_)) => return,
        _ => true,
    };
    schema.remove("additionalProperties");
    if is_open && schema.contains_key("properties") {
        schema.insert("x-kubernetes-preserve-unknown-fields".into(), true.into());
    }
}

/// OpenAPI has one type, and flags for null and for a second one.
fn translate_types(schema: &mut Map<String, Value>) {
    let Some(Value::Array(mut types)) = schema.get("type").cloned() else { return };
    schema.remove("type");
    if types.extract_if(.., |name| name == "null").count() > 0 {
        schema.insert("nullable".into(), true.into());
    }
    match &types[..] {
        [only] => drop(schema.insert("type".into(), only.clone())),
        [_, _] if types.contains(&json!("integer")) && types.contains(&json!("string")) => {
            schema.insert("x-kubernetes-int-or-string".into(), true.into());
        }
        _ => {
            let branches: Vec<_> = types.iter().map(|name| json!({"type": name})).collect();
            schema.entry("anyOf").or_insert(branches.into());
        }
    }
}
