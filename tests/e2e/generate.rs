//! `crdvet generate`, on a project whose generated files are those of controller-gen 0.21.0.

use std::fs;

use crdvet_testkit::{corpus_path, files_below};

use crate::support::{Scratch, assert_says, corpus, crdvet};

const TYPES: &str = "api/v1/types.go";
const COPIES: &str = "api/v1/zz_generated.deepcopy.go";
const CRD: &str = "config/crd/bases/example.com_kilns.yaml";
const ROLE: &str = "config/rbac/role.yaml";
const WEBHOOKS: &str = "config/webhook/manifests.yaml";
const GENERATED: [&str; 4] = [COPIES, CRD, ROLE, WEBHOOKS];

const MANIFESTS: &str = "generate rbac:roleName=manager crd:maxDescLen=0 webhook paths=./... output:crd:artifacts:config=config/crd/bases";
const OBJECT: &str = "generate object:headerFile=hack/boilerplate.go.txt,year=2026 paths=./...";

fn project() -> Scratch {
    let (scratch, top) = (Scratch::with(&[]), corpus_path("generate"));
    for file in files_below(&top) {
        scratch.write(file.strip_prefix(&top).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    scratch
}

fn without_generated_files() -> Scratch {
    let project = project();
    GENERATED.iter().for_each(|file| fs::remove_file(project.path().join(file)).unwrap());
    project
}

fn replace(project: &Scratch, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{file} lacks {old}");
    project.write(file, text.replace(old, new));
}

fn add_field(project: &Scratch, field: &str) {
    replace(project, TYPES, "\tShelves ", &format!("\t{field}\n\tShelves "));
}

#[track_caller]
fn assert_as_recorded(project: &Scratch, files: &[&str]) {
    for file in files {
        assert_eq!(project.read(file), corpus(&format!("generate/{file}")), "{file}");
    }
}

#[test]
fn with_controller_gens_arguments_it_writes_the_same_bytes_in_silence() {
    let project = without_generated_files();
    assert_eq!(project.expect(0, MANIFESTS) + &project.expect(0, OBJECT), "");
    assert_as_recorded(&project, &GENERATED);
}

#[test]
fn with_no_arguments_it_follows_the_makefile() {
    let project = without_generated_files();
    assert_says(&project.expect(0, "generate"), "4 files written");
    assert_as_recorded(&project, &GENERATED);
    assert_says(&project.expect(0, "generate"), "0 files written, 4 up to date");
}

#[test]
fn the_runs_that_init_records_outlive_the_makefile() {
    let project = project();
    project.expect(0, "init");
    for file in GENERATED.iter().chain(&["Makefile"]) {
        fs::remove_file(project.path().join(file)).unwrap();
    }
    project.expect(0, "generate");
    assert_as_recorded(&project, &GENERATED);
}

#[test]
fn each_kind_of_stale_file_fails_drift_by_its_meaning_and_is_mended() {
    let edits = [
        (
            TYPES,
            "\tShelves ",
            "\tCone *int32 `json:\"cone,omitempty\"`\n\tShelves ",
            "shares `KilnSpec.Cone`",
        ),
        (TYPES, "Gas;Wood", "Gas;Wood;Oil", "spec.fuel"),
        (TYPES, "verbs=create;update", "verbs=create;update;delete", "DELETE"),
        ("internal/pots/pots.go", "verbs=get", "verbs=get;patch", "patch"),
    ];
    for (file, old, new, words) in edits {
        let project = project();
        project.expect(0, "drift");
        replace(&project, file, old, new);
        assert_says(&project.expect(1, "drift"), words);
        project.expect(0, "generate");
        project.expect(0, "drift");
    }
}

#[test]
fn layout_comments_and_the_year_are_no_drift() {
    let project = project();
    replace(&project, COPIES, "2026", "2019");
    replace(&project, ROLE, "rules:\n", "# What the manager may do.\nrules:\n");
    project.write(CRD, project.read(CRD).replace('\n', "\r\n"));
    project.expect(0, "drift");
}

#[test]
fn a_dry_run_prints_a_patch_that_git_applies() {
    let (tried, written) = (project(), project());
    for project in [&tried, &written] {
        add_field(project, "Cone *int32 `json:\"cone,omitempty\"`");
        fs::remove_file(project.path().join(ROLE)).unwrap();
    }
    let outcome = tried.run(&["generate", "--dry-run"]);
    assert_eq!(outcome.code, 1);
    assert_as_recorded(&tried, &[COPIES, CRD]);
    tried.write("patch", outcome.stdout);
    tried.git(&["apply", "patch"]);
    written.expect(0, "generate");
    assert_eq!(GENERATED.map(|file| tried.read(file)), GENERATED.map(|file| written.read(file)));
}

#[test]
fn a_type_with_no_source_keeps_every_file_from_being_written() {
    let project = project();
    replace(&project, TYPES, "import metav1", "import \"example.com/glazes\"\nimport metav1");
    add_field(&project, "Glaze *glazes.Glaze `json:\"glaze,omitempty\"`");
    replace(&project, "internal/pots/pots.go", "verbs=get", "verbs=get;patch");
    for line in ["generate", MANIFESTS] {
        let printed = project.expect(2, line);
        assert_says(&printed, "example.com/glazes.Glaze");
        assert_says(&printed, "go mod download");
        assert_as_recorded(&project, &GENERATED);
    }
}

#[test]
fn a_file_that_a_person_wrote_is_not_overwritten() {
    let project = project();
    let by_hand = "kind: ConfigMap\napiVersion: v1\nmetadata: {name: roles}\n";
    project.write(ROLE, by_hand);
    for line in ["generate", MANIFESTS] {
        assert_says(&project.expect(2, line), "no generator wrote it");
        assert_eq!(project.read(ROLE), by_hand);
    }
}

#[test]
fn a_scripts_edits_are_not_undone() {
    let project = project();
    let edit = format!("bases\n\tyq -i '.spec.versions[0].maxLength = 4' {CRD}\n");
    replace(&project, "Makefile", "bases\n", &edit);
    replace(
        &project,
        CRD,
        "                - Wood\n",
        "                - Wood\n                maxLength: 4\n",
    );
    let edited = project.read(CRD);
    project.expect(0, "generate");
    add_field(&project, "Site string `json:\"site,omitempty\"`");
    assert_says(&project.expect(2, "generate"), "Makefile:6 edits it");
    assert_eq!(project.read(CRD), edited);
}

#[test]
fn from_a_folder_with_some_of_the_markers_the_role_is_left_alone() {
    let project = project();
    project.commit_all();
    let outcome = crdvet(&project.path().join("internal/pots"), &["generate"]);
    assert_eq!(outcome.code, 2, "{}", outcome.stderr);
    assert_as_recorded(&project, &GENERATED);
}

#[test]
fn a_generator_or_an_option_that_it_lacks_is_an_error() {
    let project = project();
    for word in ["schemapatch:manifests=config", "applyconfiguration", "crd:maxDescLength=0"] {
        assert_says(&project.expect(2, &format!("generate {word} paths=./...")), word);
    }
}

#[test]
fn the_stamp_of_a_newer_release_is_kept_with_a_notice() {
    let project = project();
    for file in [CRD, "Makefile"] {
        replace(&project, file, "v0.21.0", "v0.23.1");
    }
    add_field(&project, "Site string `json:\"site,omitempty\"`");
    assert_says(&project.expect(0, "generate"), "its stamp is kept");
    assert_says(&project.read(CRD), "version: v0.23.1");
    assert_says(&project.read(CRD), "site:");
}

/// `corpora/stored/v1/imports.json` is what version 1 of the record looks like. Never regenerate it.
#[test]
fn a_stored_record_vouches_for_its_version_of_a_module_and_no_other() {
    let project = Scratch::with(&[(".crdvet-imports.json", &corpus("stored/v1/imports.json"))]);
    for file in ["go.mod", "Makefile", TYPES, "config/crd/bases/example.com_racks.yaml"] {
        project.write(file, corpus(&format!("faults/generate/module-bump/{file}")));
    }
    project.expect(0, "drift");
    replace(&project, "go.mod", "v1.0.0", "v1.1.0");
    assert_says(&project.expect(2, "drift"), "was at v1.0.0");
}
