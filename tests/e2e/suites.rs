//! `crdvet test`.

use std::path::Path;

use crdvet_testkit::{Tally, corpus_path};
use serde_json::Value;

use crate::support::{
    Scratch, assert_says, corpus, findings, findings_of, needs_shared, report, shared_data, text,
};

fn tally(table: &str, top: &Path) {
    let report = report(&top.join(table), &["test", "--kubernetes", "1.34", "."]);
    let mut tally = Tally::new(table);
    for case in report["cases"].as_array().unwrap() {
        let is_its = |finding: &&Value| {
            finding["file"] == case["file"] && finding["line"].as_u64() >= case["line"].as_u64()
        };
        let cause = || {
            findings(&report)
                .iter()
                .find(is_its)
                .map(|f| format!("{} {}", f["message"], f["detail"]))
                .unwrap_or_default()
        };
        tally.record(
            format_args!("{}:{}", case["file"], case["line"]),
            if case["passed"] == true { Ok(()) } else { Err(cause()) },
        );
    }
    tally.assert_all();
    assert_eq!(findings(&report), [] as [Value; 0]);
}

#[test]
fn conformance_objects() {
    tally("conformance/objects", &corpus_path(""));
}

#[needs_shared]
#[test]
fn conformance_suites() {
    tally("real/suites", &shared_data(""));
}

fn demo() -> Scratch {
    Scratch::with(&[
        ("crd.yaml", &corpus("testing/crd.yaml")),
        ("pump.testsuite.yaml", &corpus("testing/pump.testsuite.yaml")),
    ])
}

#[test]
fn runs_creates_updates_patches_and_health() {
    let report = demo().report(&["test", "."]);
    assert_eq!(
        (&report["summary"]["passed"], &report["summary"]["failed"]),
        (&6.into(), &0.into()),
        "{report:#}"
    );
}

#[test]
fn a_wrong_health_fails_its_case() {
    let scratch = demo();
    scratch.write(
        "pump.testsuite.yaml",
        corpus("testing/pump.testsuite.yaml").replace("Health: InProgress", "Health: Current"),
    );
    let report = scratch.report(&["test", "."]);
    assert!(text(&findings_of(&report, "test/failed")[0]["detail"]).contains("actual: InProgress"));
}

#[test]
fn looks_a_crd_name_up() {
    let scratch = demo();
    scratch.write(
        "pump.testsuite.yaml",
        corpus("testing/pump.testsuite.yaml")
            .replace("crd: crd.yaml", "crdName: pumps.example.com"),
    );
    assert_eq!(scratch.run(&["test", "--schemas", "crd.yaml", "pump.testsuite.yaml"]).code, 0);
    let report = scratch.report(&["test", "pump.testsuite.yaml"]);
    assert_eq!(findings_of(&report, "test/malformed").len(), 1);
    assert_eq!(report["summary"]["failed"], 6);
}

#[test]
fn a_run_with_no_cases_does_not_pass() {
    let scratch = demo();
    assert_eq!(scratch.report(&["test", "--filter", "SITE", "."])["summary"]["passed"], 1);
    assert_eq!(scratch.run(&["test", "--filter", "no such case", "."]).code, 2);
    scratch.write("pump.testsuite.yaml", "crd: crd.yaml\ntests:\n  onCreate: []\n");
    assert_eq!(scratch.run(&["test", "."]).code, 2);
    scratch.write("pump.testsuite.yaml", "name: Pump\n");
    assert_eq!(scratch.run(&["test", "."]).code, 1);
}

#[test]
fn junit_has_one_entry_for_each_case() {
    let scratch = demo();
    scratch.write(
        "pump.testsuite.yaml",
        corpus("testing/pump.testsuite.yaml").replace("site is immutable", "<other>"),
    );
    let xml = scratch.run(&["test", "--format", "junit", "."]).stdout;
    assert_eq!(
        (xml.matches("<testcase ").count(), xml.matches("<failure ").count()),
        (6, 1),
        "{xml}"
    );
    assert!(xml.contains("wanted: &lt;other&gt;"));
}

