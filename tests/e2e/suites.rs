//! `crdvet test`.

use crdvet_testkit::Tally;
use serde_json::Value;

use crate::support::{
    Scratch, corpus, findings, findings_of, needs_shared, report, shared_data, text,
};

fn tally(table: &str) {
    let folder = shared_data(table);
    let report = report(&folder, &["test", "."]);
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

#[needs_shared]
#[test]
fn conformance_objects() {
    tally("conformance/objects");
}

#[needs_shared]
#[test]
fn conformance_suites() {
    tally("real/suites");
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
/// It fails if it is run, so a run that passes has lost it.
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

/// The line and the message of each finding on a suite, whose file's name does not give it away.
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
    const TWICE: &str = "stands twice";
    const OUTSIDE: &str = "stands outside";
    const CUT_OFF: &str = "is no suite";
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
