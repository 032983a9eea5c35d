//! The flags of `--fix`, which `audit` and `validate` share.

use std::path::Path;
use std::process::ExitCode;

use crdvet_project::Input;
use crdvet_rules::Command;

use super::args::CommonFlags;
use super::{exit_code, print, print_report, spare_inputs};
use crate::error::Result;
use crate::pipeline::{self, CommandWork};
use crate::{Error, Options};

#[derive(clap::Args)]
pub(super) struct FixFlags {
    /// Make the repairs that cannot be wrong, then report what is left
    #[arg(long, conflicts_with = "write_baseline")]
    fix: bool,
    /// With --fix: print the patch, and change nothing
    #[arg(long, requires = "fix")]
    pub dry_run: bool,
}

impl FixFlags {
    pub fn run(
        &self,
        common: &CommonFlags,
        options: &Options,
        (command, work): (Command, CommandWork),
    ) -> Result<ExitCode> {
        if !self.fix {
            return print_report(common, pipeline::run(command, options, &mut { work })?);
        }
        let mut inputs = options.inputs.iter().chain(&options.schemas).chain(&options.old);
        if inputs.any(|input| matches!(input, Input::Path(path) if path == Path::new("-"))) {
            return Err(
                Error::new("--fix cannot be used with standard input").with_help("name the files")
            );
        }
        let (before, repairs, after) = pipeline::run_with_repairs(command, options, work)?;
        spare_inputs(common, &before)?;
        if self.dry_run {
            repairs
                .refusals()
                .for_each(|notice| super::print_to_stderr(&format!("notice: {notice}")));
            print(common, |out| out.write_all(repairs.patch().as_bytes()))?;
            return Ok(exit_code(&before));
        }
        repairs.write()?;
        let mut report = after.unwrap_or(before);
        report.notices.extend(repairs.refusals().chain([repairs.tally()]));
        print_report(common, report)
    }
}
