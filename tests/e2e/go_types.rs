//! `drift` with no command, and the way from a generated CRD to its Go.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_says, corpus, findings, findings_of, program, report, text};

const TYPES: &str = "api/v1/types.go";
const CRD: &str = "config/crd/bases/example.com_kilns.yaml";
const FUEL: &str = "\tFuel string `json:\"fuel\"`\n";
const ENUM: &str = "\t// +kubebuilder:validation:Enum=Gas;Wood\n";

/// A project whose CRD is up to date. The real controller-gen made it.
fn project() -> Scratch {
    let case = |name: &str| corpus(&format!("rules/go/dead-marker/good/{name}"));
    Scratch::with(&[
        ("go.mod", "module example.com/shop\nrequire lib.example/parts v1.0.0\n"),
        (TYPES, &case("types.go")),
        (CRD, &case("example.com_kilns.yaml")),
    ])
}

fn replace(project: &Scratch, file: &str, old: &str, new: &str) {
    let before = project.read(file);
    assert!(before.contains(old), "{file} lacks {old}");
    project.write(file, before.replace(old, new));
}

/// A second kind in the same package, with the same spec.
fn add_oven(project: &Scratch) {
    let types = project.read(TYPES);
    project.write(
        TYPES,
        types.clone()
            + &types[types.find("type Kiln struct").unwrap()..]
                .replace("Kiln struct", "Oven struct"),
    );
    project.write(
        &CRD.replace("kiln", "oven"),
        project.read(CRD).replace("Kiln", "Oven").replace("kiln", "oven"),
    );
}

fn drift(project: &Scratch) -> Vec<String> {
    let report = project.report(&["drift"]);
    let name = |finding: &Value| {
        format!(
            "{} {}",
            text(&finding["rule"]),
            finding["field"].as_str().unwrap_or(text(&finding["subject"]))
        )
    };
    findings(&report).iter().map(name).collect()
}

#[test]
fn a_change_to_the_types_is_drift_with_a_witness_and_a_source() {
    let project = project();
    assert_says(&project.expect(0, "drift"), "1 CRD: 1 unchanged");
    replace(&project, TYPES, "Gas;Wood", "Gas");
    let report = project.report(&["drift"]);
    let [finding] = findings(&report) else { panic!("{report}") };
    assert_eq!((text(&finding["rule"]), text(&finding["file"])), ("diff/enum-narrowed", CRD));
    assert_eq!(finding["source"], json!({"file": TYPES, "line": 7, "column": 5}));
    assert_eq!(finding["change"]["witness"]["spec"]["fuel"], "Wood");
    assert_says(&project.expect(1, "drift"), "--> api/v1/types.go:7:5");
    assert_says(
        &project.expect(1, "drift --format github"),
        "::error file=api/v1/types.go,line=7,",
    );
    let sarif: Value = serde_json::from_str(&project.expect(1, "drift --format sarif")).unwrap();
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        TYPES
    );
}

#[test]
fn a_kind_with_no_crd_and_a_crd_with_no_kind_are_drift_whatever_the_copies_say() {
    let project = project();
    let without_oven = project.read(TYPES);
    add_oven(&project);
    for name in ["kiln", "oven"] {
        project.write(
            &format!("bundle/example.com_{name}s.yaml"),
            project.read(&CRD.replace("kiln", name)),
        );
    }
    let foreign = project.read(CRD).replace("example.com", "other.example.org");
    project.write("config/crd/bases/other.example.org_kilns.yaml", foreign);
    assert_eq!(drift(&project), [""; 0]);
    let with_oven = project.read(TYPES);
    project.write(TYPES, without_oven);
    assert_eq!(drift(&project), ["diff/api-removed ovens.example.com"]);
    project.write(TYPES, with_oven);
    std::fs::remove_file(project.path().join(CRD.replace("kiln", "oven"))).unwrap();
    assert_eq!(drift(&project), ["diff/api-added ovens.example.com"]);
    project.write(".crdvet.yaml", "go: {without-crd: [Oven]}\n");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn a_type_that_is_not_at_hand_is_counted_and_one_in_the_module_cache_is_read() {
    let project = project();
    replace(&project, TYPES, "import ", "import \"lib.example/parts\"\nimport ");
    replace(&project, TYPES, &format!("{ENUM}{FUEL}"), "\tFuel parts.Fuel `json:\"fuel\"`\n");
    assert_says(&project.expect(0, "drift"), "took 1 place as committed, for 1 unknown type");
    let cache =
        Scratch::with(&[("lib.example/parts@v1.0.0/fuel.go", "package parts\ntype Fuel int32\n")]);
    let output =
        program(project.path(), &["drift"]).env("GOMODCACHE", cache.path()).output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stdout), "diff/type-changed");
}