#[test]
fn coverage_lists_by_line_what_no_case_fails() {
    let scratch = demo();
    let coverage = &scratch.report(&["test", "--coverage", "."])["coverage"];
    let crd = corpus("testing/crd.yaml");
    let line_of = |target: &Value| {
        crd.lines().nth(target["line"].as_u64().unwrap() as usize - 1).unwrap().trim()
    };
    let uncovered: Vec<_> = coverage["uncovered"].as_array().unwrap().iter().map(line_of).collect();
    assert!(
        uncovered.contains(&"pattern: ^[a-z]+$") && !uncovered.contains(&"maximum: 100"),
        "{uncovered:?}"
    );
    assert_eq!(scratch.run(&["test", "--min-coverage", "10", "."]).code, 0);
    assert_eq!(scratch.run(&["test", "--min-coverage", "100", "."]).code, 1);
}

#[test]
fn a_starting_suite_passes_and_covers_every_constraint() {
    let scratch = demo();
    scratch.write("tests/.keep", "");
    let init = ["test", "--init", "crd.yaml", "--output", "tests/new.testsuite.yaml"];
    assert_eq!(scratch.run(&init).code, 0);
    let outcome = scratch.run(&["test", "--min-coverage", "100", "tests"]);
    assert_eq!(outcome.code, 0, "{}", outcome.stdout);
    assert_eq!(scratch.run(&init).code, 2, "it must replace no file");
}

const HEAD: &str = "name: Pump\ncrd: crd.yaml\ntests:\n  onCreate:\n";
const PASSING: &str = "  - name: too much
    expectedError: less than or equal to 100
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, litres: 101}
";
/// A case that always fails, so a passing run proves that it was skipped.
const FAILING: &str = "  - name: never refused
    expectedError: no such error
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: south}
";

fn indented(text: &str, by: usize) -> String {
    text.lines().map(|line| format!("{:by$}{line}\n", "")).collect()
}

/// The line and message of each finding on a suite, in a file that is not named like one.
fn faults_in(suite: &str) -> Vec<(u64, String)> {
    let scratch =
        Scratch::with(&[("crd.yaml", &corpus("testing/crd.yaml")), ("cases.yaml", suite)]);
    let report = scratch.report(&["test", "."]);
    let fault = |f: &Value| (f["line"].as_u64().unwrap(), text(&f["message"]).to_owned());
    assert!(findings(&report).iter().all(|f| f["rule"] == "test/malformed"), "{report:#}");
    findings(&report).iter().map(fault).collect()
}

#[test]
fn no_slip_makes_a_case_vanish() {
    const TWICE: &str = "appears twice";
    const OUTSIDE: &str = "stands outside";
    const CUT_OFF: &str = "is not a suite";
    let whole = format!("{HEAD}{PASSING}");
    let slips = [
        (format!("{HEAD}{FAILING}  onCreate:\n{PASSING}"), 11, TWICE),
        (format!("{HEAD}{FAILING}tests:\n  onCreate:\n{PASSING}"), 11, TWICE),
        (format!("{HEAD}{FAILING}{whole}"), 13, TWICE),
        (format!("{HEAD}{FAILING}{}", PASSING.replace("- name", "  name")), 11, TWICE),
        (format!("{whole}      spec: {{site: south, litres: 102}}\n"), 11, TWICE),
        (format!("{whole}---\n{FAILING}"), 12, CUT_OFF),
        (format!("{whole}---\n  onUpdate:\n{FAILING}"), 12, CUT_OFF),
        (format!("{whole}---\n    expectedHealth: Failed\n"), 12, CUT_OFF),
        (format!("{whole}---\nname: Other\ntest:\n  onCreate:\n{FAILING}"), 12, CUT_OFF),
        (format!("{whole}onUpdate:\n{FAILING}"), 11, OUTSIDE),
        (format!("{whole}more:\n  onCreate:\n{FAILING}"), 11, OUTSIDE),
        (format!("{whole}expectedHealth: Failed\n"), 11, OUTSIDE),
        (format!("{whole}---\ncrd: crd.yaml\nonCreate:\n{FAILING}"), 13, OUTSIDE),
        (format!("{whole}      onUpdate:\n{}", indented(FAILING, 4)), 12, OUTSIDE),
        (format!("{whole}      parts:\n      - a\n{}", indented(FAILING, 4)), 13, OUTSIDE),
        (format!("{whole}    onUpdate:\n{}", indented(FAILING, 2)), 11, "unknown key"),
        (format!("{whole}      ---\n      kind: Pump\n"), 12, "holds a second document"),
    ];
    for (suite, line, words) in slips {
        for saved in [suite.clone(), format!("\u{feff}{}", suite.replace('\n', "\r\n"))] {
            let faults = faults_in(&saved);
            let is_it = |(at, message): &(u64, String)| *at == line && message.contains(words);
            assert!(faults.iter().any(is_it), "{faults:?} in\n{suite}");
        }
    }
}

