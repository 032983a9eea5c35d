//! The places that findings name, and the lines that they show.

use crdvet_testkit::{corpus_path, files_below};

use crate::support::{Scratch, assert_says, findings_of, pump_crd, report, text};

/// The corpus `charted-operator`, in a folder of that name.
fn operator() -> Scratch {
    let (scratch, corpora) = (Scratch::with(&[]), corpus_path(""));
    for file in files_below(&corpus_path("charted-operator")) {
        let name = file.strip_prefix(&corpora).expect("a file below").to_string_lossy();
        scratch.write(&name, std::fs::read(&file).expect("a file"));
    }
    scratch
}

#[test]
fn the_other_places_of_a_merged_finding_are_files_from_any_folder() {
    let scratch = operator();
    for (folder, input) in
        [("", "charted-operator"), ("charted-operator", "."), ("charted-operator/api", "..")]
    {
        let folder = scratch.path().join(folder);
        let report = report(&folder, &["audit", input]);
        let detail = text(&findings_of(&report, "go/undecodable-value")[0]["detail"]);
        let (file, _) = detail.split_once(':').expect("a place");
        assert!(folder.join(file).is_file(), "{file}");
    }
}

#[test]
fn a_webhook_that_the_chart_adds_converts_only_if_it_is_switched_on() {
    let scratch = operator();
    let differing = || findings_of(&scratch.report(&["audit"]), "data/versions-differ").len();
    assert_eq!(differing(), 0);
    scratch.write("charted-operator/chart/values.yaml", "converts: false\n");
    assert_eq!(differing(), 1);
}

#[test]
fn a_change_to_a_version_shows_no_line_of_the_version_before() {
    let first = pump_crd();
    let version = &first[first.find("  - name: v1").expect("a version")..];
    let second = version.replace("name: v1", "name: v2").replace("storage: true", "storage: false");
    let without_status = second.replace("    subresources:\n      status: {}\n", "");
    let (old, new) = (format!("{first}{second}"), format!("{first}{without_status}"));
    let printed = Scratch::with(&[("old.yaml", &old), ("new.yaml", &new)])
        .expect(1, "diff old.yaml new.yaml");
    let first_shown = printed.lines().find(|line| line.contains(" | ")).expect("an excerpt");
    assert_says(first_shown, "- name: v2");
}
