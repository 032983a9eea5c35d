//! `crdvet validate`.

use serde_json::{Value, json};

use crate::support::{
    Scratch, corpus, crdvet_with_input, findings, findings_of, report, shared, text,
};

fn pump(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: example.com/v1\nkind: Pump\nmetadata: {{name: {name}}}\nspec: {spec}\n"
    )
}

fn with_pumps(pumps: &str) -> Scratch {
    Scratch::with(&[("crd.yaml", &corpus("testing/crd.yaml")), ("pumps.yaml", pumps)])
}

fn validate(scratch: &Scratch, flags: &[&str]) -> Value {
    scratch.report(&[&["validate", "--schemas", "crd.yaml", "pumps.yaml"], flags].concat())
}

fn verdicts(report: &Value) -> Vec<&str> {
    report["objects"].as_array().unwrap().iter().map(|object| text(&object["verdict"])).collect()
}

const OTHER: &str = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

#[test]
fn gives_each_object_a_verdict_and_each_refusal_its_cause() {
    let scratch = with_pumps(
        &[pump("a", "{site: north}"), pump("b", "{site: north, litres: 101}"), OTHER.to_owned()]
            .concat(),
    );
    let report = validate(&scratch, &["--stored"]);
    assert_eq!(verdicts(&report), ["accepted", "refused", "unknown"]);
    assert_eq!(report["objects"][0]["stored"]["spec"], json!({"site": "north", "litres": 10}));
    let [finding] = findings(&report) else { panic!("{report:#}") };
    let message = "Invalid value: 101: spec.litres in body should be less than or equal to 100";
    assert_eq!(
        finding["cause"],
        json!({"field": "spec.litres", "reason": "FieldValueInvalid", "message": message})
    );
    assert_eq!((&finding["line"], &finding["subject"]), (&10.into(), &"Pump/b".into()));
}

#[test]
fn an_unknown_kind_is_listed_and_alone_is_no_check() {
    let scratch = with_pumps(&[pump("a", "{site: north}"), OTHER.to_owned()].concat());
    let outcome = scratch.run(&["validate", "--schemas", "crd.yaml", "pumps.yaml"]);
    assert!(outcome.code == 0 && outcome.stdout.contains("no schema for ConfigMap"));
    assert_eq!(
        scratch.run(&["validate", "--require-schema", "--schemas", "crd.yaml", "pumps.yaml"]).code,
        1
    );
    assert_eq!(scratch.run(&["validate", "pumps.yaml"]).code, 2);
    assert_eq!(
        scratch.run(&["validate", "--schemas", "pumps.yaml", "."]).code,
        2,
        "--schemas with no schema in it"
    );
}

#[test]
fn field_validation_decides_what_an_unknown_field_does() {
    let scratch = with_pumps(&pump("a", "{site: north, liters: 1}"));
    for (mode, verdict, levels) in [
        ("strict", "refused", &["error"][..]),
        ("warn", "accepted", &["warning"]),
        ("ignore", "accepted", &[]),
    ] {
        let report = validate(&scratch, &["--field-validation", mode]);
        assert_eq!(verdicts(&report), [verdict]);
        assert_eq!(
            findings(&report).iter().map(|finding| text(&finding["level"])).collect::<Vec<_>>(),
            levels
        );
        assert!(
            findings(&report).iter().all(|finding| finding["help"] == "did you mean `litres`?")
        );
    }
}

#[test]
fn old_objects_bring_transition_rules_and_ratcheting() {
    let scratch = with_pumps(
        &[
            pump("moved", "{site: south}"),
            pump("large", "{site: north, litres: 500, mode: Steady}"),
            pump("new", "{site: south}"),
        ]
        .concat(),
    );
    assert_eq!(verdicts(&validate(&scratch, &[])), ["accepted", "refused", "accepted"]);
    scratch.write(
        "old.yaml",
        [
            pump("moved, namespace: default", "{site: north}"),
            pump("large", "{site: north, litres: 500}"),
            pump("new, namespace: other", "{site: north}"),
        ]
        .concat(),
    );
    assert_eq!(
        verdicts(&validate(&scratch, &["--old", "old.yaml"])),
        ["refused", "accepted", "accepted"]
    );
}

#[test]
fn crds_on_standard_input_are_schemas_and_objects() {
    let scratch = Scratch::with(&[]);
    let run = |crd: String| -> Value {
        let stream = format!("{}---\n{crd}", pump("a", "{}"));
        crdvet_with_input(scratch.path(), &["validate", "--format", "json", "-"], stream.as_bytes())
            .stdout
            .parse()
            .unwrap()
    };
    assert_eq!(verdicts(&run(corpus("testing/crd.yaml"))), ["refused", "accepted"]);
    assert_eq!(
        verdicts(&run(corpus("testing/crd.yaml").replace("storage: true", "storage: false"))),
        ["refused", "refused"]
    );
}

#[test]
fn the_schema_settles_what_an_unquoted_scalar_means() {
    let report = validate(&with_pumps(&pump("a", "{site: no}")), &[]);
    assert!(
        text(&findings_of(&report, "apiserver/object-schema")[0]["message"])
            .contains("the unquoted `no`")
    );
    assert!(findings_of(&report, "yaml/lossy-scalar").is_empty());
    let report = validate(&with_pumps(&pump("a", "{site: north, litres: 010}")), &[]);
    assert_eq!(findings_of(&report, "yaml/lossy-scalar").len(), 1);
}

#[test]
fn an_openapi_document_gives_schema_checks_and_says_so() {
    let Some(folder) = shared("real/openapi") else { return };
    let deployment = |replicas| {
        let pod = "{metadata: {labels: {a: b}}, spec: {containers: [{name: a, resources: {limits: {cpu: 1}}}]}}";
        format!(
            "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: a}}\nspec: {{replicas: {replicas}, selector: {{}}, template: {pod}}}\n"
        )
    };
    let scratch = Scratch::with(&[("a.yaml", &[deployment("2"), deployment("two")].concat())]);
    for document in ["kubernetes-1.34.swagger.json", "kubernetes-1.34-apps-v1.openapi.json"] {
        let report = report(
            scratch.path(),
            &["validate", "--schemas", folder.join(document).to_str().unwrap(), "a.yaml"],
        );
        assert_eq!(verdicts(&report), ["accepted", "refused"]);
        assert!(text(&report["notices"][0]).starts_with("schema checks only"));
    }
}
