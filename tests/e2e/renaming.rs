//! Renames the folders and files of each corpus with words that suggest a purpose. The verdict must stay, or the
//! run must count what it passed over.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crdvet_testkit::{Tally, corpus_path, files_below};
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Scratch, crdvet, findings, text};

/// The words that say nothing, although they hold a word that does.
const HARMLESS: &[&str] = &[
    "attestation",
    "docker",
    "holm",
    "contest",
    "load-test-runner",
    "failover",
    "patchwork",
    "database",
];

/// Those that may keep a check from running.
#[rustfmt::skip]
const TELLING: &[&str] = &[
    "test", "e2e-suite", "testdata", "docs", "design", "invalid", "fail-fast", "assert", "patch-panel", "base",
    "bases", "templates", "external", "stable", "minimal", "1.2.3", "vendor", "config", "bundle", "third_party",
];

/// Names that Helm, kustomize, OLM or crdvet itself give a meaning to.
#[rustfmt::skip]
const FIXED: &[&str] = &[
    "Chart.yaml", "values.yaml", "kustomization.yaml", "annotations.yaml", "ci.yaml", ".crdvet.yaml", "manifests",
    "metadata",
];

/// The files that name others by their paths.
const REFERRING: &[&str] = &["kustomization.yaml", "Makefile", ".crdvet.yaml", ".sh"];

type Files = Vec<(String, Vec<u8>)>;

#[test]
fn a_new_name_changes_no_verdict_in_silence() {
    let corpora = corpora();
    let outcomes: Vec<_> =
        corpora.par_iter().enumerate().map(|(seed, top)| try_renames(top, seed as u64)).collect();
    let mut tally = Tally::new("renamed corpora".to_owned());
    let mut with_findings = 0;
    for (top, outcome) in corpora.iter().zip(outcomes) {
        with_findings += usize::from(outcome == Ok(true));
        tally.record(top.display(), outcome.map(drop));
    }
    tally.assert_all();
    assert!(with_findings > 40, "only {with_findings} corpora have a finding to lose");
}

/// The faulty side of each incident, and each case of the topics on whole repositories.
fn corpora() -> Vec<PathBuf> {
    let folders = |parent: &str| {
        let paths = fs::read_dir(corpus_path(parent)).unwrap().map(|entry| entry.unwrap().path());
        BTreeSet::from_iter(paths.filter(|path| path.is_dir()))
    };
    let cases = ["incidents", "faults/gates", "faults/repository", "faults/shipping"]
        .into_iter()
        .flat_map(folders);
    cases.map(|case| Some(case.join("bad")).filter(|bad| bad.is_dir()).unwrap_or(case)).collect()
}

/// Says whether the corpus has a finding.
fn try_renames(top: &Path, seed: u64) -> Result<bool, String> {
    let read = |path: PathBuf| {
        (path.strip_prefix(top).unwrap().to_str().unwrap().to_owned(), fs::read(&path).unwrap())
    };
    let files: Files = files_below(top).into_iter().map(read).collect();
    let mut dice = fastrand::Rng::with_seed(seed);
    let before = Verdict::of(&files, "project");
    let checkout = dice.choice(TELLING).unwrap();
    if Verdict::of(&files, checkout) != before {
        return Err(format!("a checkout called `{checkout}` gets another verdict"));
    }
    for words in [HARMLESS, TELLING, TELLING] {
        let (Some(old), word) = (dice.choice(renameable(&files)), dice.choice(words).unwrap())
        else {
            break;
        };
        let new = match old
            .rsplit_once('.')
            .filter(|(_, extension)| ["yaml", "json"].contains(extension))
        {
            Some((_, extension)) => format!("{word}.{extension}"),
            None => (*word).to_owned(),
        };
        if files.iter().any(|(path, _)| path.split('/').any(|name| name == new)) {
            continue;
        }
        let after = Verdict::of(&renamed(&files, old, &new), "project");
        let lost: Vec<_> = before.audit.difference(&after.audit).collect();
        let has_new_name = |file: &String| file.split('/').any(|name| name == new);
        let is_counted = words == TELLING
            && after.passed_over.is_none_or(|files| files.iter().any(has_new_name));
        if !lost.is_empty() && !is_counted {
            return Err(format!("with `{old}` as `{new}`, audit loses {lost:?}"));
        }
        if before.drift == Some(1) && after.drift == Some(0) {
            return Err(format!("with `{old}` as `{new}`, drift passes"));
        }
    }
    Ok(!before.audit.is_empty() || before.drift == Some(1))
}

