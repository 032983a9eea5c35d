//! Runs cargo in the checkout.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use crdvet_testkit::repository;
use serde_json::Value;

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments).current_dir(repository());
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// Builds the program, and gives its path.
/// `flags` go to the compiler for the program alone, and not for its dependencies.
pub fn build_crdvet(profile: &str, flags: &[&str]) -> Result<PathBuf> {
    let mut build = command(&["rustc", "--locked", "--bin", "crdvet", "--profile", profile]);
    build.args(["--message-format=json-render-diagnostics", "--"]).args(flags);
    let output = build.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "the build failed");
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    messages
        .filter_map(|message| Some(PathBuf::from(message["executable"].as_str()?)))
        .last()
        .context("cargo built no program")
}
