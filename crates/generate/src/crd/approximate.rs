//! A CRD for the commands that are given Go types, where some of those have no source.

use serde_json::Value;

use super::schema::{Aim, Reconciler, STAND_IN};
use super::{CrdOptions, Edits, GeneratedCrd};
use crate::Gap;

impl GeneratedCrd {
    /// Any value is valid for a type with no source. Returns those types too.
    pub fn approximate(&self, options: CrdOptions) -> (Value, Vec<Gap>) {
        let no_edits = Edits::default();
        let mut reconciler =
            Reconciler::new(Aim::Write, self.release, options.settings(), &no_edits);
        let mut document = self.document(&mut reconciler, None).into_value();
        for version in document["spec"]["versions"].as_array_mut().into_iter().flatten() {
            loosen(&mut version["schema"]["openAPIV3Schema"]);
        }
        (
            document,
            reconciler
                .unseen
                .gaps
                .into_keys()
                .filter(|gap| !matches!(gap, Gap::Recursive(_)))
                .collect(),
        )
    }
}

/// Takes out what the server would refuse only because a stand-in has no fields. Says whether there is one here or below.
fn loosen(schema: &mut Value) -> bool {
    let Some(schema) = schema.as_object_mut() else { return false };
    let is_stand_in = schema.remove(STAND_IN).is_some();
    let has_inexact_items = schema.get("items").is_some_and(|items| items.get(STAND_IN).is_some());
    let has_inexact_values = ["items", "additionalProperties"]
        .iter()
        .any(|key| schema.get_mut(*key).is_some_and(loosen));
    let properties =
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    let inexact: Vec<_> = properties
        .filter_map(|(name, property)| loosen(property).then(|| format!(".{name}")))
        .collect();
    if has_inexact_items {
        schema.retain(|key, _| !key.starts_with("x-kubernetes-list-"));
    }
    if is_stand_in && !schema.contains_key("type") {
        schema.remove("x-kubernetes-map-type");
    }
    if let Some(rules) = schema.get_mut("x-kubernetes-validations").and_then(Value::as_array_mut) {
        let is_exact = |rule: &Value| !inexact.iter().any(|name| rule.to_string().contains(name));
        rules.retain(|rule| !is_stand_in && !has_inexact_values && is_exact(rule));
    }
    schema.retain(|key, value| {
        key != "x-kubernetes-validations" || value.as_array().is_none_or(|rules| !rules.is_empty())
    });
    is_stand_in || has_inexact_values || !inexact.is_empty()
}
