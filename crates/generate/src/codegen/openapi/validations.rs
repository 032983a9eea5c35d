//! The `+k8s:validation:` markers (`markers.go`), as far as `generateValueValidations` writes them out.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::comments::CommentLines;
use super::defaults::symbol_reference;
use super::schema::Keywords;

const PREFIX: &str = "+k8s:validation:";

/// `format`, `enum` and `nullable` are parsed too, but are not written.
const WRITTEN: [&str; 13] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minProperties",
    "maxProperties",
    "pattern",
    "multipleOf",
    "minItems",
    "maxItems",
    "uniqueItems",
];
const RULE_PARTS: [&str; 6] =
    ["rule", "message", "messageExpression", "optionalOldSelf", "reason", "fieldPath"];

/// No real marker comes near these. They bound the work on one that is made up.
const MOST_PARTS: usize = 32;
const MOST_RULES: usize = 1000;

pub(super) fn validations(comments: &CommentLines<'_>) -> Keywords {
    let mut nested = Value::Null;
    for (key, value) in markers(comments) {
        let parts: Vec<_> = key.split(':').take(MOST_PARTS).collect();
        put(&mut nested, &parts, value);
    }
    keywords(&nested).into_iter().collect()
}

/// `parseMarkers`. A marker is `key`, `key=JSON`, or `key> text`, whose lines add up.
fn markers<'f>(comments: &CommentLines<'f>) -> BTreeMap<&'f str, Value> {
    let mut markers = BTreeMap::new();
    for marker in comments.0.iter().filter_map(|line| line.trim_matches(' ').strip_prefix(PREFIX)) {
        let (key, rest) = marker.split_at(marker.find(['=', '>']).unwrap_or(marker.len()));
        let value = match rest.split_at(rest.len().min(1)) {
            (">", text) => match markers.get(key).and_then(Value::as_str) {
                Some(earlier) => format!("{earlier}\n{}", text.trim_matches(' ')).into(),
                None => text.trim_matches(' ').into(),
            },
            (_, "") => true.into(),
            (_, text) if symbol_reference(text).is_some() => continue,
            (_, text) => serde_json::from_str(text).unwrap_or_else(|_| Value::from(text)),
        };
        markers.insert(key, value);
    }
    markers
}

/// `putNestedValue`. A part of a key is `name` or `name[index]`.
fn put(place: &mut Value, parts: &[&str], value: Value) {
    let Some((part, rest)) = parts.split_first() else { return *place = value };
    if !place.is_object() {
        *place = json!({});
    }
    let Some((name, index)) = part.split_once('[') else {
        return put(&mut place[*part], rest, value);
    };
    let index =
        index.trim_end_matches(']').parse::<usize>().ok().filter(|index| *index < MOST_RULES);
    let Some(index) = index else { return };
    let mut items = place[name].as_array_mut().map(std::mem::take).unwrap_or_default();
    items.resize(items.len().max(index + 1), Value::Null);
    put(&mut items[index], rest, value);
    place[name] = items.into();
}

/// `commentTags.ValidationSchema`. What is said of items and properties goes under `allOf`.
fn keywords(markers: &Value) -> Map<String, Value> {
    let mut written = picked(markers, &WRITTEN);
    written.retain(|_, value| *value != false);
    if let Some(rules) = markers["cel"].as_array().filter(|rules| !rules.is_empty()) {
        let rules = rules.iter().map(|rule| picked(rule, &RULE_PARTS));
        written.insert("x-kubernetes-validations".into(), rules.collect());
    }
    let mut inner = Map::new();
    for keyword in
        ["items", "additionalProperties"].into_iter().filter(|name| markers[name].is_object())
    {
        inner.insert(keyword.into(), keywords(&markers[keyword]).into());
    }
    if let Some(properties) = markers["properties"].as_object().filter(|all| !all.is_empty()) {
        let schemas = properties.iter().map(|(name, markers)| (name.clone(), keywords(markers)));
        inner.insert("properties".into(), schemas.collect());
    }
    if !inner.is_empty() {
        written.insert("allOf".into(), json!([inner]));
    }
    written
}

fn picked(markers: &Value, names: &[&str]) -> Map<String, Value> {
    let present =
        names.iter().filter_map(|&name| Some((name.to_owned(), markers.get(name)?.clone())));
    present.filter(|(_, value)| !value.is_null() && value != "").collect()
}