/// The names of manifests and of their folders, outside charts and Go packages.
fn renameable(files: &Files) -> Vec<&str> {
    let paths = || files.iter().map(|(path, _)| path.as_str());
    let charts: Vec<_> = paths().filter_map(|path| path.strip_suffix("Chart.yaml")).collect();
    let in_charts =
        paths().filter_map(|path| charts.iter().find_map(|chart| path.strip_prefix(chart)));
    let others = paths().filter(|path| path.ends_with(".go") || path.ends_with(".json"));
    let fixed: BTreeSet<_> = in_charts
        .chain(others)
        .flat_map(|path| path.split('/'))
        .chain(FIXED.iter().copied())
        .collect();
    let names = paths().filter(|path| path.ends_with(".yaml")).flat_map(|path| path.split('/'));
    // A release's folder has a name that means something.
    let is_free = |name: &&str| {
        !fixed.contains(name) && !name.trim_start_matches('v').starts_with(char::is_numeric)
    };
    Vec::from_iter(BTreeSet::from_iter(names.filter(is_free)))
}

fn renamed(files: &Files, old: &str, new: &str) -> Files {
    let replace = |text: &str| -> String {
        let words = text.split_inclusive(['/', ' ', '\n', '=', '[', ']', ',', '"']);
        words
            .map(|word| match word.strip_prefix(old) {
                Some(end)
                    if end.len() <= 1
                        && !end.starts_with(|c: char| c.is_alphanumeric() || c == '=') =>
                {
                    format!("{new}{end}")
                }
                _ => word.to_owned(),
            })
            .collect()
    };
    let rename =
        |(path, content): &(String, Vec<u8>)| match REFERRING.iter().any(|end| path.ends_with(end))
        {
            true => (replace(path), replace(&String::from_utf8_lossy(content)).into_bytes()),
            false => (replace(path), content.clone()),
        };
    files.iter().map(rename).collect()
}

#[derive(PartialEq)]
struct Verdict {
    /// The findings, numbered within each rule. A subject may be a file's name, or depend on the order of files.
    audit: BTreeSet<(String, usize)>,
    /// The files of the guesses, and those that were skipped for a reason that the run prints. `None` if it could not run.
    passed_over: Option<Vec<String>>,
    drift: Option<i32>,
}

impl Verdict {
    /// `audit` is given the checkout's whole path.
    fn of(files: &Files, checkout: &str) -> Self {
        let scratch = Scratch::with(&[]);
        for (path, content) in files {
            scratch.write(&format!("{checkout}/{path}"), content);
        }
        let top = scratch.path().join(checkout);
        let audit = crdvet(&top, &["audit", "--format", "json", top.to_str().unwrap()]);
        let has_go = files.iter().any(|(path, _)| path == "go.mod");
        let drift = has_go.then(|| crdvet(&top, &["drift"]).code);
        let Ok(report) = serde_json::from_str::<Value>(&audit.stdout) else {
            // A run that is left with nothing to check fails, which is no silence.
            return Self { audit: BTreeSet::new(), passed_over: None, drift };
        };
        let mut rules: Vec<_> =
            findings(&report).iter().map(|finding| text(&finding["rule"]).to_owned()).collect();
        rules.sort();
        let numbered = rules.chunk_by(String::eq).flat_map(|same| same.iter().cloned().zip(1..));
        let list = |key: &str| report[key].as_array().cloned().unwrap_or_default();
        let is_printed = |file: &Value| {
            ["kustomize-patch", "old-release", "vendored"].contains(&text(&file["reason"]))
                || text(&file["message"]).contains("broken")
        };
        let passed_over =
            list("guesses").into_iter().chain(list("skipped").into_iter().filter(is_printed));
        let below_top = |entry: Value| text(&entry["file"]).replace(top.to_str().unwrap(), "");
        Self {
            audit: numbered.collect(),
            passed_over: Some(passed_over.map(below_top).collect()),
            drift,
        }
    }
}
