//! Refuses, before any work, an output that would cost the user a file.

use std::path::Path;

use super::args::CommonFlags;
use super::earlier_output::{Printout, is_replaceable};
use crate::error::{Error, Result};
use crate::settings::{Baseline, Config};
use crate::{Report, destination};

pub(super) fn require_harmless(common: &CommonFlags, printout: Printout) -> Result<()> {
    let outputs: Vec<_> = common.outputs().chain(common.write_baseline.as_deref()).collect();
    for (position, output) in outputs.iter().enumerate() {
        if outputs[..position].iter().any(|earlier| destination::replaces(output, earlier)) {
            return Err(Error::new(format!("two results would go to {}", output.display()))
                .with_help("give each a file of its own"));
        }
        if output.is_dir() {
            return Err(Error::cannot("write", output.display(), "it is a folder"));
        }
        require_other_name(output, Config::FILE_NAMES, "config")?;
    }
    let main = common.output.iter().map(|file| ("--output", file, printout));
    let further = common.also.iter().map(|(_, file)| ("--also", file, Printout::Report));
    for (flag, file, printout) in main.chain(further) {
        require_other_name(file, &[Baseline::FILE_NAME, Baseline::VALIDATE_FILE_NAME], "baseline")?;
        require_replaceable(flag, file, printout)?;
    }
    Ok(())
}

/// An empty file or an earlier report may be an input too, which only the run can tell.
pub(super) fn spare_inputs(common: &CommonFlags, report: &Report) -> Result<()> {
    common.outputs().try_for_each(|output| destination::spare(output, &report.inputs_on_disk))
}

/// `init` may be about to write such a file, and every later run would try to read it.
fn require_other_name(output: &Path, reserved: &[&str], owner: &str) -> Result<()> {
    let has_name = |path: &Path| reserved.iter().any(|name| path.ends_with(name));
    if !destination::link_chain(output).any(|path| has_name(&path)) {
        return Ok(());
    }
    let cause = format!("that name is for crdvet's {owner}");
    Err(Error::cannot("write", output.display(), cause).with_help("name another file"))
}

fn require_replaceable(flag: &str, file: &Path, printout: Printout) -> Result<()> {
    if destination::is_stream(file) || !file.exists() {
        return Ok(());
    }
    let name = file.display();
    match is_replaceable(file, printout) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Error::new(format!(
            "{flag} would replace {name}, which exists and is no earlier report"
        ))
        .with_help(format!(
            "see that a name follows {flag}; to replace this file, remove it first"
        ))),
        Err(cause) => Err(Error::cannot("read", name, cause)
            .with_help(format!("{flag} replaces only an earlier report, so it looks first"))),
    }
}
