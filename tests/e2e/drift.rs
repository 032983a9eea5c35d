//! `crdvet drift`, with shell commands for generators.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use crdvet_testkit::files_below;
use serde_json::Value;

use crate::support::{Scratch, assert_says, corpus, findings, program, report, text};

const GENERATE: [&str; 4] = ["--", "cp", "source.txt", "crds/pump.yaml"];

fn case(name: &str) -> String {
    corpus(&format!("rules/diff/{name}.yaml"))
}

/// A repository whose generator has been run.
fn repository() -> Scratch {
    let crd = case("docs/old");
    let scratch =
        Scratch::with(&[("source.txt", &crd), ("crds/pump.yaml", &crd), (".gitignore", "/bin\n")]);
    scratch.commit_all();
    scratch
}

fn drift(flags: &[&'static str]) -> Vec<&'static str> {
    [&["drift"], flags, &GENERATE].concat()
}

fn found(report: &Value) -> Vec<String> {
    findings(report).iter().map(|f| format!("{} {}", text(&f["rule"]), text(&f["file"]))).collect()
}

fn every_byte(scratch: &Scratch) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let read = |file| fs::read(&file).map(|bytes| (file, bytes)).unwrap();
    files_below(scratch.path()).into_iter().map(read).collect()
}

#[test]
fn any_drift_fails_and_allow_docs_lets_only_descriptions_through() {
    let scratch = repository();
    assert_eq!(scratch.run(&drift(&[])).code, 0);
    scratch.write("source.txt", case("docs/bad"));
    assert_eq!(found(&scratch.report(&drift(&[]))), ["diff/docs crds/pump.yaml"]);
    assert_eq!(
        [drift(&[]), drift(&["--allow", "docs"])].map(|words| scratch.run(&words).code),
        [1, 0]
    );
    for more in [
        "              zone:\n                type: string\n",
        "---\napiVersion: v1\nkind: Namespace\n",
    ] {
        scratch.write("source.txt", case("docs/bad") + more);
        assert_eq!(scratch.run(&drift(&["--allow", "docs"])).code, 1, "{more}");
    }
}

#[test]
fn other_files_are_named_from_the_working_folder_and_ignored_ones_do_not_count() {
    let scratch = repository();
    scratch.write(
        "bin/tool",
        "echo '# stamp' >> pump.yaml; echo new > new.txt; rm ../source.txt; echo x > ../bin/cache",
    );
    let report = report(&scratch.path().join("crds"), &["drift", "--", "sh", "../bin/tool"]);
    assert_eq!(
        found(&report),
        ["drift/file ../source.txt", "drift/file new.txt", "drift/file pump.yaml"]
    );
}

#[test]
fn no_generator_reaches_the_users_tree_index_or_refs() {
    let scratch = repository();
    let top = scratch.path().canonicalize().unwrap();
    std::os::unix::fs::symlink(top.join("source.txt"), top.join("link")).unwrap();
    let before = every_byte(&scratch);
    let script = format!(
        "echo a > link; echo b > {}/crds/pump.yaml; git add -A; git tag made",
        top.display()
    );
    let mut command = program(&top, &["drift", "--", "sh", "-ec", &script]);
    // git sets these variables when it runs a hook.
    command.env("GIT_DIR", top.join(".git")).env("GIT_INDEX_FILE", top.join(".git/index"));
    assert_eq!(command.output().unwrap().status.code(), Some(1));
    assert!(before == every_byte(&scratch));
}

#[test]
fn an_interrupt_removes_the_copy() {
    let (scratch, temporary) = (repository(), Scratch::with(&[]));
    let before = every_byte(&scratch);
    let mut command = program(
        scratch.path(),
        &[
            "drift",
            "--",
            "sh",
            "-c",
            "(while :; do mkdir -p \"$PWD/late\"; done) & rm -r crds; kill -INT $PPID; wait",
        ],
    );
    let output = command.env("TMPDIR", temporary.path()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(2), &b"error: interrupted\n"[..]));
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
    assert!(before == every_byte(&scratch));
}

