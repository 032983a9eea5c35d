//! `--render`. `.ci/run` installs helm and kustomize, and runs the tests that need them.

use crate::charts::{chart_with, templated};
use crate::support::{
    FAULTY_LINE, Scratch, assert_says, faulty_pump_crd, findings, program, pump, pump_crd,
};

#[test]
fn a_missing_program_is_exit_2_and_says_how_to_get_it() {
    let with_kustomization =
        Scratch::with(&[("kustomization.yaml", "resources: [a.yaml]\n"), ("a.yaml", &pump_crd())]);
    for (scratch, name) in
        [(chart_with(&pump_crd()), "needs helm"), (with_kustomization, "needs kustomize")]
    {
        let output = program(scratch.path(), &["audit", "--render"])
            .env("PATH", scratch.path())
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{printed}");
        assert_says(&printed, name);
        assert_says(&printed, "install");
    }
}

#[test]
fn a_slip_in_the_path_of_a_values_file_is_an_error() {
    let scratch = chart_with(&pump_crd());
    scratch.write(".crdvet.yaml", "render:\n  values: {chrt: [chart/values.yaml]}\n");
    assert_says(&scratch.expect(2, "audit"), ".crdvet.yaml:2: cannot open chrt");
}

#[test]
#[ignore = "needs helm"]
fn a_finding_has_the_same_place_and_fingerprint_rendered_or_not() {
    let scratch = chart_with(&templated(&faulty_pump_crd()));
    let (plain, rendered) = (scratch.report(&["audit"]), scratch.report(&["audit", "--render"]));
    assert_eq!(findings(&plain).len(), 1);
    assert_eq!(findings(&plain), findings(&rendered));
}

#[test]
#[ignore = "needs helm"]
fn values_from_the_config_decide_what_is_checked() {
    let scratch =
        chart_with("{{- if .Values.extra }}\n{{ .Files.Get \"pump.txt\" }}\n{{- end }}\n");
    scratch.write("chart/pump.txt", faulty_pump_crd());
    scratch.write("on.yaml", "extra: true\n");
    scratch.expect(0, "audit --render chart/Chart.yaml");
    for values in ["[on.yaml]", "{chart: [on.yaml]}"] {
        scratch.write(".crdvet.yaml", format!("render:\n  values: {values}\n"));
        assert_says(&scratch.expect(1, "audit chart/Chart.yaml"), "chart/templates/crd.yaml:2");
    }
}

#[test]
#[ignore = "needs helm"]
fn a_failed_render_is_a_finding_in_helms_words() {
    let printed = chart_with("a: 1\nb: {{ required \"give a site\" .Values.site }}\n")
        .expect(1, "audit --render");
    assert_says(&printed, "give a site");
    assert_says(&printed, "--> chart/templates/crd.yaml:2");
}

#[test]
#[ignore = "needs helm"]
fn diff_renders_a_revision() {
    let scratch = chart_with(&pump_crd().replace("maximum: 100", "maximum: {{ .Values.most }}"));
    scratch.write("chart/values.yaml", "most: 100\n");
    scratch.commit_all();
    scratch.expect(0, "diff --render HEAD:chart chart");
    scratch.write("chart/values.yaml", "most: 50\n");
    assert_says(&scratch.expect(1, "diff --render HEAD:chart chart"), "chart/templates/crd.yaml");
}

#[test]
#[ignore = "needs kustomize"]
fn a_fault_in_a_base_is_shown_once_there_and_one_in_a_patch_in_the_patch() {
    let scratch = Scratch::with(&[
        ("base/kustomization.yaml", "resources: [crd.yaml, a.yaml]\n"),
        ("base/crd.yaml", &faulty_pump_crd()),
        ("base/a.yaml", &pump("name: a", "litres: 5")),
        ("one/kustomization.yaml", "resources: [../base]\n"),
        ("two/kustomization.yaml", "resources: [../base]\npatches: [{path: more.yaml}]\n"),
        (
            "two/more.yaml",
            "apiVersion: example.com/v1\nkind: Pump\nmetadata: {name: a}\nspec:\n  litres: 500\n",
        ),
    ]);
    let printed = scratch.expect(1, "audit --render");
    assert_eq!(printed.matches("error[").count(), 1, "{printed}");
    assert_says(&printed, &format!("--> base/crd.yaml:{FAULTY_LINE}"));
    for line in ["validate .", "validate --render ."] {
        assert_says(&scratch.expect(1, line), "--> two/more.yaml:5");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_failed_build_is_a_finding_and_its_files_are_still_checked() {
    let scratch = Scratch::with(&[
        ("kustomization.yaml", "resources: [pump.yml]\n"),
        ("pump.yaml", &faulty_pump_crd()),
    ]);
    let printed = scratch.expect(1, "audit --render");
    assert_says(&printed, "error[render/failed]");
    assert_says(&printed, "observed-generation-type");
}

#[test]
#[ignore = "needs kustomize"]
fn a_failed_build_neither_hides_a_dropped_crd_nor_drops_its_own() {
    let scratch = Scratch::with(&[]);
    for side in ["old", "new"] {
        for (folder, name) in [("crds", "pump"), ("crds", "pipe"), ("other", "tank")] {
            let crd = pump_crd().replace("pump", name).replace("Pump", &name.to_uppercase());
            scratch.write(&format!("{side}/{folder}/{name}.yaml"), crd);
        }
    }
    scratch.write("old/crds/kustomization.yaml", "resources: [pump.yaml, pipe.yaml]\n");
    scratch.write("new/crds/kustomization.yaml", "resources: [pump.yaml]\n");
    scratch.write("old/other/kustomization.yaml", "resources: [tank.yaml]\n");
    scratch.write("new/other/kustomization.yaml", "resources: [tank.yaml, absent.yaml]\n");
    let printed = scratch.expect(1, "diff --render old new");
    assert_says(&printed, "render/failed");
    assert_says(&printed, "`PIPE` is removed");
    assert_eq!(printed.matches("diff/api-removed").count(), 1, "{printed}");
}
