//! `crdvet export`. The schemas are judged by an independent validator.

use std::collections::BTreeMap;

use crdvet_testkit::{Tally, json_lines};
use jsonschema::Validator;
use serde_json::{Value, json};

use crate::support::{Scratch, corpus, findings, needs_shared, shared_data, text};

fn validator(scratch: &Scratch, file: &str) -> Validator {
    jsonschema::validator_for(&scratch.read(file).parse().unwrap())
        .unwrap_or_else(|error| panic!("{file}: {error}"))
}

#[test]
fn translates_the_extensions_of_kubernetes() {
    let scratch = Scratch::with(&[("crd.yaml", &corpus("export/crd.yaml"))]);
    assert!(
        scratch
            .run(&["export", "--out", "open", "crd.yaml"])
            .stdout
            .contains("cannot express 1 CEL rule")
    );
    assert_eq!(scratch.run(&["export", "--strict", "--out", "strict", "crd.yaml"]).code, 0);
    let [open, strict] = ["open", "strict"]
        .map(|mode| validator(&scratch, &format!("{mode}/example.com/pump_v1.json")));
    let cases = [
        (json!({}), [true, true]),
        (json!({"site": null}), [false, false]),
        (json!({"note": null, "port": null, "address": null}), [true, true]),
        (json!({"port": "http"}), [true, true]),
        (json!({"port": 80}), [true, true]),
        (json!({"port": true}), [false, false]),
        (json!({"litres": 0}), [false, false]),
        (json!({"address": "192.0.2.1"}), [true, true]),
        (json!({"tags": ["a", "a"]}), [false, false]),
        (json!({"values": {"any": {"thing": 1}}}), [true, true]),
        (
            json!({"template": {"apiVersion": "v1", "kind": "A", "metadata": {"labels": {}}}}),
            [true, true],
        ),
        (json!({"template": {}}), [false, false]),
        (json!({"colour": "red"}), [true, false]),
    ];
    for (fields, expected) in cases {
        let mut object = json!({"apiVersion": "example.com/v1", "kind": "Pump", "metadata": {"name": "a"}, "spec": {"site": "north", "note": "a"}});
        object["spec"].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        assert_eq!([open.is_valid(&object), strict.is_valid(&object)], expected, "{fields}");
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_outside() {
    let scratch = Scratch::with(&[
        ("crd.yaml", &corpus("export/crd.yaml")),
        ("out/.keep", ""),
        ("elsewhere/.keep", ""),
    ]);
    std::os::unix::fs::symlink("../elsewhere", scratch.path().join("out/example.com")).unwrap();
    assert_eq!(scratch.run(&["export", "--out", "out", "crd.yaml"]).code, 2);
    assert!(!scratch.path().join("elsewhere/pump_v1.json").exists());
}

#[needs_shared]
#[test]
fn conformance_export() {
    let real = shared_data("real");
    let scratch = Scratch::with(&[]);
    let export = |out: &str, path: &str| {
        assert_eq!(
            scratch
                .run(&["export", "--strict", "--out", out, real.join(path).to_str().unwrap()])
                .code,
            0
        )
    };
    export("all", "catalog");
    export("all", "openapi/kubernetes-1.34-apps-v1.openapi.json");
    let audit = scratch.report(&["audit", "all"]);
    assert!(audit["summary"]["documents"].as_u64() > Some(600) && audit["summary"]["skipped"] == 0);
    assert_eq!(
        findings(&audit).iter().find(|finding| !text(&finding["rule"]).starts_with("status/")),
        None
    );

    let mut tally = Tally::new("real/examples.jsonl, accepted by the exported schemas");
    let mut validators = BTreeMap::new();
    for row in json_lines(&real.join("examples.jsonl")).iter().filter(|row| row["accepted"] == true)
    {
        let object: &Value = &row["object"];
        let (group, version) = text(&object["apiVersion"]).split_once('/').unwrap();
        let file = format!("one/{group}/{}_{version}.json", text(&object["kind"]).to_lowercase());
        // Several operators ship a copy of the same kind, so each object is checked against the
        // copy of its operator.
        let validator =
            validators.entry((text(&row["crd"]).to_owned(), file.clone())).or_insert_with(|| {
                export("one", text(&row["crd"]));
                validator(&scratch, &file)
            });
        tally.record(
            &file,
            validator
                .validate(object)
                .map_err(|error| format!("{}: {error}", error.instance_path())),
        );
    }
    tally.assert_all();
}
