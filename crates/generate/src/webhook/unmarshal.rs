//! What encoding/json makes of JSON that it reads into a `MutatingWebhook` of k8s.io/api, and writes again.
//!
//! controller-gen applies a marker's `patch` as a strategic merge patch, and reads the result into the
//! struct that still holds the old webhook. So a null deletes nothing, and an item of a list keeps those
//! fields of the old item in its place that it does not give itself. Reading the patch alone does the same.

use serde_json::{Map, Value};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Int32,
    List(&'static Shape),
    Labels,
    Struct(&'static [Field]),
}

type Field = (&'static str, Written, Shape);

/// When a field is written.
#[derive(Clone, Copy)]
enum Written {
    Always,
    /// It is a pointer with `omitempty`.
    IfSet,
    UnlessEmpty,
}

use Shape::{Int32, Labels, List, Struct, Text};
use Written::{Always, IfSet, UnlessEmpty};

const TEXTS: Shape = List(&Text);
const SERVICE: Shape = Struct(&[
    ("namespace", Always, Text),
    ("name", Always, Text),
    ("path", IfSet, Text),
    ("port", IfSet, Int32),
]);
const CLIENT: Shape =
    Struct(&[("url", IfSet, Text), ("service", IfSet, SERVICE), ("caBundle", UnlessEmpty, Text)]);
const RULE: Shape = Struct(&[
    ("operations", UnlessEmpty, TEXTS),
    ("apiGroups", UnlessEmpty, TEXTS),
    ("apiVersions", UnlessEmpty, TEXTS),
    ("resources", UnlessEmpty, TEXTS),
    ("scope", IfSet, Text),
]);
const REQUIREMENT: Shape =
    Struct(&[("key", Always, Text), ("operator", Always, Text), ("values", UnlessEmpty, TEXTS)]);
const SELECTOR: Shape = Struct(&[
    ("matchLabels", UnlessEmpty, Labels),
    ("matchExpressions", UnlessEmpty, List(&REQUIREMENT)),
]);
const CONDITION: Shape = Struct(&[("name", Always, Text), ("expression", Always, Text)]);
const WEBHOOK: Shape = Struct(&[
    ("name", Always, Text),
    ("clientConfig", Always, CLIENT),
    ("rules", UnlessEmpty, List(&RULE)),
    ("failurePolicy", IfSet, Text),
    ("matchPolicy", IfSet, Text),
    ("namespaceSelector", IfSet, SELECTOR),
    ("objectSelector", IfSet, SELECTOR),
    ("sideEffects", IfSet, Text),
    ("timeoutSeconds", IfSet, Int32),
    ("admissionReviewVersions", Always, TEXTS),
    ("reinvocationPolicy", IfSet, Text),
    ("matchConditions", UnlessEmpty, List(&CONDITION)),
]);

/// `old` is null for an empty struct.
pub(super) fn unmarshal_webhook(old: Value, json: &Value) -> Result<Value, String> {
    unmarshal("the webhook", WEBHOOK, &old, json)
}

fn unmarshal(name: &str, shape: Shape, old: &Value, json: &Value) -> Result<Value, String> {
    match (shape, json) {
        (Text, Value::String(_)) => Ok(json.clone()),
        (Int32, _) if json.as_i64().is_some_and(|number| i32::try_from(number).is_ok()) => {
            Ok(json.clone())
        }
        (List(item_shape), Value::Array(items)) => (items.iter().enumerate())
            .map(|(index, item)| unmarshal(name, *item_shape, &old[index], item))
            .collect(),
        (Labels, Value::Object(labels)) => (labels.iter().filter(|(_, text)| !text.is_null()))
            .map(|(key, text)| Ok((key.clone(), unmarshal(name, Text, &Value::Null, text)?)))
            .collect(),
        (Struct(fields), Value::Object(given)) => unmarshal_struct(fields, old, given),
        _ => Err(format!("cannot unmarshal {json} into {name}")),
    }
}

fn unmarshal_struct(
    fields: &[Field],
    old: &Value,
    given: &Map<String, Value>,
) -> Result<Value, String> {
    // Go drops an unknown key. It would heed these two kinds.
    let is_unmodelled = |key: &&String| {
        key.starts_with('$')
            || fields.iter().any(|(name, ..)| name != key && name.eq_ignore_ascii_case(key))
    };
    if let Some(key) = given.keys().find(is_unmodelled) {
        return Err(format!("crdvet reads no directive, and no field in another case: `{key}`"));
    }
    let mut written = Map::new();
    for &(name, when, shape) in fields {
        let value = match given.get(name).filter(|json| !json.is_null()) {
            Some(json) => unmarshal(name, shape, &old[name], json)?,
            None => old[name].clone(),
        };
        match (when, &value) {
            (Always, Value::Null) if matches!(shape, Text) => {
                written.insert(name.into(), "".into())
            }
            (IfSet | UnlessEmpty, Value::Null) => continue,
            (UnlessEmpty, _) if is_empty(&value) => continue,
            _ => written.insert(name.into(), value),
        };
    }
    Ok(written.into())
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        _ => false,
    }
}
