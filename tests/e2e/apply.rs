//! `crdvet validate --apply`, and a CRD that is judged as an update.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_says, corpus, findings, text};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fans.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Fan, plural: fans}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, properties: {speed: {type: integer}}}
          spec:
            type: object
            x-kubernetes-validations: [{rule: '!has(oldSelf.slot) || has(self.slot)'}]
            properties:
              slot: {type: string}
              room: {type: string}
              modes: {type: array, items: {type: string}}
              blades:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, pitch: {type: integer}}
";

fn fan(metadata: Value, spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Fan", "metadata": metadata, "spec": spec})
}

fn with(manifest: &Value, live: &Value) -> Scratch {
    Scratch::with(&[
        ("crd.yaml", CRD),
        ("fan.json", &manifest.to_string()),
        ("live.json", &live.to_string()),
    ])
}

fn stored_spec(scratch: &Scratch, flags: &str) -> Value {
    let line = format!("validate --schemas crd.yaml --old live.json --stored fan.json {flags}");
    scratch.report(&line.split_whitespace().collect::<Vec<_>>())["objects"][0]["stored"]["spec"]
        .clone()
}

#[test]
fn either_apply_keeps_what_another_writer_has_set() {
    let live = fan(json!({"name": "a"}), json!({"room": "hall", "slot": "3"}));
    let scratch = with(&fan(json!({"name": "a"}), json!({"room": "attic"})), &live);
    scratch.expect(1, "validate --schemas crd.yaml --old live.json fan.json");
    for flags in ["--apply server", "--apply client"] {
        assert_eq!(stored_spec(&scratch, flags), json!({"room": "attic", "slot": "3"}));
    }
}

