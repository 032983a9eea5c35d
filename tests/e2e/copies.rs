//! One CRD in several places of a repository.

use crate::support::{
    FAULTY_LINE, PUMP_CHART, Scratch, assert_says, faulty_pump_crd, findings, pump_crd,
};

fn repository(original: &str, copy: &str) -> Scratch {
    Scratch::with(&[
        ("config/crd/bases/pump.yaml", original),
        ("chart/Chart.yaml", PUMP_CHART),
        ("chart/crds/pump.yaml", copy),
    ])
}

#[test]
fn a_fault_is_shown_once_at_the_original_and_json_keeps_each() {
    let scratch = repository(&faulty_pump_crd(), &faulty_pump_crd());
    scratch.write("bundle.yaml", format!("---\n{}", faulty_pump_crd()));
    let printed = scratch.expect(1, "audit");
    assert_eq!(printed.matches("error[").count(), 1, "{printed}");
    assert_says(&printed, &format!("--> config/crd/bases/pump.yaml:{FAULTY_LINE}"));
    assert_says(
        &printed,
        &format!("copies: bundle.yaml:{}, chart/crds/pump.yaml:{FAULTY_LINE}", FAULTY_LINE + 1),
    );
    assert_eq!(findings(&scratch.report(&["audit"])).len(), 3);
}

#[test]
fn a_stale_copy_is_a_warning_that_names_what_it_lacks() {
    let stale = pump_crd().replace(
        "              pumped:\n                type: integer\n                minimum: 0\n",
        "",
    );
    let printed = repository(&pump_crd(), &stale).expect(1, "audit --fail-on warning");
    assert_says(&printed, "this copy of the CRD lacks `status.pumped`");
    assert_says(&printed, "--> chart/crds/pump.yaml");
}

#[test]
fn descriptions_installers_releases_and_variants_are_no_difference() {
    let crd = pump_crd();
    let described =
        crd.replace("maximum: 100", "maximum: 100\n                description: How much.");
    let installed = crd.replacen("metadata:\n", "metadata:\n  labels: {a: b}\n", 1);
    repository(&described, &installed).expect(0, "audit --fail-on warning");

    let tighter = crd.replace("maximum: 100", "maximum: 50");
    let channel = |crd: &str, name| {
        crd.replacen(
            "metadata:\n",
            &format!("metadata:\n  annotations: {{example.com/channel: {name}}}\n"),
            1,
        )
    };
    repository(&channel(&crd, "standard"), &channel(&tighter, "experimental"))
        .expect(0, "audit --fail-on warning");
    for name in ["releases/v1.2.0/pump.yaml", "deploy/minimal/pump.yaml", "test/pump.yaml"] {
        let scratch = repository(&crd, &crd);
        scratch.write(name, &tighter);
        scratch.expect(0, "audit --fail-on warning");
    }
}
