//! `crdvet audit` on the known outages, and on public data.

use std::collections::BTreeMap;
use std::fs;

use crdvet_testkit::{Tally, corpus_path, json_lines};
use serde_json::Value;

use crate::support::{
    Scratch, crdvet, findings, findings_of, needs_shared, report, repository, shared_data,
    snapshot, text,
};

#[test]
fn the_demo_shows_the_five_outages() {
    let report = report(repository(), &["audit", "corpora/outages"]);
    let rules: Vec<_> = findings(&report).iter().map(|finding| text(&finding["rule"])).collect();
    let expected = [
        "status/missing-subresource",
        "status/condition-status-type",
        "yaml/lossy-scalar",
        "status/observed-generation-type",
        "openapi/dangling-ref",
        "openapi/model-name",
    ];
    assert_eq!(rules, expected);
}

#[needs_shared]
#[test]
fn finds_the_status_outages_in_real_releases() {
    let releases = shared_data("real/releases");
    for (folder, rule, line) in [
        ("argo-rollouts/v1.8.0", "status/observed-generation-type", 3861),
        ("keycloak/21.1.0", "status/condition-status-type", 2905),
    ] {
        let report = report(&releases, &["audit", folder]);
        let [finding] = findings_of(&report, rule)[..] else { panic!("{report:#}") };
        assert_eq!((&finding["level"], &finding["line"]), (&"error".into(), &line.into()));
    }
    assert_eq!(crdvet(&releases, &["audit", "keycloak/22.0.0"]).code, 0);
}

#[needs_shared]
#[test]
fn finds_stripped_empty_values_in_a_real_release() {
    let file = shared_data("real/releases/rabbitmq/2020-07/rabbitmq.com_rabbitmqclusters.yaml");
    let whole = fs::read_to_string(file).unwrap();
    let stripped = whole
        .replace("  subresources:\n    status: {}\n", "")
        .replace("  conditions: []\n  storedVersions: []\n", "");
    let scratch = Scratch::with(&[("whole.yaml", &whole), ("stripped.yaml", &stripped)]);
    let report = scratch.report(&["audit", "."]);
    for rule in ["status/missing-subresource", "crd/incomplete-status"] {
        let files: Vec<_> =
            findings_of(&report, rule).iter().map(|finding| text(&finding["file"])).collect();
        assert_eq!(files, ["stripped.yaml"], "{rule}");
    }
}

#[test]
fn conformance_incidents() {
    let incidents = corpus_path("incidents");
    let mut tally = Tally::new("incidents");
    for entry in fs::read_dir(incidents).unwrap().flatten() {
        let case: Value =
            serde_json::from_slice(&fs::read(entry.path().join("case.json")).unwrap()).unwrap();
        let mut arguments = vec![text(&case["command"])];
        arguments.extend(case["args"].as_array().unwrap().iter().map(text));
        arguments.extend((case["level"] == "note").then_some("--pedantic"));
        arguments.extend(match arguments[0] {
            "diff" => &["old"][..],
            "audit" => &[],
            _ => &["--schemas", "crds"],
        });
        let run = |side| report(&entry.path(), &[&arguments[..], &[side]].concat());
        let rank =
            |level: &Value| ["note", "warning", "error"].iter().position(|known| level == known);
        let is_wanted = |finding: &Value| {
            let is_the_place = |place: &Value| {
                place["file"].as_str().is_some_and(|file| file.ends_with(text(&case["file"])))
                    && (case["lines"][0].as_u64()..=case["lines"][1].as_u64())
                        .contains(&place["line"].as_u64())
            };
            rank(&finding["level"]) >= rank(&case["level"])
                && (case["either_place"] == true
                    || is_the_place(finding)
                    || is_the_place(&finding["source"]))
        };
        let outcome = match findings(&run("good")).iter().find(|finding| finding["level"] != "note")
        {
            Some(finding) => Err(format!("good gives {finding}")),
            None if findings(&run("bad")).iter().any(is_wanted) => Ok(()),
            None => Err("bad lacks the finding".to_owned()),
        };
        tally.record(entry.file_name().display(), outcome);
    }
    tally.assert_all();
}

#[needs_shared]
#[test]
fn the_default_stays_quiet_on_the_public_catalog() {
    let real = shared_data("real");
    let report = report(&real, &["audit", "catalog"]);
    let mut counts = BTreeMap::<_, usize>::new();
    for finding in findings(&report) {
        *counts.entry((text(&finding["rule"]), text(&finding["level"]))).or_default() += 1;
    }
    let lines = counts.iter().map(|((rule, level), count)| format!("{count:4} {level:7} {rule}\n"));
    snapshot("tests/snapshots/catalog-counts.txt", &lines.collect::<String>()).unwrap();

    let crds = report["summary"]["documents"].as_u64().unwrap() as usize;
    let mut with_errors: Vec<_> =
        findings(&report).iter().filter(|f| f["level"] == "error").map(|f| &f["file"]).collect();
    with_errors.dedup();
    assert!(findings(&report).len() * 2 <= crds && with_errors.len() * 20 <= crds);
    assert!(
        counts.values().all(|count| count * 10 <= crds),
        "a rule that fires this often is a note"
    );
    let is_map =
        |finding: &&&Value| text(&finding["message"]).starts_with("`status.conditions` is a map");
    assert_eq!(findings_of(&report, "status/conditions-shape").iter().filter(is_map).count(), 6);
    let refused = json_lines(&real.join("catalog-verdicts.jsonl"))
        .into_iter()
        .filter(|row| row["server"] == "refused");
    let is_refusal = |finding: &&Value| finding["cause"].is_object();
    let mut files: Vec<_> =
        findings(&report).iter().filter(is_refusal).map(|f| f["file"].clone()).collect();
    files.dedup();
    assert_eq!(files, refused.map(|row| row["file"].clone()).collect::<Vec<_>>());
}

#[test]
fn any_number_of_jobs_gives_the_same_bytes() {
    let run = |jobs| {
        crdvet(
            repository(),
            &["audit", "--pedantic", "--format", "json", "--jobs", jobs, "corpora/rules"],
        )
        .stdout
    };
    let on_one_thread = run("1");
    assert!(on_one_thread.len() > 10_000);
    assert_eq!(on_one_thread, run("7"));
}

#[test]
fn history_says_which_release_broke_what_and_since_when_a_fault_stands() {
    let report = report(repository(), &["audit", "--history", "corpora/catalog"]);
    let row = |f: &Value| {
        format!("{} {} since {}", text(&f["file"]), text(&f["rule"]), text(&f["since"]))
    };
    let expected = [
        "corpora/catalog/pumps/1.10.0/crd.yaml diff/bound-tightened since 1.10.0",
        "corpora/catalog/pumps/1.10.0/crd.yaml status/observed-generation-type since 1.9.0",
        "corpora/catalog/pumps/1.9.0/crd.yaml status/observed-generation-type since 1.9.0",
    ];
    assert_eq!(findings(&report).iter().map(row).collect::<Vec<_>>(), expected);
    assert_eq!(crdvet(repository(), &["audit", "--history", "corpora/outages"]).code, 2);
}
