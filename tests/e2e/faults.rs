//! Runs the `check` of each case in `corpora/faults/`, as corpora/README.md describes it.
//!
//! The checks are written for bash and GNU's tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crdvet_testkit::{Tally, corpus_path, files_below};
use rayon::prelude::*;

use crate::support::{Scratch, needs_shared, shared_data};

/// Makes a test of each topic, for its checks that need nothing but the program.
macro_rules! topics {
    ($($topic:ident,)*) => {
        const TOPICS: &[&str] = &[$(stringify!($topic)),*];
        $(#[test]
        fn $topic() {
            run(&[stringify!($topic)], Needs { tools: false, shared: false });
        })*
    };
}

topics! {
    catalog,
    deploy,
    gates,
    generate,
    harness,
    permissions,
    repository,
    servers,
    shipping,
    trust,
    upgrade,
}

#[test]
fn each_topic_is_listed() {
    for folder in folders_in(&corpus_path("faults")) {
        assert!(TOPICS.iter().any(|topic| folder.ends_with(topic)), "{}", folder.display());
    }
}

#[test]
#[ignore = "needs helm, kustomize and python3"]
fn checks_that_render() {
    run(TOPICS, Needs { tools: true, shared: false });
}

#[needs_shared]
#[test]
fn checks_that_read_public_data() {
    run(TOPICS, Needs { tools: false, shared: true });
}

#[test]
#[ignore = "needs helm, kustomize and the shared folder"]
fn checks_that_need_the_tools_and_public_data() {
    run(TOPICS, Needs { tools: true, shared: true });
}

#[test]
fn a_check_fails_on_each_verb_that_misses_and_if_it_stops_early() {
    let outcome = |check: &str| run_check(Scratch::with(&[("check", check)]).path(), None);
    assert_eq!(outcome("expect 0 explain; says yaml/; never glaze; holds true"), Ok(()));
    for verb in ["expect 1 explain", "says glaze", "never yaml/", "holds false", "exit 0", "if"] {
        assert!(outcome(&format!("expect 0 explain\n{verb}\n")).is_err(), "{verb}");
    }
}

/// What a check needs beside the program.
#[derive(Clone, Copy, PartialEq)]
struct Needs {
    /// helm, kustomize or python3.
    tools: bool,
    shared: bool,
}

impl Needs {
    fn of(case: &Path) -> Self {
        let check = fs::read_to_string(case.join("check"))
            .unwrap_or_else(|cause| panic!("{} has no check: {cause}", case.display()));
        let has = |word| check.lines().any(|line| !line.starts_with('#') && line.contains(word));
        Self { tools: has("--render") || has("python3"), shared: has("$SHARED") }
    }
}

/// Runs the checks of these topics that have exactly these needs.
fn run(topics: &[&str], needs: Needs) {
    let top = corpus_path("faults");
    let shared = needs.shared.then(|| shared_data(""));
    let cases = topics.iter().flat_map(|topic| folders_in(&top.join(topic)));
    let cases: Vec<_> = cases.filter(|case| Needs::of(case) == needs).collect();
    let outcomes: Vec<_> =
        cases.par_iter().map(|case| run_check(case, shared.as_deref())).collect();
    let mut tally = Tally::new(format!("faults/{}", topics.join(",")));
    for (case, outcome) in cases.iter().zip(outcomes) {
        tally.record(case.strip_prefix(&top).unwrap().display(), outcome);
    }
    tally.assert_all();
}

fn run_check(case: &Path, shared: Option<&Path>) -> Result<(), String> {
    // A syntax error or an `exit` must not pass for a check that held.
    const SCRIPT: &str = r#". "$1"; bash -n ../check || exit; . ../check; : >"$SCRATCH/finished""#;
    let scratch = Scratch::with(&[]);
    let folder = scratch.path().join("case");
    fs::create_dir(&folder).unwrap();
    for file in files_below(case) {
        let name = file.strip_prefix(case).unwrap().to_str().unwrap();
        let copy = if name == "check" { name.to_owned() } else { format!("case/{name}") };
        scratch.write(&copy, fs::read(&file).unwrap());
    }
    let mut bash = Command::new("bash");
    bash.args(["-c", SCRIPT, "check"]).arg(corpus_path("faults/verbs.sh")).current_dir(folder);
    bash.env("CRDVET", env!("CARGO_BIN_EXE_crdvet")).env("SCRATCH", scratch.path());
    bash.envs(shared.map(|folder| ("SHARED", folder))).env_remove("CLICOLOR_FORCE");
    bash.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        bash.env(format!("GIT_{role}_NAME"), "test");
        bash.env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    let output = bash.stdin(Stdio::null()).output().expect("bash starts");
    if !scratch.path().join("finished").exists() {
        return Err(format!("stopped early: {}", String::from_utf8_lossy(&output.stderr)));
    }
    match scratch.path().join("missed").exists() {
        true => Err(scratch.read("missed").trim_end().to_owned()),
        false => Ok(()),
    }
}

fn folders_in(parent: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path());
    let mut folders: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}
