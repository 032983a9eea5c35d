//! What Crossplane adds to each CRD that it makes.
//!
//! Upstream: `pkg/xcrd/schemas.go` in crossplane-runtime, and `internal/xcrd/schemas.go` in Crossplane 1.20.

use serde_json::{Map, Value, json};

use super::{Xrd, XrdScope};
use crate::lookup::text;

type Fields = Map<String, Value>;

pub(super) struct Machinery {
    /// The CRD's scope, where the XRD does not spell it.
    pub scope: Value,
    pub category: Value,
    pub spec: Fields,
    pub status: Fields,
    pub columns: Vec<Value>,
}

impl Machinery {
    pub fn of_composite(xrd: Xrd<'_>) -> Self {
        let scope = xrd.scope();
        let mut spec = common_fields(xrd);
        let default = text(xrd.spec, &["defaultCompositionUpdatePolicy"]);
        spec.insert("compositionUpdatePolicy".into(), policy(["Automatic", "Manual"], default));
        let optional: &[_] =
            if scope == XrdScope::Namespaced { &["name"] } else { &["name", "namespace"] };
        let items = strings(&["apiVersion", "kind"], optional);
        let references =
            json!({"type": "array", "items": items, "x-kubernetes-list-type": "atomic"});
        spec.insert("resourceRefs".into(), references);
        let holder = if scope == XrdScope::LegacyCluster {
            let claim = strings(&["apiVersion", "kind", "namespace", "name"], &[]);
            spec.insert("claimRef".into(), claim);
            spec.insert("writeConnectionSecretToRef".into(), strings(&["name", "namespace"], &[]));
            ".spec"
        } else {
            let nested = json!({"type": "object", "properties": spec});
            spec = Fields::from_iter([("crossplane".into(), nested)]);
            ".spec.crossplane"
        };
        let mut revision =
            column("COMPOSITIONREVISION", &format!("{holder}.compositionRevisionRef.name"));
        revision["priority"] = json!(1);
        let composition = column("COMPOSITION", &format!("{holder}.compositionRef.name"));
        Self {
            scope: json!(if scope == XrdScope::Namespaced { "Namespaced" } else { "Cluster" }),
            category: json!("composite"),
            spec,
            status: status_fields(scope),
            columns: columns(vec![composition, revision]),
        }
    }

    pub fn of_claim(xrd: Xrd<'_>) -> Self {
        let mut spec = common_fields(xrd);
        let default = text(xrd.spec, &["defaultCompositeDeletePolicy"]);
        let others = [
            ("compositionUpdatePolicy", json!({"type": "string", "enum": ["Automatic", "Manual"]})),
            ("compositeDeletePolicy", policy(["Background", "Foreground"], default)),
            ("resourceRef", strings(&["apiVersion", "kind", "name"], &[])),
            ("writeConnectionSecretToRef", strings(&["name"], &[])),
        ];
        spec.extend(others.map(|(name, schema)| (name.to_owned(), schema)));
        let secret = column("CONNECTION-SECRET", ".spec.writeConnectionSecretToRef.name");
        Self {
            scope: json!("Namespaced"),
            category: json!("claim"),
            spec,
            status: status_fields(XrdScope::LegacyCluster),
            columns: columns(vec![secret]),
        }
    }
}

/// The fields of `spec` that composite and claim have alike.
fn common_fields(xrd: Xrd<'_>) -> Fields {
    let labels = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let selector = json!({"type": "object", "required": ["matchLabels"], "properties": {"matchLabels": labels}});
    let pair = |what: &str| {
        [
            (format!("{what}Ref"), strings(&["name"], &[])),
            (format!("{what}Selector"), selector.clone()),
        ]
    };
    let mut fields: Fields =
        ["composition", "compositionRevision"].into_iter().flat_map(pair).collect();
    if xrd.suits_crossplane_1() {
        let text = json!({"type": "string"});
        let mut store = strings(&["name"], &[]);
        store["properties"]["configRef"] =
            json!({"type": "object", "default": {"name": "default"}, "properties": {"name": text}});
        let metadata = json!({"labels": labels, "annotations": labels, "type": text});
        store["properties"]["metadata"] = json!({"type": "object", "properties": metadata});
        fields.insert("publishConnectionDetailsTo".into(), store);
    }
    fields
}

/// The XRD's own CRD has the first choice as the default of `default`.
fn policy(choices: [&str; 2], default: &str) -> Value {
    let default = if default.is_empty() { choices[0] } else { default };
    json!({"type": "string", "enum": choices, "default": default})
}

fn status_fields(scope: XrdScope) -> Fields {
    let time = json!({"type": "string", "format": "date-time"});
    let mut condition = strings(&["lastTransitionTime", "reason", "status", "type"], &["message"]);
    condition["properties"]["lastTransitionTime"] = time.clone();
    condition["properties"]["observedGeneration"] = json!({"type": "integer", "format": "int64"});
    let conditions = json!({
        "type": "array",
        "items": condition,
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
    });
    let mut fields = Fields::from_iter([("conditions".into(), conditions)]);
    if scope == XrdScope::LegacyCluster {
        let details = json!({"type": "object", "properties": {"lastPublishedTime": time}});
        let types =
            json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"});
        fields
            .extend([("connectionDetails".into(), details), ("claimConditionTypes".into(), types)]);
    }
    fields
}

/// The schema of an object whose fields are all strings.
fn strings(required: &[&str], optional: &[&str]) -> Value {
    let field = |name: &&str| ((*name).to_owned(), json!({"type": "string"}));
    let properties: Fields = required.iter().chain(optional).map(field).collect();
    json!({"type": "object", "required": required, "properties": properties})
}

fn columns(specific: Vec<Value>) -> Vec<Value> {
    let condition = |kind: &str| {
        column(&kind.to_uppercase(), &format!(".status.conditions[?(@.type=='{kind}')].status"))
    };
    let age = json!({"name": "AGE", "type": "date", "jsonPath": ".metadata.creationTimestamp"});
    ["Synced", "Ready"].map(condition).into_iter().chain(specific).chain([age]).collect()
}

fn column(name: &str, path: &str) -> Value {
    json!({"name": name, "type": "string", "jsonPath": path})
}
