//! What `--schemas` takes, and which of several schemas for one kind counts.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_says, corpus, findings, pump, pump_crd, text};

#[test]
fn a_crd_that_the_server_would_refuse_is_reported_if_an_object_needs_it() {
    let broken = pump_crd().replace("maximum: 100", "maximun: 100");
    let scratch = Scratch::with(&[
        ("crds/a.yaml", &pump_crd()),
        ("crds/b.yaml", &broken.replace("ump", "ipe")),
        ("a.yaml", &pump("name: a", "litres: 700")),
        ("b.yaml", &pump("name: a", "litres: 7")),
    ]);
    scratch.expect(0, "validate --schemas crds b.yaml");
    scratch.write("crds/a.yaml", broken);
    assert_says(&scratch.expect(1, "validate --schemas crds a.yaml"), "--> crds/a.yaml:35");
}

#[test]
fn every_command_takes_the_last_of_two_copies_and_says_so() {
    let suite = format!(
        "name: a\ncrdName: pumps.example.com\ntests:\n  onCreate:\n  - name: a\n    expectedError: '50'\n    initial: {:?}\n",
        pump("name: a", "litres: 70")
    );
    let scratch = Scratch::with(&[
        ("crds/a.yaml", &pump_crd()),
        ("crds/b.yaml", &pump_crd().replace("maximum: 100", "maximum: 50")),
        ("a.yaml", &pump("name: a", "litres: 70")),
        ("a.testsuite.yaml", &suite),
    ]);
    let printed = scratch.expect(1, "validate --schemas crds a.yaml");
    assert!(printed.contains("crd/copies-differ") && printed.contains("crds/a.yaml"), "{printed}");
    assert_says(&scratch.expect(0, "test --schemas crds a.testsuite.yaml"), "in crds/b.yaml");
    assert_says(&scratch.expect(0, "export --out out crds"), "comes from crds/b.yaml");
    // An input wins over `--schemas`.
    scratch.expect(0, "validate --schemas crds crds/a.yaml a.yaml");
    // Also where `--schemas` alone would take the object.
    assert_says(&scratch.expect(1, "validate --schemas crds/a.yaml a.yaml crds/b.yaml"), "50");
}

#[test]
fn an_exported_catalog_gives_the_verdicts_of_its_crd() {
    let crd = pump_crd().replace(
        "              minutes:\n",
        "              port: {x-kubernetes-int-or-string: true}
              share: {type: number, minimum: 0, exclusiveMinimum: true}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}
              minutes:\n",
    );
    let scratch = Scratch::with(&[("crd.yaml", &crd)]);
    scratch.expect(0, "export --strict --out catalog crd.yaml");
    for (spec, code) in [
        ("litres: 5, port: http, share: 0.5, free: {b: 1}, mode: null", 0),
        ("port: 80", 0),
        ("port: [80]", 1),
        ("litres: many", 1),
        ("litres: 101", 1),
        ("share: 0", 1),
        ("mode: Odd", 1),
        ("liters: 5", 1),
    ] {
        scratch.write("a.yaml", pump("name: a, labels: {a: b}", spec));
        scratch.expect(code, "validate --schemas crd.yaml a.yaml");
        assert_says(
            &scratch.expect(code, "validate --schemas catalog a.yaml"),
            "schema checks only",
        );
    }
}

#[test]
fn a_schema_that_does_not_name_its_kind_is_found_by_its_path() {
    let schema =
        r#"{"type": "object", "properties": {"spec": {"type": "object", "required": ["litres"]}}}"#;
    let scratch = Scratch::with(&[
        ("catalog/example.com/pump_v1.json", schema),
        ("a.yaml", &pump("name: a", "")),
    ]);
    assert_says(&scratch.expect(1, "validate --schemas catalog a.yaml"), "spec.litres: Required");
}

#[test]
fn a_json_schema_has_an_error_exactly_if_kubeconform_cannot_load_it() {
    let values: Vec<Value> = serde_json::from_str(&corpus("kubeconform/values.json")).unwrap();
    let (scratch, mut cases) = (Scratch::with(&[]), Vec::new());
    for line in corpus("kubeconform/keywords.jsonl").lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        for (value, answer) in values.iter().zip(text(&row["loads"]).chars()) {
            let mut schema = json!({"type": "object", "properties": {
                "apiVersion": {"type": "string"},
                "kind": {"type": "string"},
                "spec": {text(&row["keyword"]): value},
            }});
            if !row["draft"].is_null() {
                schema["$schema"] = row["draft"].clone();
            }
            scratch.write(&format!("{}.json", cases.len()), schema.to_string());
            cases.push((schema, answer == 'y'));
        }
    }
    let report = scratch.report(&["audit"]);
    let errors = findings(&report).iter().filter(|finding| finding["level"] == "error");
    let refused: HashSet<_> = errors.map(|finding| text(&finding["file"])).collect();
    assert_eq!(cases.len(), 10_080);
    for (index, (schema, is_loaded)) in cases.iter().enumerate() {
        assert_eq!(!refused.contains(&*format!("{index}.json")), *is_loaded, "{schema}");
    }
}

#[test]
fn a_schema_that_cannot_be_read_is_named_as_the_cause_of_having_no_verdict() {
    let scratch = Scratch::with(&[
        ("crd.yaml", &pump_crd().replace("  name: pumps", "\tname: pumps")),
        ("a.yaml", &pump("name: a", "litres: 7")),
    ]);
    let printed = scratch.expect(2, "validate --schemas crd.yaml a.yaml");
    assert_says(&printed, "cannot be read: crd.yaml:4: not valid YAML");
}