#[test]
fn what_loses_no_case_is_no_slip() {
    let object = "{apiVersion: example.com/v1, kind: Pump, spec: {site: north, litres: 101}}";
    let top = "name: Pump\ncrd: crd.yaml\n";
    let suites = [
        format!("---\n{HEAD}{PASSING}---\n"),
        format!("licence: none\n---\n{HEAD}{PASSING}---\n{HEAD}{PASSING}"),
        format!("featureGates: [A]\nname: Pump\n{HEAD}{PASSING}"),
        format!("{HEAD}{}", PASSING.replace("|\n", "|\n      ---\n")),
        format!("{top}x-cases: &cases\n{PASSING}tests:\n  onCreate: *cases\n"),
        format!(
            "{top}x-base: &base {{name: base, initial: {object}}}\n\
             tests:\n  onCreate:\n  - <<: *base\n    name: own\n    expectedError: less than\n"
        ),
    ];
    for suite in suites {
        assert_eq!(faults_in(&suite), [], "{suite}");
    }
}

const OVEN_CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ovens.example.com}
spec:
  group: example.com
  names: {kind: Oven, plural: ovens}
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              heat: {type: integer, maximum: 300}
              dish: {type: string, maxLength: 5, x-kubernetes-validations: [{rule: self == oldSelf, message: fixed}]}
              door: {type: string, default: shut}
              trays: {type: array, maxItems: 1, x-kubernetes-list-type: set, items: {type: string}}
            x-kubernetes-validations: [{rule: '!has(self.heat) || self.heat != 13'}]
          status:
            type: object
            properties:
              phase: {type: string, enum: [Cold, Hot]}
";

/// The message of the one finding on a case, or nothing if it passes. `OVEN` starts an object.
fn verdict_on(case: &str) -> String {
    let case = case.replace("OVEN", "apiVersion: example.com/v1, kind: Oven");
    let scratch = Scratch::with(&[
        ("crd.yaml", OVEN_CRD),
        ("warm.yaml", "apiVersion: example.com/v1\nkind: Oven\nspec: {heat: 50}\n"),
        ("broken.txt", "a: b\n c: d\n"),
        (
            "a.testsuite.yaml",
            &format!("crd: crd.yaml\ntests:\n  onCreate:\n  - {{name: it, {case}}}\n"),
        ),
    ]);
    let report = scratch.report(&["test", "a.testsuite.yaml"]);
    assert_eq!(report["summary"]["failed"], findings(&report).len(), "{case}");
    findings(&report).iter().map(|finding| text(&finding["message"])).collect()
}

