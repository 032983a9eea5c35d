//! The kinds, Namespaces and parameters that the random policies are about.

use serde_json::{Value, json};

pub const GROUP: &str = "policies.example.com";

pub fn crds() -> Vec<Value> {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let port = json!({
        "type": "object",
        "required": ["name"],
        "properties": {"name": text, "port": integer, "protocol": {"type": "string", "default": "TCP"}},
    });
    let pump = json!({
        "litres": {"type": "integer", "default": 1, "maximum": 100},
        "site": text,
        "ratio": {"type": "number"},
        "paused": {"type": "boolean"},
        "tags": {"type": "array", "items": text},
        "zones": {"type": "array", "items": text, "x-kubernetes-list-type": "set"},
        "ports": {"type": "array", "items": port, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
        "settings": {"type": "object", "additionalProperties": text},
        "extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    });
    let limit = json!({"litres": {"type": "integer", "default": 5}, "site": text});
    vec![
        crd("Pump", "Namespaced", &pump),
        crd("Limit", "Namespaced", &limit),
        crd("Quota", "Cluster", &limit),
    ]
}

/// Both versions have the same schema, since the model does not follow an object into its storage version.
fn crd(kind: &str, scope: &str, spec: &Value) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({
        "type": "object",
        "properties": {
            "spec": {"type": "object", "properties": spec},
            "status": {"type": "object", "properties": {"phase": {"type": "string"}}},
        },
    });
    let version = |name: &str| json!({"name": name, "served": true, "storage": name == "v1", "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{GROUP}")},
        "spec": {"group": GROUP, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [version("v1"), version("v2")]},
    })
}

pub fn surroundings() -> Vec<Value> {
    let namespace = |name: &str, labels: Value| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}});
    let param = |kind: &str, metadata: Value, spec: Value| json!({"apiVersion": format!("{GROUP}/v1"), "kind": kind, "metadata": metadata, "spec": spec});
    vec![
        namespace("north", json!({"tier": "gold"})),
        namespace("south", json!({})),
        param(
            "Limit",
            json!({"name": "low", "namespace": "north", "labels": {"tier": "gold"}}),
            json!({"site": "a"}),
        ),
        param(
            "Limit",
            json!({"name": "high", "namespace": "south", "labels": {"tier": "free"}}),
            json!({"litres": 50}),
        ),
        param(
            "Quota",
            json!({"name": "low", "labels": {"tier": "free"}}),
            json!({"litres": 2, "site": "b"}),
        ),
    ]
}