#[test]
fn what_a_script_adds_passes_only_in_a_crd_that_is_edited() {
    let project = project();
    replace(
        &project,
        CRD,
        "                enum:",
        "                maxLength: 9\n                enum:",
    );
    assert_eq!(drift(&project), ["diff/loosened spec.fuel"]);
    project.write("Makefile", format!("manifests:\n\tyq -i '.spec.x = 1' {CRD}\n"));
    assert_eq!(drift(&project), ["diff/loosened spec.fuel"]);
    project.write("Makefile", format!("manifests:\n\tyq -i '.spec.x.maxLength = 9' {CRD}\n"));
    assert_says(
        &project.expect(0, "drift"),
        "took 1 difference in kilns.example.com for edits after generation",
    );
    project.write(".crdvet.yaml", "go: {edited: []}\n");
    assert_eq!(drift(&project), ["diff/loosened spec.fuel"]);
    project.write(".crdvet.yaml", "go: {edited: [{crd: kilns.example.com}]}\n");
    replace(&project, TYPES, "Gas;Wood", "Gas");
    assert_eq!(drift(&project), ["diff/enum-narrowed spec.fuel"]);
    project
        .write(".crdvet.yaml", "go: {edited: [{crd: kilns.example.com, fields: [spec.fuel]}]}\n");
    assert_eq!(drift(&project), [""; 0]);
}

#[test]
fn the_release_is_the_one_that_the_crd_or_the_config_names() {
    let project = project();
    replace(&project, TYPES, FUEL, "\t// +required\n\tFuel string `json:\"fuel,omitempty\"`\n");
    assert_eq!(drift(&project), [""; 0]);
    replace(&project, CRD, "v0.21.0", "v0.15.0");
    assert_eq!(drift(&project), ["diff/loosened spec.fuel"]);
    project.write(".crdvet.yaml", "go: {controller-gen: v0.30.0}\n");
    assert_says(&project.expect(0, "drift"), "after those that crdvet models");
    project.write(".crdvet.yaml", "go:\n  controller-gen: latest\n");
    assert_says(
        &project.run(&["drift"]).stderr,
        ".crdvet.yaml:2: `latest` is no release of controller-gen",
    );
}

#[test]
fn what_cannot_be_read_does_not_pass() {
    let project = project();
    let crd = project.read(CRD);
    replace(&project, CRD, "  scope:", "<<<<<<< HEAD\n  scope:");
    assert_says(&project.expect(1, "drift"), "input/syntax");
    project.write(CRD, crd);
    replace(&project, TYPES, "Gas;Wood", "Gas,Wood");
    assert_says(&project.expect(1, "drift"), "go/generator-error");
    replace(&project, TYPES, "KilnSpec struct {", "KilnSpec struct {{");
    assert_eq!(drift(&project), [format!("go/syntax {TYPES}")]);
    project.write(TYPES, "package v1\n");
    assert_says(&project.run(&["drift"]).stderr, "nothing to check");
}

#[test]
fn each_commit_is_read_from_git() {
    let project = project();
    project.git(&["init", "--quiet"]);
    let base = project.commit_all();
    replace(&project, TYPES, "Gas;Wood", "Gas;Wood;Oil");
    let stale = project.commit_all();
    replace(&project, CRD, "- Wood\n", "- Wood\n                - Oil\n");
    project.commit_all();
    project.write(TYPES, "not Go, and not committed");
    let report = project.report(&["drift", "--each-commit", &format!("{base}..HEAD")]);
    let [commit] = findings_of(&report, "drift/commit")[..] else { panic!("{report}") };
    assert!(text(&commit["subject"]).starts_with(&stale));
    let source = &findings_of(&report, "diff/loosened")[0]["source"];
    assert_eq!(source["file"], format!("{}:{TYPES}", &text(&commit["subject"])[..12]));
}

