//! `conformance`: runs the tests of the recorded tables, and prints their counts.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use crdvet_testkit::{TALLY_PREFIX, shared};

use crate::cargo;

pub fn run() -> Result<()> {
    if shared("real").is_none() {
        eprintln!("note: the tables of public data are left out; CRDVET_SHARED names their folder");
    }
    let mut tests = cargo::command(&[
        "test",
        "--quiet",
        "--workspace",
        "--exclude",
        "xtask",
        "--no-fail-fast",
        "conformance_",
    ]);
    let output = tests
        .args(["--", "--show-output"])
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let mut counts: Vec<_> =
        printed.lines().filter_map(|line| line.strip_prefix(TALLY_PREFIX)).collect();
    counts.sort_unstable();
    println!("{}", counts.join("\n"));
    ensure!(
        output.status.success(),
        "some cases fail; `cargo test --workspace conformance_` shows them"
    );
    ensure!(!counts.is_empty(), "no table was run");
    Ok(())
}
