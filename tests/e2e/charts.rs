//! A chart's templates, run with no Helm.

use crate::support::{
    FAULTY_LINE, PUMP_CHART, Scratch, assert_says, faulty_pump_crd, findings, findings_of, pump,
    pump_crd,
};

/// The CRD as a chart template. It gains three lines before `spec`, and an `end` after it.
pub fn templated(crd: &str) -> String {
    let labels = "metadata:\n  labels:\n    {{- toYaml .Values.labels | nindent 4 }}\n";
    format!(
        "{{{{- if .Values.crds }}}}\n{}{{{{- end }}}}\n",
        crd.replacen("metadata:\n", labels, 1)
    )
}

pub fn chart_with(template: &str) -> Scratch {
    let values = "crds: true\nlabels: {a: b, c: d, e: f}\n";
    Scratch::with(&[
        ("chart/Chart.yaml", PUMP_CHART),
        ("chart/values.yaml", values),
        ("chart/templates/crd.yaml", template),
    ])
}

#[test]
fn a_fault_is_found_at_its_line_in_the_template() {
    for line_end in ["\n", "\r\n"] {
        let report =
            chart_with(&templated(&faulty_pump_crd()).replace('\n', line_end)).report(&["audit"]);
        let [finding] = findings(&report) else { panic!("{report}") };
        assert_eq!(
            (&finding["file"], &finding["line"]),
            (&"chart/templates/crd.yaml".into(), &(FAULTY_LINE + 3).into())
        );
    }
}

#[test]
fn every_command_reads_them_and_at_a_revision_too() {
    let scratch = chart_with(&templated(&pump_crd()));
    scratch.write("a.yaml", pump("name: a", "litres: 500"));
    assert_says(&scratch.expect(1, "validate --schemas chart a.yaml"), "less than or equal to 100");
    assert_says(&scratch.expect(0, "export --out out chart"), "wrote 1 schema");
    scratch.commit_all();
    scratch.expect(0, "diff HEAD:chart chart");
    scratch.write(
        "chart/templates/crd.yaml",
        templated(&pump_crd().replace("maximum: 100", "maximum: 50")),
    );
    assert_says(&scratch.expect(1, "diff HEAD:chart chart"), "spec.litres");
}

#[test]
fn the_default_values_fill_in_a_crd_and_make_no_copy_stale() {
    let edits = [
        ("maximum: 100", "maximum: {{ .Values.most }}", "most: 100", "most: 50"),
        (
            "maximum: 100",
            "{{- if .Values.bounded }}\n                maximum: 100\n                {{- end }}",
            "bounded: true",
            "bounded: false",
        ),
        ("default: 10", "default: {{ .Values.litres | int }}", "litres: 10", "litres: 20"),
        ("served: true", "served: {{ .Values.served }}", "served: true", "served: false"),
    ];
    for (plain, action, same, other) in edits {
        let scratch = chart_with(&templated(&pump_crd().replace(plain, action)));
        let labels = "metadata:\n  labels: {a: b, c: d, e: f}\n";
        scratch.write("config/crd/pump.yaml", pump_crd().replacen("metadata:\n", labels, 1));
        let defaults = scratch.read("chart/values.yaml");
        for (values, is_same) in [(same, true), (other, false)] {
            scratch.write("chart/values.yaml", format!("{defaults}{values}\n"));
            let report = scratch.report(&["audit"]);
            assert!(findings_of(&report, "crd/copies-differ").is_empty(), "{values}: {report}");
            assert_eq!(
                findings(&scratch.report(&["diff", "config/crd", "chart"])).is_empty(),
                is_same,
                "{values}"
            );
        }
    }
}

#[test]
fn a_crd_that_cannot_be_worked_out_is_a_warning_and_no_removal() {
    let scratch = chart_with(&templated(&pump_crd()));
    scratch.commit_all();
    let edits = [
        (
            "name: pumps.example.com",
            "name: {{ required \"name it\" .Values.name }}",
            "defaults lack",
        ),
        (
            "              minutes:\n",
            "              {{- include \"more\" . | nindent 14 }}\n              minutes:\n",
            "subchart",
        ),
    ];
    for (plain, action, cause) in edits {
        scratch.write("chart/templates/crd.yaml", templated(&pump_crd().replace(plain, action)));
        assert_says(&scratch.expect(1, "audit --fail-on warning"), cause);
        let changes = scratch.expect(0, "diff HEAD:chart chart");
        assert!(changes.contains("helm/unread-crd") && !changes.contains("removed"), "{changes}");
    }
}

#[test]
fn an_object_is_judged_as_the_default_values_make_it() {
    let scratch = chart_with(&templated(&pump_crd()));
    let object = "apiVersion: example.com/v1\nkind: Pump\nmetadata: {name: a}\nspec:\n  site: north\n  litres: LITRES\n";
    scratch.write(
        "chart/templates/pump.yaml",
        object.replace("LITRES", "{{ mul 5 (len .Values.labels) 10 }}"),
    );
    assert_says(&scratch.expect(1, "validate chart"), "chart/templates/pump.yaml:6");
    scratch.write(
        "chart/templates/pump.yaml",
        object.replace("LITRES", "{{ required \"how many\" .Values.litres }}"),
    );
    assert_says(&scratch.expect(0, "validate chart"), "did not judge 1 object");
}

#[test]
fn a_crd_that_helmignore_now_names_is_gone() {
    let scratch =
        Scratch::with(&[("chart/Chart.yaml", PUMP_CHART), ("chart/crds/pump.yaml", &pump_crd())]);
    scratch.commit_all();
    scratch.write("chart/.helmignore", "pump.yaml\n");
    assert_says(&scratch.expect(1, "diff HEAD:chart chart"), "removed");
}

#[test]
#[ignore = "needs helm"]
fn render_takes_a_new_certificate_for_no_change() {
    let conversion = "  conversion:\n    strategy: Webhook\n    webhook:\n      conversionReviewVersions: [v1]\n      clientConfig:\n        \
        url: https://pumps.example.com\n        caBundle: {{ (genCA \"a\" 1).Cert | b64enc }}\n  scope:";
    let scratch = chart_with(&templated(&pump_crd().replace("  scope:", conversion)));
    scratch.write("chart/Chart.yaml", format!("{PUMP_CHART}kubeVersion: '>=1.37.1-0'\n"));
    scratch.commit_all();
    assert_says(&scratch.expect(0, "diff --render --fail-on note HEAD:chart chart"), "1 unchanged");
}

#[test]
fn piped_output_leads_back_to_the_template_that_its_comment_names() {
    let scratch = chart_with(&templated(&faulty_pump_crd()));
    let output = format!("---\n# Source: pumps/templates/crd.yaml\n{}", faulty_pump_crd());
    let printed =
        crate::support::crdvet_with_input(scratch.path(), &["audit", "-"], output.as_bytes())
            .stdout;
    assert_says(&printed, &format!("chart/templates/crd.yaml:{}", FAULTY_LINE + 3));
}
