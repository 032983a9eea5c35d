//! `crdvet init`.

use crate::support::{Scratch, assert_says, faulty_pump_crd, pump, pump_crd};

#[test]
fn afterwards_audit_passes_and_fails_on_anything_new() {
    let scratch = Scratch::with(&[
        ("config/crd/bases/pump.yaml", &faulty_pump_crd()),
        ("config/releases/1.0.0/pump.yaml", &faulty_pump_crd()),
        ("examples/a.yaml", &pump("name: a", "")),
        ("hack/kind.yaml", "a: b\n"),
        ("Makefile", "manifests: controller-gen\n"),
    ]);
    scratch.commit_all();
    scratch.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    let printed = scratch.expect(0, "init");
    assert_says(&printed, "Found 1 CRD, with the originals in `config/crd/bases`");
    assert_says(&printed, "crdvet drift -- make manifests");
    let diff = printed.lines().find_map(|line| line.strip_prefix("  crdvet diff ")).unwrap();
    assert_says(&scratch.expect(0, &format!("diff {diff}")), "checked 1 CRD");
    let audit = scratch.expect(0, "audit --fail-on warning");
    assert_says(&audit, "1 finding in the baseline");
    assert_says(&audit, "checked 1 CRD and 1 object for Kubernetes 1.35-1.37");
    scratch.write(
        "config/crd/bases/tap.yaml",
        faulty_pump_crd().replace("pumps", "taps").replace("Pump", "Tap"),
    );
    scratch.expect(1, "audit");
}

#[test]
fn where_there_are_only_releases_the_newest_and_those_to_come_are_checked() {
    let scratch = Scratch::with(&[
        ("deploy/v1.9.0/pump.yaml", &faulty_pump_crd()),
        ("deploy/v1.10.0/pump.yaml", &pump_crd()),
    ]);
    assert_says(&scratch.expect(0, "init"), "no baseline is needed");
    assert!(!scratch.path().join(".crdvet-baseline.json").exists());
    assert_says(&scratch.expect(0, "audit"), "checked 1 CRD");
    scratch.write("deploy/v1.11.0/pump.yaml", faulty_pump_crd());
    scratch.expect(1, "audit");
}

#[test]
fn in_a_gitops_repository_it_sets_up_validate_with_the_crds_that_are_there() {
    let scratch = Scratch::with(&[
        ("infrastructure/crds/pump.yaml", &pump_crd()),
        ("apps/old.yaml", &pump("name: old", "litres: 900")),
    ]);
    let printed = scratch.expect(0, "init");
    let line = printed.lines().find_map(|line| line.strip_prefix("  crdvet validate ")).unwrap();
    scratch.expect(0, &format!("validate {line}"));
    scratch.write("apps/new.yaml", pump("name: new", "litres: 900"));
    assert_says(&scratch.expect(1, &format!("validate {line}")), "apps/new.yaml");
    assert_says(&scratch.expect(1, "validate apps/new.yaml"), "litres");
}

#[test]
fn it_overwrites_nothing_and_writes_nothing_where_it_finds_no_api() {
    for name in [".crdvet.yaml", ".crdvet.yml", ".crdvet-baseline.json"] {
        let scratch = Scratch::with(&[("crd.yaml", &faulty_pump_crd()), (name, "mine")]);
        assert_says(&scratch.expect(2, "init"), name);
        assert_eq!(scratch.read(name), "mine");
    }
    let scratch = Scratch::with(&[("a.yaml", &pump("name: a", ""))]);
    assert_says(&scratch.expect(2, "init"), "nothing to check");
    assert!(!scratch.path().join(".crdvet.yaml").exists());
}