#[test]
fn each_expectation_can_hold_and_can_fail() {
    let hot = "initial: {OVEN, spec: {heat: 301, dish: goulash}}";
    let extra = "initial: {OVEN, spec: {fan: true}}";
    let old = "initial: {apiVersion: example.com/v1beta1, kind: Oven, spec: {heat: 301}}";
    let warm = "initialFile: warm.yaml";
    let pie = "initial: {OVEN, spec: {dish: pie, trays: [a]}}";
    let cases = [
        (warm, "accepted: true", ""),
        (hot, "accepted: true", "no error was expected"),
        (old, "accepted: true", ""),
        (warm, "expectedSubset: {spec: {door: shut, dish: null}}", ""),
        (warm, "expectedSubset: {spec: {heat: null}}", "object differs"),
        (pie, "expectedSubset: {spec: {trays: []}}", "object differs"),
        (warm, "expectedFile: warm.yaml", "object differs"),
        (hot, "expectedError: [spec.heat, spec.dish]", ""),
        (hot, "expectedError: [spec.heat, spec.door]", "another error"),
        (old, "expectedWarnings: [is deprecated]", ""),
        (old, "expectedWarnings: []", "warnings differ"),
        (extra, "expectedWarnings: []", ""),
        (extra, "expectedWarnings: [spec.fan]", "warnings differ"),
        (extra, "fieldValidation: Warn, expectedWarnings: [spec.fan]", ""),
        (extra, "fieldValidation: Strict, expectedError: unknown field", ""),
        (warm, "updatedFile: warm.yaml, accepted: true", ""),
        (pie, "patch: {spec: {heat: 9}}, expectedSubset: {spec: {dish: pie, heat: 9}}", ""),
        (pie, "patch: [{op: replace, path: /spec/dish, value: tart}], expectedError: fixed", ""),
        (pie, "patch: {status: {phase: Burnt}}, expectedStatusError: Unsupported value", ""),
        (pie, "applied: {OVEN, spec: {heat: 9}}, expectedSubset: {spec: {dish: pie, heat: 9}}", ""),
        (pie, "applied: {OVEN, spec: {trays: [b]}}, expectedError: Too many", ""),
        (pie, "applied: {OVEN, spec: {fan: true}}, expectedError: not declared", ""),
        (old, "updated: {OVEN, spec: {heat: 302}}, expectedError: less than", ""),
        (warm, "accepted: false", "can only be true"),
        (warm, "accepted: true, expectedError: x", "also has `accepted`"),
        (warm, "expectedSubset: {}", "names no field"),
        (warm, "expectedError: []", "expects nothing"),
        (warm, "fieldValidation: strict, accepted: true", "no known value"),
        (warm, "initial: {OVEN}, accepted: true", "both `initial` and `initialFile`"),
        (warm, "patch: [{op: remove, path: /spec/dish}], accepted: true", "does not apply"),
        ("initialFile: absent.yaml", "accepted: true", "cannot use absent.yaml"),
        ("initialFile: broken.txt", "accepted: true", "line 2 of this file"),
    ];
    for (start, rest, wanted) in cases {
        let verdict = verdict_on(&format!("{start}, {rest}"));
        assert!(
            verdict.contains(wanted) && verdict.is_empty() == wanted.is_empty(),
            "{start}, {rest}: {verdict}"
        );
    }
}

#[test]
fn a_suites_version_wins_over_a_cases() {
    let tests = "crd: crd.yaml\ntests:\n  onCreate:\n  - name: hot\n    expectedError: less than\n    \
                 initial: {apiVersion: example.com/v1, kind: Oven, spec: {heat: 301}}\n";
    let scratch = Scratch::with(&[("crd.yaml", OVEN_CRD), ("a.testsuite.yaml", tests)]);
    assert_says(&scratch.expect(0, "test --coverage ."), "1 of 7 constraints");
    scratch.write("a.testsuite.yaml", format!("version: v1beta1\n{tests}"));
    scratch.expect(1, "test .");
}

#[test]
fn a_starting_suite_holds_on_every_release() {
    let scratch = Scratch::with(&[("crd.yaml", OVEN_CRD)]);
    scratch.expect(0, "test --init crd.yaml --output a.testsuite.yaml");
    scratch.expect(0, "test --kubernetes 1.30-1.37 --min-coverage 100 .");
}