#[test]
fn a_server_side_apply_removes_only_what_its_manager_has_let_go() {
    let entry = |manager, operation, spec| json!({"manager": manager, "operation": operation, "apiVersion": "example.com/v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": spec}});
    let blade = json!({".": {}, "f:name": {}});
    let managed = [
        entry(
            "flux",
            "Apply",
            json!({"f:room": {}, "f:slot": {}, "f:blades": {r#"k:{"name":"a"}"#: blade}}),
        ),
        entry("tuner", "Update", json!({"f:slot": {}, "f:blades": {r#"k:{"name":"b"}"#: blade}})),
    ];
    let spec = json!({"room": "hall", "slot": "3", "blades": [{"name": "a"}, {"name": "b"}]});
    let live = fan(json!({"name": "a", "managedFields": managed}), spec);
    let scratch = with(&fan(json!({"name": "a"}), json!({"blades": [{"name": "c"}]})), &live);
    assert_eq!(
        stored_spec(&scratch, "--apply server --field-manager flux"),
        json!({"slot": "3", "blades": [{"name": "b"}, {"name": "c"}]})
    );
    assert_eq!(stored_spec(&scratch, "--apply server")["room"], "hall");
    let printed =
        scratch.expect(0, "validate --apply server --schemas crd.yaml --old live.json fan.json");
    assert_says(&printed, "no record of an apply by `kubectl`");
    assert_says(&scratch.expect(2, "validate --field-manager flux crd.yaml"), "--apply server");
}

#[test]
fn a_client_side_apply_removes_what_was_last_applied_and_replaces_lists() {
    let last = fan(json!({"name": "a"}), json!({"room": "hall"})).to_string();
    let metadata = json!({"name": "a", "annotations": {"kubectl.kubernetes.io/last-applied-configuration": last}});
    let live = fan(metadata, json!({"room": "hall", "slot": "3", "blades": [{"name": "a"}]}));
    let scratch = with(&fan(json!({"name": "a"}), json!({"blades": [{"name": "c"}]})), &live);
    assert_eq!(
        stored_spec(&scratch, "--apply client"),
        json!({"slot": "3", "blades": [{"name": "c"}]})
    );
}

#[test]
fn a_client_side_apply_fails_after_one_with_a_resource_version() {
    let last = fan(json!({"name": "a", "resourceVersion": "7"}), json!({})).to_string();
    let metadata = json!({"name": "a", "annotations": {"kubectl.kubernetes.io/last-applied-configuration": last}});
    let scratch = with(&fan(json!({"name": "a"}), json!({})), &fan(metadata, json!({})));
    let line = "validate --schemas crd.yaml --old live.json fan.json --apply";
    assert_says(&scratch.expect(1, &format!("{line} client")), "must be specified for an update");
    scratch.expect(0, &format!("{line} server"));
}

#[test]
fn a_server_side_apply_refuses_what_a_create_takes() {
    let named = |extra: (&str, Value)| fan(json!({"name": "a", extra.0: extra.1}), json!({}));
    let mut with_status = fan(json!({"name": "a"}), json!({}));
    with_status["status"] = json!({"speed": "fast"});
    for (manifest, field, words) in [
        (fan(json!({"name": "a"}), json!({"modes": null})), "spec.modes", "must be of type array"),
        (with_status, "status.speed", "expected numeric (int or float), got string"),
        (
            named(("finalizers", json!(["a.io/b", "a.io/b"]))),
            "metadata.finalizers[1]",
            "duplicate entries",
        ),
        (named(("uid", json!("1"))), "metadata.uid", "uid mismatch"),
        (
            named(("managedFields", json!([{"manager": "a"}]))),
            "metadata.managedFields",
            "must be nil",
        ),
        (
            fan(json!({"generateName": "a-"}), json!({})),
            "metadata.name",
            "cannot use generate name",
        ),
    ] {
        let scratch = with(&manifest, &Value::Null);
        scratch.expect(0, "validate --schemas crd.yaml fan.json");
        let report =
            scratch.report(&["validate", "--apply", "server", "--schemas", "crd.yaml", "fan.json"]);
        let finding =
            findings(&report).iter().find(|finding| finding["field"] == field).expect(field);
        assert_says(text(&finding["cause"]["message"]), words);
    }
}

#[test]
fn the_library_applies_too() {
    let scratch = with(&fan(json!({"name": "a"}), json!({"room": null})), &Value::Null);
    let options = crdvet::Options::new()
        .path(scratch.path().join("fan.json"))
        .schemas(scratch.path().join("crd.yaml"));
    let count = |options| crdvet::validate(&options).unwrap().findings().len();
    assert_eq!(count(options.clone().apply(crdvet::ApplyMode::Client)), 0);
    assert!(count(options.apply(crdvet::ApplyMode::Server).field_manager("flux")) > 0);
}

#[test]
fn a_crd_is_refused_by_the_kind_of_apply_that_it_does_not_suit() {
    let large = CRD.replace("room: {", &format!("room: {{description: {}, ", "a".repeat(270_000)));
    let scratch = Scratch::with(&[
        ("large.yaml", &large),
        ("twice.yaml", &corpus("rules/apiserver/crd-apply/bad.yaml")),
    ]);
    scratch.expect(0, "validate large.yaml twice.yaml");
    scratch.expect(0, "validate --apply server large.yaml");
    scratch.expect(0, "validate --apply client twice.yaml");
    assert_says(&scratch.expect(1, "validate --apply client large.yaml"), "Too long");
    assert_says(
        &scratch.expect(1, "validate --apply server twice.yaml"),
        "duplicate entries for key",
    );
}

#[test]
fn a_crd_cannot_drop_a_version_that_the_installed_one_has_stored() {
    let installed = format!("{CRD}status: {{storedVersions: [v1alpha1, v1]}}");
    let scratch = Scratch::with(&[("crd.yaml", CRD), ("installed.yaml", &installed)]);
    scratch.expect(0, "validate --old crd.yaml crd.yaml");
    assert_says(
        &scratch.expect(1, "validate --old installed.yaml crd.yaml"),
        "status.storedVersions[0]",
    );
}

/// As with kubectl and kube-apiserver 1.34.3.
#[test]
fn a_client_side_apply_rounds_the_large_integers_that_it_changes() {
    use crate::support::{pump, pump_crd};
    let timed = |minutes: i64| pump("name: a", &format!("mode: Timed, minutes: {minutes}"));
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("live.yaml", &timed(1))]);
    let line = "validate --apply client --stored --schemas crd.yaml --old live.yaml a.yaml";
    scratch.write("a.yaml", timed((1 << 60) + 1));
    assert_says(&scratch.expect(0, line), "minutes: 1152921504606847000");
    scratch.write("a.yaml", timed(i64::MAX));
    assert_says(&scratch.expect(1, line), "must be of type integer");
}