#[test]
fn each_commit_names_the_one_that_a_later_commit_mends() {
    let scratch = repository();
    scratch.write("source.txt", case("field-added/bad"));
    let stale = scratch.commit_all();
    scratch.write("crds/pump.yaml", case("field-added/bad"));
    scratch.commit_all();
    assert_eq!(scratch.run(&drift(&[])).code, 0);
    let report = scratch.report(&drift(&["--each-commit", "HEAD~2..HEAD"]));
    let short = &stale[..12];
    let expected =
        ["drift/commit {}", "diff/field-added {}:crds/pump.yaml", "diff/docs {}:crds/pump.yaml"];
    assert_eq!(found(&report), expected.map(|finding| finding.replace("{}", short)));
    assert_eq!(findings(&report)[0]["subject"], stale);
}

#[test]
fn what_keeps_the_gate_from_working_is_exit_2_with_its_cause() {
    let scratch = repository();
    scratch.commit_all();
    let shallow = Scratch::with(&[]);
    let url = format!("file://{}", scratch.path().display());
    assert!(
        Command::new("git")
            .args(["clone", "--quiet", "--depth=1", &url])
            .arg(shallow.path())
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(shallow.run(&drift(&[])).code, 0);
    for (folder, words, cause) in [
        (
            &scratch,
            vec!["drift", "--", "sh", "-c", "echo out of $((6*7)) >&2; exit 3"],
            "(exit status: 3):\nout of 42",
        ),
        (&scratch, vec!["drift", "--", "no-such-generator"], "cannot run `no-such-generator`"),
        (&scratch, drift(&["--each-commit", "v9..HEAD"]), "no revision `v9`"),
        (&scratch, drift(&["--each-commit", "HEAD..HEAD"]), "holds no commit"),
        (&shallow, drift(&["--each-commit", "HEAD~1..HEAD"]), "shallow clone"),
        (&Scratch::with(&[]), drift(&[]), "inside a git repository"),
    ] {
        let outcome = folder.run(&words);
        assert!(
            outcome.code == 2 && outcome.stderr.contains(cause),
            "{words:?}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn no_ignore_level_or_baseline_of_diff_lets_a_stale_file_through() {
    let scratch = repository();
    scratch.write("source.txt", case("docs/old").replace("Namespaced", "Cluster"));
    scratch.expect(0, "diff crds source.txt --write-baseline known.json");
    for config in [
        "ignore: [{rule: diff, reason: announced}]",
        "rules: {diff: off, drift: off}",
        "rules: {diff: note}",
        "baseline: known.json",
    ] {
        scratch.write(".crdvet.yaml", config);
        scratch.expect(0, "diff crds source.txt");
        scratch.expect(1, "drift --fail-on error -- cp source.txt crds/pump.yaml");
    }
    scratch.write(".crdvet.yaml", "ignore: [{rule: drift/file, reason: noise}]");
    assert_says(&scratch.expect(1, "drift -- touch new.txt"), "list the file under `exclude`");
}

#[test]
fn converted_line_ends_and_a_sparse_checkout_are_no_drift() {
    let scratch = repository();
    scratch.git(&["config", "core.autocrlf", "true"]);
    fs::remove_file(scratch.path().join("crds/pump.yaml")).unwrap();
    scratch.git(&["checkout", "crds"]);
    assert!(scratch.read("crds/pump.yaml").contains('\r'));
    assert_eq!(scratch.run(&drift(&[])).code, 0);

    scratch.git(&["sparse-checkout", "set", "docs"]);
    assert!(!scratch.path().join("crds").exists());
    assert_eq!(scratch.run(&drift(&[])).code, 0);
    scratch.write("source.txt", case("docs/bad"));
    assert_eq!(found(&scratch.report(&drift(&[]))), ["diff/docs crds/pump.yaml"]);
}

#[test]
fn a_generator_that_writes_nothing_is_told_from_one_that_writes_the_same() {
    let scratch = repository();
    assert_says(&scratch.expect(0, "drift -- true"), "the generator wrote no file");
    assert!(!scratch.expect(0, "drift -- cp -p source.txt crds/pump.yaml").contains("wrote no"));
}
