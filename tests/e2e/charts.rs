//! CRDs in a chart's templates, read with no Helm.

use crate::support::{
    FAULTY_LINE, PUMP_CHART, Scratch, assert_says, faulty_pump_crd, findings, pump, pump_crd,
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
fn what_an_action_yields_causes_no_finding_and_no_change() {
    let edits = [
        ("maximum: 100", "maximum: {{ .Values.most }}"),
        ("default: 10", "default: {{ .Values.litres | int }}"),
        ("served: true", "served: {{ .Values.served }}"),
        ("  scope:", "  conversion:\n    {{- toYaml .Values.conversion | nindent 4 }}\n  scope:"),
        ("message: site is immutable", "message: {{ .Values.message | quote }}"),
    ];
    for (plain, action) in edits {
        let scratch = chart_with(&templated(&pump_crd().replace(plain, action)));
        scratch.write("config/crd/pump.yaml", pump_crd());
        assert_says(&scratch.expect(0, "audit --fail-on warning"), "checked 2 CRDs");
        scratch.expect(0, "diff chart config/crd");
    }
}

#[test]
fn a_crd_that_cannot_be_read_is_a_warning_and_no_removal() {
    let scratch = chart_with(&templated(&pump_crd()));
    scratch.commit_all();
    let edits = [
        ("name: pumps.example.com", "name: {{ .Values.name }}"),
        (
            "              minutes:\n",
            "              {{- include \"more\" . | nindent 14 }}\n              minutes:\n",
        ),
    ];
    for (plain, action) in edits {
        scratch.write("chart/templates/crd.yaml", templated(&pump_crd().replace(plain, action)));
        assert_says(&scratch.expect(1, "audit --fail-on warning"), "--render");
        let changes = scratch.expect(0, "diff HEAD:chart chart");
        assert!(changes.contains("helm/unread-crd") && !changes.contains("removed"), "{changes}");
    }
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
