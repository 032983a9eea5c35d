//! `crdvet test`.

use crdvet_testkit::Tally;
use serde_json::Value;

use crate::support::{Scratch, corpus, findings, findings_of, report, shared, text};

fn tally(table: &str) {
    let Some(folder) = shared(table) else { return };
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

#[test]
fn conformance_objects() {
    tally("conformance/objects");
}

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
