//! `crdvet health`, and `--suggest`.

use std::path::Path;

use crdvet_document::Tree;
use crdvet_health::{Expressions, Status};
use crdvet_testkit::{Tally, files_below};
use serde_json::{Value, json};

use crate::support::{
    Scratch, corpus, crdvet, crdvet_with_input, findings, needs_shared, repository, shared_data,
    snapshot, text,
};

#[test]
fn a_list_on_standard_input_gets_a_verdict_for_each_item() {
    let list = corpus("health/objects.yaml");
    let run = |format| {
        crdvet_with_input(Path::new("."), &["health", "--format", format, "-"], list.as_bytes())
    };
    let report: Value = serde_json::from_str(&run("json").stdout).unwrap();
    let verdict = |object: &Value| {
        json!([object["line"], object["status"], object["message"], object["error"]])
    };
    let verdicts: Value = report["objects"].as_array().unwrap().iter().map(verdict).collect();
    let wanted = json!([
        [4, "Current", "Resource is Ready", null],
        [10, null, null, "unrecognized type: string"],
        [16, "InProgress", "Updated: 1/2", null],
        [21, "Failed", "", null],
        [25, "Current", "Resource is current", null],
    ]);
    assert_eq!(verdicts, wanted);
    let outcome = run("text");
    assert_eq!(outcome.code, 1);
    snapshot("corpora/health/objects.txt", &outcome.stdout).unwrap();
}

#[test]
fn expressions_are_checked_against_a_crd_from_schemas() {
    let case = corpus("rules/flux/health-expr-comparison/bad.yaml");
    let (flux, crd) = case.split_once("---\n").unwrap();
    let scratch = Scratch::with(&[("flux.yaml", flux), ("crds/pump.yaml", crd)]);
    for command in ["audit", "health"] {
        assert_eq!(scratch.run(&[command, "flux.yaml"]).code, 0);
        let report = scratch.report(&[command, "--schemas", "crds", "flux.yaml"]);
        assert_eq!(findings(&report)[0]["rule"], "flux/health-expr-comparison");
    }
}

#[test]
fn input_without_objects_or_without_crds_is_no_success() {
    let scratch = Scratch::with(&[
        ("empty.yaml", "# nothing\n"),
        ("list.yaml", &corpus("health/objects.yaml")),
    ]);
    assert_eq!(scratch.run(&["health", "empty.yaml"]).code, 2);
    assert_eq!(scratch.run(&["health", "--suggest", "list.yaml"]).code, 2);
}

#[test]
fn suggestions_say_what_they_guessed_and_pass_the_checks() {
    let crds = repository().join("corpora/health/kinds.yaml");
    let outcome = crdvet(repository(), &["health", "--suggest", crds.to_str().unwrap()]);
    snapshot("corpora/health/kinds.txt", &outcome.stdout).unwrap();
    assert_eq!(check_suggestions(&crds), Ok(5));
}

#[needs_shared]
#[test]
fn conformance_suggestions_pass_our_own_checks() {
    let catalog = shared_data("real/catalog");
    let mut tally = Tally::new("real/catalog: suggested health expressions pass the checks");
    let mut suggested = 0;
    for file in files_below(&catalog) {
        tally.record(file.display(), check_suggestions(&file).map(|count| suggested += count));
    }
    assert!(suggested > 100, "only {suggested} suggestions");
    tally.assert_all();
}

/// Pastes what `--suggest` prints into a Kustomization and checks that. Gives the number of entries.
fn check_suggestions(crds: &Path) -> Result<usize, String> {
    let crds = crds.to_str().unwrap();
    let printed = crdvet(Path::new("."), &["health", "--suggest", crds]).stdout;
    let Some(mut spec) =
        Tree::read(printed.clone().into()).documents().next().map(|node| node.to_value())
    else {
        return if printed.starts_with("# kstatus ") {
            Ok(0)
        } else {
            Err(format!("printed {printed:?}"))
        };
    };
    let entries = spec["healthCheckExprs"].as_array().ok_or("no list")?.clone();
    entries.iter().try_for_each(waits_on_a_new_object)?;
    spec["wait"] = json!(true);
    let flux = json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": "all"},
        "spec": spec,
    });
    let options = crdvet::Options::new()
        .source("flux.json", flux.to_string())
        .schemas(crds)
        .pedantic(true)
        .jobs(1);
    let report = crdvet::health(&options).map_err(|error| error.to_string())?;
    if report.findings().is_empty() { Ok(entries.len()) } else { Err(report.to_string()) }
}

fn waits_on_a_new_object(entry: &Value) -> Result<(), String> {
    let expressions = Expressions::compile(|stage| entry.get(stage.as_str()).map_or("", text))
        .ok_or("no compile")?;
    let status = |object| expressions.evaluate(&object).ok().map(|health| health.status);
    let found = [json!({"spec": {}}), json!({"status": {}}), json!({"status": {"conditions": []}})]
        .map(status);
    // With no `status` at all, Flux's verdict is Unknown whatever the expression, and it waits just the same.
    let is_safe = found == [None, Some(Status::InProgress), Some(Status::InProgress)];
    if is_safe { Ok(()) } else { Err(format!("{entry} gives {found:?}")) }
}
