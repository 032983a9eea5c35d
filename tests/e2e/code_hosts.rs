//! What GitHub and GitLab need of the formats that they read.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::folding::upgrade;
use crate::support::{
    Scratch, assert_says, corpus, crdvet, faulty_pump_crd, pump_crd, report, text,
};

fn results(sarif: &Value) -> &[Value] {
    sarif["runs"][0]["results"].as_array().unwrap()
}

fn sarif(scratch: &Scratch, arguments: &[&str]) -> Value {
    scratch.run(&[arguments, &["--format", "sarif"]].concat()).stdout.parse().unwrap()
}

#[test]
fn paths_start_at_the_top_of_the_repository() {
    let scratch = Scratch::with(&[("ops/crds/pump.yaml", &faulty_pump_crd()), ("docs/a.md", "")]);
    scratch.commit_all();
    let whole = scratch.path().join("ops/crds");
    for (folder, path) in [("ops", "crds"), ("docs", "../ops"), ("docs", whole.to_str().unwrap())] {
        for (format, part) in [
            ("github", "::error file=ops/crds/pump.yaml,line=50,"),
            ("gitlab", r#""path": "ops/crds/pump.yaml""#),
            ("sarif", r#""uri": "ops/crds/pump.yaml""#),
            ("junit", r#" file="ops/crds/pump.yaml""#),
            ("markdown", "`ops/crds/pump.yaml:50`"),
        ] {
            let outcome =
                crdvet(&scratch.path().join(folder), &["audit", "--format", format, path]);
            assert_says(&outcome.stdout, part);
        }
    }
    let json = report(&scratch.path().join("ops"), &["audit", "crds"]);
    assert_eq!(json["findings"][0]["file"], "crds/pump.yaml");
}

#[test]
fn a_removed_crd_points_at_the_file_that_held_it() {
    let well = pump_crd().replace("pump", "well").replace("Pump", "Well");
    let scratch = Scratch::with(&[("ops/all.yaml", &format!("{}---\n{well}", pump_crd()))]);
    scratch.commit_all();
    scratch.write("ops/all.yaml", pump_crd());
    let run = |format| {
        crdvet(&scratch.path().join("ops"), &["diff", "--format", format, "HEAD:ops", "."]).stdout
    };
    assert_says(&run("github"), "::error file=ops/all.yaml,line=1,col=1,");
    assert_says(&run("github"), "%0Ain: HEAD:ops/all.yaml:");
    assert_says(&run("gitlab"), r#""path": "ops/all.yaml""#);
    assert_says(&run("sarif"), r#""uri": "ops/all.yaml""#);
}

#[test]
fn a_revision_keeps_its_lines_while_the_work_tree_has_them() {
    let scratch = Scratch::with(&[("crd.yaml", &faulty_pump_crd())]);
    scratch.commit_all();
    assert_says(
        &scratch.expect(1, "audit --format github HEAD:crd.yaml"),
        "file=crd.yaml,line=50,",
    );
}

#[test]
fn every_rule_has_the_description_that_code_scanning_requires() {
    let folder = crate::support::repository();
    let printed = crdvet(folder, &["audit", "--pedantic", "--format", "sarif", "corpora/rules"]);
    let log: Value = printed.stdout.parse().unwrap();
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.len() > 30);
    for rule in rules {
        let length = text(&rule["fullDescription"]["text"]).chars().count();
        assert!((20..=1000).contains(&length), "{rule}");
    }
}

#[test]
fn two_results_on_one_line_stay_two_alerts_and_braces_are_doubled() {
    let scratch = upgrade(1, |_| "maxLength: 5, minLength: 2, pattern: '^a{2}'".into());
    let log = sarif(&scratch, &["diff", "old.yaml", "new.yaml"]);
    let alert = |result: &Value| {
        format!("{} {}", result["ruleId"], result["partialFingerprints"]["primaryLocationLineHash"])
    };
    assert_eq!(results(&log).iter().map(alert).collect::<BTreeSet<_>>().len(), 6);
    assert_says(&log.to_string(), "`^a{{2}}`");
}

#[test]
fn sarif_keeps_the_worst_25_000_results() {
    let fields: String = (0..25_000).map(|n| format!("  field{n}: 0755\n")).collect();
    let many = format!("apiVersion: v1\nkind: A\nspec:\n{fields}");
    let scratch = Scratch::with(&[("a.yaml", &many), ("z.yaml", &faulty_pump_crd())]);
    let log = sarif(&scratch, &["audit"]);
    assert_eq!(results(&log).len(), 25_000);
    assert!(
        results(&log).iter().any(|result| result["ruleId"] == "status/observed-generation-type")
    );
    assert_says(&log["runs"][0]["invocations"].to_string(), "left out 1 finding");
}

#[test]
fn ten_annotations_cover_each_cause_and_count_the_rest() {
    let scratch = upgrade(12, |n| if n == 11 { "enum: [a]" } else { "maxLength: 9" }.into());
    let printed = scratch.expect(1, "diff --format github old.yaml new.yaml");
    let annotations: Vec<_> = printed.lines().filter(|line| line.starts_with("::error")).collect();
    assert_eq!(annotations.len(), 10, "{printed}");
    assert_says(annotations[1], "title=diff/enum-narrowed");
    assert_says(annotations[9], "::15 more errors in this step's log");
    assert_eq!(printed.lines().filter(|line| line.starts_with("crdvet: new.yaml:")).count(), 15);
}

#[test]
fn junit_cases_have_names_of_their_own() {
    let scratch = upgrade(1, |_| "maxLength: 5, minLength: 2".into());
    let xml = scratch.expect(1, "diff --format junit old.yaml new.yaml");
    for name in ["v1 spec.f0x\"", "v1 spec.f0x (2)\""] {
        assert_eq!(xml.matches(name).count(), 1, "{xml}");
    }
}

#[test]
fn no_line_of_the_text_format_is_a_workflow_command() {
    let wanted = r#""a\n::error::forged\n  ::stop-commands::x ##[error]older""#;
    let suite = corpus("testing/pump.testsuite.yaml").replace("site is immutable", wanted);
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("pump.testsuite.yaml", &suite)]);
    let printed = scratch.expect(1, "test .");
    assert_says(&printed, "\\::error::forged");
    assert!(!printed.lines().any(|line| line.trim_start().starts_with("::")), "{printed}");
    assert!(!printed.contains("##["), "{printed}");
}
