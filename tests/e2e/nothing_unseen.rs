//! No ordinary mistake takes a file or a document out of a run unseen.

use crate::support::{Scratch, assert_says, corpus, crdvet_with_input, pump, pump_crd};

#[test]
fn a_tracked_file_counts_though_gitignore_matches_it() {
    let faulty = corpus("outages/rollouts.yaml");
    let scratch = Scratch::with(&[("crds/a.yaml", &pump_crd()), ("crds/made/b.yaml", &faulty)]);
    scratch.commit_all();
    scratch.write("crds/made/untracked.yaml", "kind: [");
    for pattern in ["made/", "b.yaml\nuntracked.yaml"] {
        scratch.write(".gitignore", pattern);
        let printed = scratch.expect(1, "audit");
        assert!(printed.contains("--> crds/made/b.yaml") && !printed.contains("untracked"));
        scratch.expect(0, "diff HEAD:crds crds");
    }
    scratch.write(".crdvet.yaml", "exclude: [made/]");
    scratch.expect(0, "audit");
}

#[test]
fn an_lfs_pointer_is_refused_by_name() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 7\n";
    let scratch = Scratch::with(&[("a.yaml", &pump_crd()), ("logo.png", pointer)]);
    scratch.expect(0, "audit");
    for name in ["big.yaml", "big.json", "chart.tgz"] {
        scratch.write(name, pointer);
    }
    scratch.commit_all();
    for line in ["audit", "diff HEAD:. HEAD:a.yaml"] {
        assert_eq!(scratch.expect(1, line).matches("it is a Git LFS pointer").count(), 3);
    }
}

#[test]
fn sops_hides_one_document_and_not_its_stream() {
    let secret = "apiVersion: v1\nkind: Secret\ndata: {a: 1.20}\nsops: {mac: x}\n";
    let stream = format!("{secret}---\n{}", pump("name: a", "litres: 101"));
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("built.yaml", &stream)]);
    let printed = scratch.expect(1, "validate --schemas crd.yaml built.yaml");
    assert_says(&printed, "the document at built.yaml:1 is encrypted");
    assert_says(&printed, "1 object: 1 refused\n1 error in");
}

#[test]
fn braces_excuse_a_walked_file_only_if_they_are_its_one_fault() {
    let head = "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: {{ .Name }} is down\n";
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("a.yaml", head)]);
    assert_says(&scratch.expect(0, "audit"), "skipped as an unrendered");
    assert_says(&scratch.expect(1, "audit crd.yaml a.yaml"), "render it first");
    scratch.write("a.yaml", format!("{{% if on %}}\n{head}{{% endif %}}\n"));
    scratch.expect(0, "audit");
    scratch.write("a.yaml", format!("{head} b: misaligned\n"));
    assert_says(&scratch.expect(1, "audit"), "input/syntax");
}

#[test]
fn an_empty_stream_is_exit_2_whatever_stands_beside_it() {
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd())]);
    for arguments in [
        &["validate", "crd.yaml", "-"][..],
        &["validate", "crd.yaml", "--schemas", "crd.yaml", "--schemas", "-"],
        #[cfg(unix)]
        &["audit", "crd.yaml", "/dev/stdin"],
    ] {
        for input in ["", "\n---\n# Source: a/templates/off.yaml\n"] {
            let outcome = crdvet_with_input(scratch.path(), arguments, input.as_bytes());
            assert!(outcome.code == 2 && outcome.stderr.contains("is empty"), "{arguments:?}");
        }
    }
}

#[test]
fn a_path_that_gave_nothing_is_named() {
    let scratch = Scratch::with(&[("crds/a.yaml", &pump_crd()), ("notes/a.txt", "text")]);
    std::fs::create_dir(scratch.path().join("vacant")).unwrap();
    let printed =
        scratch.expect(0, "validate crds crds/a.yaml vacant --schemas crds --schemas notes");
    assert_says(&printed, "found nothing to check in vacant");
    assert_says(&printed, "in --schemas notes");
    assert_eq!(printed.matches("notice:").count(), 2, "{printed}");
}

#[test]
fn the_summary_says_what_was_checked_and_how() {
    let scratch = Scratch::with(&[("a.yaml", &pump_crd()), ("b.yaml", &pump("name: a", ""))]);
    assert_says(
        &scratch.expect(0, "audit"),
        "checked 1 CRD and 1 object for Kubernetes 1.35-1.37, with no config",
    );
    assert_says(&scratch.expect(0, "audit b.yaml"), "checked 1 object (1 with no schema)");
    scratch.write(".crdvet.yaml", "kubernetes: 1.31-1.33");
    for line in ["audit", "validate --schemas a.yaml b.yaml", "diff a.yaml a.yaml"] {
        let printed = scratch.expect(0, line);
        assert_says(&printed, "checked 1 CRD ");
        assert_says(&printed, " for Kubernetes 1.31-1.33, with .crdvet.yaml");
    }
    assert_eq!(scratch.report(&["audit"])["summary"]["crds"], 1);
}