#[test]
fn one_line_of_go_is_shown_once_with_advice_in_markers() {
    let project = project();
    add_oven(&project);
    replace(&project, TYPES, FUEL, &format!("{FUEL}\tSite string `json:\"site\"`\n"));
    for crd in [CRD, &CRD.replace("kiln", "oven")] {
        replace(
            &project,
            crd,
            "            required:\n            - fuel\n",
            "              site:\n                type: string\n",
        );
    }
    let rule = "convention/unbounded-string";
    for path in [".", "config/crd"] {
        let report = project.report(&["audit", "--pedantic", path]);
        let lines: Vec<_> =
            findings_of(&report, rule).iter().map(|finding| &finding["source"]["line"]).collect();
        assert_eq!(lines, [9, 9], "{path}");
    }
    let from_inside = report(&project.path().join("config"), &["audit", "--pedantic", "crd"]);
    assert_eq!(findings_of(&from_inside, rule)[0]["source"]["file"], "../api/v1/types.go");
    let printed = project.expect(0, "audit --pedantic");
    assert_eq!(printed.matches(rule).count(), 1);
    assert_says(&printed, "also in: `ovens.example.com");
    assert_says(&printed, "add `+kubebuilder:validation:MaxLength`");
}

#[test]
fn diff_leads_to_the_go_of_its_new_side() {
    let project = project();
    project.write(
        "old/kilns.yaml",
        project.read(CRD).replace("- Wood\n", "- Wood\n                - Oil\n"),
    );
    let report = project.report(&["diff", "old", "config/crd"]);
    assert_eq!(findings(&report)[0]["source"]["line"], 7);
}

#[test]
fn fix_respells_only_markers_that_have_one_reading() {
    let project = project();
    let unsure = "\t// +kubebuilder:validation:Enum:Clear,Matte\n\tGlaze string `json:\"-\"`\n";
    replace(&project, TYPES, FUEL, &format!("{FUEL}{unsure}"));
    let right = format!("\u{feff}{}", project.read(TYPES).replace('\n', "\r\n"));
    project.write(TYPES, right.replace("Enum=Gas", "enum:Gas"));
    assert_says(&project.expect(0, "audit --pedantic --fix"), "respelled 1 marker in 1 file");
    assert_eq!(project.read(TYPES), right);
}

#[test]
fn a_marker_in_the_go_ignores_a_finding() {
    let project = project();
    replace(&project, TYPES, "Enum=", "enum=");
    project.expect(1, "audit --fail-on warning");
    replace(
        &project,
        TYPES,
        FUEL,
        &format!("\t// +crdvet:ignore go/dead-marker a fork reads it\n{FUEL}"),
    );
    assert_says(&project.expect(0, "audit --fail-on warning"), "1 finding ignored");
}

#[test]
fn init_notices_edits_that_are_committed_and_no_others() {
    let project = project();
    project.write("Makefile", format!("manifests:\n\tyq -i '.spec.x = 1' {CRD}\n"));
    project.git(&["init", "--quiet"]);
    project.commit_all();
    let init = || {
        let _ = std::fs::remove_file(project.path().join(".crdvet.yaml"));
        project.expect(0, "init") + &project.read(".crdvet.yaml")
    };
    let strict = init();
    for part in ["edited: []", "  crdvet drift\n"] {
        assert_says(&strict, part);
    }
    replace(&project, CRD, "            required:\n            - fuel\n", "");
    assert_says(&init(), "The Go types differ from `kilns.example.com`");
    assert_eq!(drift(&project), ["diff/newly-required spec.fuel"]);
    project.commit_all();
    assert_says(&init(), "Noticed that a script edits `kilns.example.com`");
    assert_eq!(drift(&project), [""; 0]);
    replace(&project, TYPES, FUEL, &format!("{FUEL}\tSite string `json:\"site,omitempty\"`\n"));
    assert_eq!(drift(&project), ["diff/field-added spec.site"]);
}
