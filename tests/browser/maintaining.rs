//! What the maintainer of one repository does with the page.

use crdvet_testkit::corpus_path;

use crate::chromium::Page;
use crate::{SHOWN, crd, folder_with, open_for};

fn operator() -> Page {
    open_for(&corpus_path("charted-operator"), &["audit"])
}

#[test]
fn a_finding_in_go_counts_for_its_crd() {
    let mut page = operator();
    // One finding names a CRD, and one merges the faults of both.
    let rows = page.texts("#crds tbody tr > :nth-child(-n+3)").join(" ");
    assert_eq!(rows, "kilns.example.com 0 2 ovens.example.com 0 1");
    page.click("#crds tbody button", "kilns");
    assert_eq!(page.evaluate(SHOWN), 2);
    assert!(page.texts(".finding small").concat().contains("pkg/door/door.go"));
}

#[test]
fn the_other_places_of_a_merged_finding_are_files() {
    let mut page = operator();
    page.click(".finding summary", "and likewise");
    let details = page.texts(".finding[open] pre").join("\n");
    let (file, _) = details.lines().find_map(|line| line.split_once(".go:")).expect("a place");
    assert_eq!(file, "api/v1/oven");
}

#[test]
fn versions_differ_is_in_the_version_that_is_not_stored_unless_the_chart_converts() {
    assert!(!operator().texts("#by-rule .bar").concat().contains("versions-differ"));
    let mut page =
        open_for(&corpus_path("rules/data/versions-differ"), &["audit", "bad-old-version.yaml"]);
    page.click(".finding summary", "cannot hold");
    assert_eq!(page.texts(".finding[open] mark"), ["spec"]);
    assert!(page.texts(".finding[open] pre").concat().contains("v1 has this"));
}

#[test]
fn an_unguarded_field_is_marked_whole() {
    let unguarded = crd("Pump").replace("has(self.minutes)", "self.minutes > 0");
    let folder = folder_with([("pump.yaml".to_owned(), unguarded)]);
    let mut page = open_for(folder.path(), &["audit", "--pedantic"]);
    page.click(".finding summary", "cel/unguarded-field");
    assert_eq!(page.texts(".finding[open] mark"), ["self.minutes"]);
}

#[test]
fn the_copied_case_of_a_survivor_catches_it() {
    let corpus = corpus_path("rules/test/unnoticed-change");
    let mut page = open_for(&corpus, &["test", "--mutate", "bad.testsuite.yaml"]);
    assert_eq!(page.texts(".total")[0], "85.7%of changes noticed");
    page.click(".finding summary", "is 99");
    page.click(".witness .copy", "");
    let read = |name: &str| std::fs::read_to_string(corpus.join(name)).unwrap();
    let mut suite = read("bad.testsuite.yaml");
    suite.extend(page.clipboard().lines().map(|line| format!("  {line}\n")));
    let folder =
        folder_with([("crd.yaml".into(), read("crd.yaml")), ("a.testsuite.yaml".into(), suite)]);
    let report = crdvet::test(&crdvet::Options::new().path(folder.path()).mutate(true)).unwrap();
    assert_eq!(report.mutation_score(), Some(100.0));
}
