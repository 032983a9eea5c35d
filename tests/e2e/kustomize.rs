//! Each overlay is judged as kustomize would build it, with no kustomize at hand.

use serde_json::Value;

use crate::support::{Scratch, assert_says, corpus, findings, findings_of, pump, pump_crd, text};

const MAXIMUM: &str =
    "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/litres/maximum";

/// The patch's value is on line 7.
fn overlay(kind: &str, path: &str, value: &str) -> String {
    format!(
        "resources: [../base]\npatches:\n- target: {{kind: {kind}}}\n  patch: |\n    - op: add\n      path: {path}\n      value: {value}\n"
    )
}

fn base_with(object: &str) -> Scratch {
    Scratch::with(&[
        ("base/kustomization.yaml", "resources: [crd.yaml, a.yaml]\n"),
        ("base/crd.yaml", &pump_crd()),
        ("base/a.yaml", object),
        ("one/kustomization.yaml", "resources: [../base]\nnamePrefix: one-\n"),
    ])
}

fn only_finding(report: &Value) -> &Value {
    let [finding] = findings(report) else { panic!("{report}") };
    finding
}

fn place(finding: &Value) -> (&str, u64) {
    (text(&finding["file"]), finding["line"].as_u64().unwrap())
}

#[test]
fn a_value_that_one_overlay_breaks_is_found_in_its_patch() {
    let scratch = base_with(&pump("name: a", "litres: 5"));
    scratch.write("two/kustomization.yaml", overlay("Pump", "/spec/litres", "500"));
    for command in ["validate", "audit"] {
        let report = scratch.report(&[command, "."]);
        assert_eq!(place(only_finding(&report)), ("two/kustomization.yaml", 7), "{command}");
    }
    let ignore = "500 # crdvet: ignore object/sample-refused";
    assert_says(&scratch.expect(1, "validate ."), "1 refused");
    scratch.write("two/kustomization.yaml", "resources: [../base]\npatches: [{path: more.yaml}]\n");
    scratch.write("two/more.yaml", format!("apiVersion: example.com/v1\nkind: Pump\nmetadata: {{name: a}}\nspec:\n  litres: {ignore}\n"));
    scratch.expect(0, "audit --fail-on warning");
}

#[test]
fn a_crd_that_one_overlay_breaks_is_found_in_its_patch_unless_a_script_fills_that_in() {
    let scratch = base_with(&pump("name: a", "litres: 5"));
    for (path, value) in [("/spec/scope", "Everywhere"), ("/metadata/labels", "{a: 'b c'}")] {
        scratch.write("two/kustomization.yaml", overlay("CustomResourceDefinition", path, value));
        for command in ["validate", "audit"] {
            let report = scratch.report(&[command, "."]);
            assert_eq!(
                place(only_finding(&report)),
                ("two/kustomization.yaml", 7),
                "{command} {path}"
            );
        }
    }
    scratch.write(
        "two/kustomization.yaml",
        overlay("CustomResourceDefinition", "/spec/scope", "${SCOPE}"),
    );
    scratch.expect(0, "audit");
}

#[test]
fn a_prefix_changes_neither_the_place_nor_the_fingerprint_of_a_fault() {
    let scratch = base_with(&pump("name: a", "litres: 500"));
    scratch.write("two/kustomization.yaml", "resources: [../base]\nnamePrefix: two-\n");
    let built = scratch.report(&["validate", "."]);
    scratch.write("base/kustomization.yaml", "resources: []\n");
    assert_eq!(only_finding(&built), only_finding(&scratch.report(&["validate", "."])));
}

#[test]
fn an_object_meets_the_crd_of_its_own_overlay() {
    let scratch = base_with(&pump("name: a", "litres: 500"));
    let raised = overlay("CustomResourceDefinition", MAXIMUM, "1000");
    scratch.write("two/kustomization.yaml", &raised);
    assert_eq!(place(only_finding(&scratch.report(&["validate", "."]))).0, "base/a.yaml");
    scratch.write("one/kustomization.yaml", &raised);
    scratch.expect(0, "validate .");
}

#[test]
fn a_stored_object_is_found_by_the_name_that_the_build_gives() {
    let scratch = base_with(&pump("name: a", "litres: 5"));
    scratch.write("live.yaml", pump("name: one-a", "litres: 6"));
    assert_says(&scratch.expect(0, "validate base one --old live.yaml"), "1 object found in --old");
}

#[test]
fn a_value_from_a_remote_base_is_unknown_and_any_other_fault_stands() {
    let replacement = "replacements: [{source: {kind: ConfigMap}, targets: [{select: {kind: Pump}, fieldPaths: [spec.litres]}]}]";
    let scratch = base_with(&pump("name: a", "litres: 500"));
    scratch.write(
        "one/kustomization.yaml",
        format!("resources: [../base, https://example.com/a.git]\n{replacement}\n"),
    );
    assert_says(&scratch.expect(0, "validate ."), "a replacement of its kustomization may cure it");
    scratch.write("base/a.yaml", pump("name: a", "litres: 500, mode: Wild"));
    assert_says(&scratch.expect(1, "validate ."), "Wild");
}

#[test]
fn a_step_at_which_kustomize_would_fail_is_told() {
    let scratch = base_with(&pump("name: a", "litres: 5"));
    scratch.write("one/kustomization.yaml", overlay("Pump", "/spec/absent/litres", "5"));
    for command in ["validate .", "audit"] {
        assert_says(
            &scratch.expect(0, command),
            "kustomize would fail at one/kustomization.yaml:3",
        );
    }
}

#[test]
fn references_follow_a_prefix_and_miss_what_an_overlay_moves() {
    let scratch = Scratch::with(&[
        ("base/kustomization.yaml", "resources: [server.yaml]\n"),
        ("base/server.yaml", &corpus("rules/apiservice/delegation/good.yaml")),
        ("one/kustomization.yaml", "resources: [../base]\nnamePrefix: one-\n"),
    ]);
    scratch.expect(0, "audit --fail-on warning");
    scratch
        .write("two/kustomization.yaml", overlay("APIService", "/spec/service/name", "elsewhere"));
    let report = scratch.report(&["audit"]);
    let [finding] = findings_of(&report, "install/missing-service")[..] else { panic!("{report}") };
    assert_eq!(place(finding), ("two/kustomization.yaml", 7));
}

#[test]
fn an_overlay_that_is_named_is_judged_with_its_bases_and_no_other_overlay() {
    let scratch = base_with(&pump("name: a", "litres: 500"));
    scratch.write("two/kustomization.yaml", overlay("Pump", "/spec/litres", "5"));
    for command in ["validate", "audit --fail-on warning"] {
        assert_says(&scratch.expect(1, &format!("{command} one")), "--> base/a.yaml");
        scratch.expect(0, &format!("{command} two"));
    }
    scratch.write(".crdvet.yaml", "exclude: [base/a.yaml]\n");
    scratch.expect(0, "validate one");
}

#[test]
fn a_crd_that_is_given_as_a_schema_counts_with_its_patches() {
    let scratch = base_with(&pump("name: a", "litres: 5"));
    scratch.write("two/kustomization.yaml", overlay("CustomResourceDefinition", MAXIMUM, "1000"));
    scratch.write("big.yaml", pump("name: big", "litres: 500"));
    scratch.expect(1, "validate big.yaml --schemas one");
    scratch.expect(0, "validate big.yaml --schemas two");
}
