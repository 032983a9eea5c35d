use crdvet_document::Tree;
use serde_json::{Value, json};

use crate::{changes, crd, outline};

fn version(name: &str, is_storage: bool, spec: &Value) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({"name": name, "served": true, "storage": is_storage, "schema": schema})
}

fn with_versions(versions: &[Value], conversion: &Value) -> Tree {
    let names = json!({"kind": "Pump", "plural": "pumps"});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "pumps.example.com"},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": names, "versions": versions, "conversion": conversion},
    });
    Tree::read(crd.to_string().into())
}

#[test]
fn a_storage_version_loses_what_it_lacks_unless_a_webhook_converts() {
    let with = |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}});
    let free = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let map = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let client = json!({"url": "https://example.com"});
    let webhook = json!({"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": client}});
    let none = Value::Null;
    const LOST: &str = "risky StorageMoved, breaking LostInStorage+";
    for (first, second, conversions, expected) in [
        (&with("a"), &with("b"), [&none, &none], LOST),
        (&free, &with("b"), [&none, &none], LOST),
        (&map, &with("b"), [&none, &none], LOST),
        (&with("a"), &free, [&none, &none], "risky StorageMoved"),
        (&with("a"), &map, [&none, &none], "risky StorageMoved"),
        (&with("a"), &with("b"), [&webhook, &webhook], "risky StorageMoved"),
        (&with("a"), &with("b"), [&webhook, &none], &format!("risky Other, {LOST}")),
    ] {
        let old = with_versions(
            &[version("v1", true, first), version("v2", false, second)],
            conversions[0],
        );
        let new = with_versions(
            &[version("v1", false, first), version("v2", true, second)],
            conversions[1],
        );
        assert_eq!(outline(&changes(&crd(&old), &crd(&new))), expected, "{first} to {second}");
    }
}

#[test]
fn blanks_in_the_path_of_a_column_are_no_change() {
    let compare = |new: &str| {
        let trees = [r#".spec.a[?(@.type=="Ready")].b"#, new].map(|path| {
            let mut only = version("v1", true, &json!({"type": "object"}));
            only["additionalPrinterColumns"] =
                json!([{"name": "A", "type": "string", "jsonPath": path}]);
            with_versions(&[only], &Value::Null)
        });
        outline(&changes(&crd(&trees[0]), &crd(&trees[1])))
    };
    assert_eq!(compare(r#".spec.a[?(@.type == "Ready")].b"#), "");
    assert_eq!(compare(r#".spec.a[?(@.type=="Re ady")].b"#), "risky Other");
}
