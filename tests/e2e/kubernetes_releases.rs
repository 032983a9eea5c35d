//! The default range of Kubernetes releases, and files that were stored under an older default.

use crate::support::{Scratch, assert_says, findings};

const MISFIT: &str = "{type: integer, format: int32, maximum: 4294967295}";
const NOT_SEVEN: &str =
    "{type: integer, x-kubernetes-validations: [{rule: self != 7, message: not seven}]}";

fn crd(spec: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: racks.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{plural: racks, kind: Rack}}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {{type: object, required: [spec], properties: {{spec: {spec}}}}}
"
    )
}

fn rack(metadata: &str, spec: &str) -> String {
    format!("{{apiVersion: example.com/v1, kind: Rack, metadata: {{{metadata}}}, spec: {spec}}}")
}

#[test]
fn the_default_is_every_supported_release() {
    let scratch =
        Scratch::with(&[("crd.yaml", &crd(MISFIT)), ("rack.yaml", &rack("name: a", "3"))]);
    assert_says(
        &scratch.expect(1, "validate --schemas crd.yaml rack.yaml"),
        "Kubernetes 1.36-1.37",
    );
    scratch.expect(0, "validate --kubernetes 1.34 --schemas crd.yaml rack.yaml");
}

#[test]
fn a_fault_on_every_release_is_one_finding_that_names_none() {
    let owned = "name: a, ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]";
    for (schema, object) in
        [(NOT_SEVEN, rack("name: a", "7")), ("{type: integer}", rack(owned, "1"))]
    {
        let scratch = Scratch::with(&[("crd.yaml", &crd(schema)), ("rack.yaml", &object)]);
        let report = scratch.report(&["validate", "--schemas", "crd.yaml", "rack.yaml"]);
        let [finding] = findings(&report) else { panic!("{report:#}") };
        assert!(!finding["message"].to_string().contains("Kubernetes 1."), "{finding}");
        assert_eq!(finding["releases"], serde_json::json!(["1.35", "1.36", "1.37"]));
    }
}

#[test]
fn a_baseline_from_1_34_still_hides_what_it_recorded() {
    let owned = rack("name: a, ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]", "7");
    for (spec, command) in
        [(MISFIT, "audit crd.yaml"), ("{type: integer}", "validate --schemas crd.yaml rack.yaml")]
    {
        let scratch = Scratch::with(&[("crd.yaml", &crd(spec)), ("rack.yaml", &owned)]);
        scratch.expect(1, command);
        scratch.expect(0, &format!("{command} --kubernetes 1.34 --write-baseline known.json"));
        scratch.expect(0, &format!("{command} --baseline known.json"));
    }
}

fn suite(spec: &str, error: &str) -> String {
    let initial = rack("", spec);
    format!(
        "name: Rack\ncrd: crd.yaml\ntests:\n  onCreate:\n  - name: refused\n    initial: {initial}\n    expectedError: '{error}'\n"
    )
}

#[test]
fn by_default_a_suite_may_use_the_words_of_any_release() {
    let older = r#"spec: Invalid value: "integer": not seven"#;
    for (schema, spec, error, code) in [
        (NOT_SEVEN, "7", older, 0),
        (NOT_SEVEN, "7", "spec: Invalid value: 7: not seven", 0),
        ("{type: string, minLength: 2}", "a", "Too short", 0),
        (NOT_SEVEN, "7", "not eight", 1),
        (NOT_SEVEN, "8", older, 1),
        // Only 1.36 and later refuse this.
        (MISFIT, "3", "must be of type integer", 1),
    ] {
        let scratch =
            Scratch::with(&[("crd.yaml", &crd(schema)), ("a.testsuite.yaml", &suite(spec, error))]);
        scratch.expect(code, "test a.testsuite.yaml");
    }
    let scratch =
        Scratch::with(&[("crd.yaml", &crd(NOT_SEVEN)), ("a.testsuite.yaml", &suite("7", older))]);
    scratch.expect(1, "test --kubernetes 1.36 a.testsuite.yaml");
}

#[test]
fn diff_asks_the_older_releases_too() {
    let object = |members: &str| format!("{{type: object, {members}}}");
    let with_pattern = |pattern: &str| {
        let site = format!("{{type: string, pattern: '{pattern}'}}");
        crd(&object(&format!("required: [slots], properties: {{slots: {MISFIT}, site: {site}}}")))
    };
    let scratch = Scratch::with(&[
        ("old.yaml", &with_pattern("^[a-z]+$")),
        ("new.yaml", &with_pattern("^[a-c]+$")),
    ]);
    scratch.expect(0, "diff --kubernetes 1.37 old.yaml new.yaml");
    scratch.expect(1, "diff old.yaml new.yaml");

    // Backticks compile from 1.37.
    let with_rule = |rule: &str| {
        crd(&object(&format!(
            "properties: {{a: {{type: integer}}}}, x-kubernetes-validations: [{{rule: '{rule}'}}]"
        )))
    };
    scratch.write("old.yaml", with_rule("self.a > 0"));
    scratch.write("new.yaml", with_rule("self.`a` > 0"));
    assert_says(
        &scratch.expect(1, "diff old.yaml new.yaml"),
        "Kubernetes 1.36 refuses the new CRD",
    );
}
