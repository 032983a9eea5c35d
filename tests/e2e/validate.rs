//! `crdvet validate`.

use serde_json::{Value, json};

use crate::support::{
    Scratch, corpus, crdvet_with_input, findings, findings_of, needs_shared, report, shared_data,
    text,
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
            pump("new, namespace: mine", "{site: south}"),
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
fn a_manifest_with_no_namespace_updates_the_one_namesake_that_no_other_claims() {
    let moved = |name: &str| pump(name, "{site: south}");
    let stored = |team: usize| pump(&format!("a, namespace: team-{team}"), "{site: north}");
    let scratch = with_pumps(&[moved("a"), moved("a, namespace: team-0")].concat());
    for (teams, verdict, notice) in [
        (1, "accepted", "1 object found in --old"),
        (2, "refused", "`Pump/a in team-1`"),
        (3, "accepted", "several have its name: `Pump/a in team-1 or team-2`"),
        (9, "accepted", "several have its name: `Pump/a in 8 namespaces`"),
    ] {
        scratch.write("old.yaml", String::from_iter((0..teams).map(stored)));
        let report = validate(&scratch, &["--old", "old.yaml"]);
        assert_eq!(verdicts(&report), [verdict, "refused"], "{teams}");
        assert!(report["notices"].to_string().contains(notice), "{report:#}");
    }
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

#[needs_shared]
#[test]
fn an_openapi_document_gives_schema_checks_and_says_so() {
    let folder = shared_data("real/openapi");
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

#[test]
fn a_kind_that_is_nearly_at_hand_is_refused() {
    let slip = pump("b", "{site: north}").replace("Pump", "Pmup");
    let scratch =
        with_pumps(&[pump("a", "{site: north}"), slip.clone(), OTHER.to_owned()].concat());
    let report = validate(&scratch, &[]);
    assert_eq!(verdicts(&report), ["accepted", "refused", "unknown"]);
    let [finding] = findings(&report) else { panic!("{report:#}") };
    assert_eq!((text(&finding["rule"]), &finding["line"]), ("object/misspelt-kind", &json!(8)));

    scratch.write("pumps.yaml", slip);
    assert_eq!(scratch.run(&["validate", "crd.yaml", "pumps.yaml"]).code, 1);
    let report = validate(&scratch, &["--require-schema", "crd.yaml"]);
    let [finding] = findings(&report) else { panic!("{report:#}") };
    assert_eq!(
        (text(&finding["rule"]), text(&finding["help"])),
        ("object/no-schema", "did you mean `Pump`?")
    );
}

#[test]
fn a_slip_in_the_header_of_a_crd_fails_every_command() {
    let crd = corpus("testing/crd.yaml");
    let (api_version, kind) =
        ("apiVersion: apiextensions.k8s.io/v1\n", "kind: CustomResourceDefinition\n");
    let slips = [
        (kind, "kind: CustomResourceDefintion\n"),
        (kind, "kind: customresourcedefinition\n"),
        (kind, "kind: CRD\n"),
        (kind, "Kind: CustomResourceDefinition\n"),
        (api_version, "apiVersion: apiextension.k8s.io/v1\n"),
        (api_version, "apiVersion: apiextensions.k8s.io/v2\n"),
        (api_version, "apiVersion: apiextensions.k8s.io\n"),
        (api_version, "apiVersion: v1\n"),
        (api_version, ""),
    ];
    let scratch = with_pumps(&pump("a", "{site: north}"));
    scratch.write("pump.testsuite.yaml", corpus("testing/pump.testsuite.yaml"));
    scratch.write("slip.yaml", crd.replace(kind, slips[0].1));
    let fails = |command: &str| {
        let outcome = scratch.run(&command.split(' ').collect::<Vec<_>>());
        let count = outcome.stdout.matches("error[input/crd-header]").count();
        assert_eq!(
            (outcome.code, count),
            (1, 1),
            "{command}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
        outcome.stdout
    };
    fails("health slip.yaml");
    fails("export --out schemas slip.yaml");
    scratch.write("both.yaml", format!("{crd}---\n{}", scratch.read("slip.yaml")));
    fails("diff crd.yaml both.yaml");
    fails("validate --schemas crd.yaml --schemas slip.yaml pumps.yaml");
    fails("test pump.testsuite.yaml slip.yaml");
    for (right, typed) in slips {
        scratch.write("slip.yaml", crd.replace(right, typed));
        fails("audit slip.yaml");
        assert_eq!(fails("validate slip.yaml").matches("error[").count(), 1, "{typed}");
    }
    scratch.write("crd.yaml", crd.replace(api_version, ""));
    let report = scratch.report(&["test", "pump.testsuite.yaml"]);
    assert!(
        text(&findings(&report)[0]["message"]).contains("it has no `apiVersion`"),
        "{report:#}"
    );
}

#[test]
fn the_report_on_unknown_fields_grows_with_their_number() {
    let causes = |count: usize| {
        let fields: String = (0..count).map(|number| format!(", other{number:04}: 1")).collect();
        let report = validate(&with_pumps(&pump("a", &format!("{{site: north{fields}}}"))), &[]);
        let message = |finding: &Value| text(&finding["cause"]["message"]).to_owned();
        findings(&report).iter().map(message).collect::<Vec<_>>()
    };
    let few = causes(3);
    assert!(few.len() == 3 && few.iter().all(|cause| cause.matches("unknown field").count() == 3));
    let many = causes(2_000);
    assert_eq!((many.len(), many[0].matches("unknown field").count()), (2_000, 2_000));
    assert_eq!(many[1_999], "unknown field \"spec.other1999\"");
    assert!(many.concat().len() < 2 * many[0].len());
}