/// A CRD whose ovens reach 300 degrees by default, and 400 with the gate `Pyrolysis`.
fn openshift_layout() -> Scratch {
    let annotated = |set: &str| {
        let profile = "include.release.openshift.io/ha: 'true'";
        format!("annotations: {{{profile}, release.openshift.io/feature-set: {set}}}")
    };
    let crd = |set| OVEN_CRD.replace("metadata: {", &format!("metadata: {{{}, ", annotated(set)));
    let gates = |set, state| {
        format!(
            "metadata: {{{}}}\nstatus: {{featureGates: [{{{state}: [{{name: Pyrolysis}}]}}]}}\n",
            annotated(set)
        )
    };
    Scratch::with(&[
        (
            "v1/zz_generated.crd-manifests/a.yaml",
            &crd("TechPreviewNoUpgrade").replace("300", "400"),
        ),
        ("v1/zz_generated.crd-manifests/b.yaml", &crd("Default")),
        ("v1/zz_partial/c.yaml", &OVEN_CRD.replace("300", "1")),
        ("payload-manifests/featuregates/a.yaml", &gates("Default", "disabled")),
        ("payload-manifests/featuregates/b.yaml", &gates("TechPreviewNoUpgrade", "enabled")),
    ])
}

fn oven_case(limit: u32) -> String {
    format!(
        "  - name: too hot\n    expectedError: equal to {limit}\n    \
         initial: {{apiVersion: example.com/v1, kind: Oven, spec: {{heat: 500}}}}\n"
    )
}

#[test]
fn feature_gates_choose_among_the_crds_of_one_name() {
    let scratch = openshift_layout();
    for (gates, limit) in [("Pyrolysis", 400), ("-Pyrolysis", 300), ("", 300), ("Unheard", 300)] {
        let head = format!("crdName: ovens.example.com\nfeatureGates: [{gates}]\n");
        scratch.write(
            "v1/tests/ovens/a.yaml",
            format!("{head}tests:\n  onCreate:\n{}", oven_case(limit)),
        );
        scratch.expect(0, "test .");
    }
}

#[test]
fn what_the_harness_passes_over_is_counted_with_its_reason() {
    let (scratch, good, bad) = (openshift_layout(), oven_case(300), oven_case(7));
    let slipped = format!(
        "crdName: ovens.example.com\ntests:\n  onCreate:\n{bad}  onCreate:\n{good}onUpdate:\n{bad}"
    );
    scratch.write("v1/tests/ovens/a.yaml", &slipped);
    scratch.write("v1/old.testsuite.yaml", format!("crd: gone.yaml\ntests:\n  onCreate:\n{good}"));
    scratch.write("tools/testdata/broken.yaml", "apiVersion: v1\n  kind: A\n");
    assert_says(&scratch.expect(0, "test ."), "1 case: 1 passed, 0 failed; 3 more left out");
    let report = scratch.report(&["test", "."]);
    let reasons: Vec<_> =
        report["left_out"].as_array().unwrap().iter().map(|case| text(&case["reason"])).collect();
    assert_eq!(reasons, ["crd-gone", "replaced", "outside-tests"]);
    assert_eq!(report["summary"]["warnings"], 3);

    scratch.expect(1, "test v1/old.testsuite.yaml");
    scratch.write("tools/testdata/broken.yaml", "crdName: a\n  tests:\n  onCreate:\n");
    scratch.expect(1, "test .");
}

#[needs_shared]
#[test]
fn the_schema_for_editors_takes_public_suites_and_refuses_slips() {
    let validator = jsonschema::validator_for(&crdvet::suite_schema().parse().unwrap()).unwrap();
    let is_valid = |text: Vec<u8>| {
        crdvet_document::Tree::read(text)
            .documents()
            .all(|suite| validator.is_valid(&suite.to_value()))
    };
    let files =
        ignore::Walk::new(shared_data("real/suites")).map(|entry| entry.unwrap().into_path());
    let suites: Vec<_> =
        files.filter(|path| path.to_string_lossy().ends_with(".testsuite.yaml")).collect();
    assert!(!suites.is_empty());
    for path in suites {
        assert!(is_valid(std::fs::read(&path).unwrap()), "{}", path.display());
    }
    for (rest, is_sound) in [
        ("accepted: true", true),
        ("patch: {}, expectedStatusError: [a]", true),
        ("expectedStatusError: a", false),
        ("expectedErorr: a", false),
        ("fieldValidation: Strict", false),
    ] {
        let suite = format!("crd: a\ntests: {{onCreate: [{{initialFile: b, {rest}}}]}}");
        assert_eq!(is_valid(suite.into()), is_sound, "{rest}");
    }
}
