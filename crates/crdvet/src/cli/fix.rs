//! The flags of `--fix`, which `audit` and `validate` share.

use std::path::Path;
use std::process::ExitCode;

use crdvet_rules::words::count;

use super::args::Common;
use super::{exit_code, print, print_report};
use crate::error::Result;
use crate::options::Input;
use crate::{Error, Options, Report, fix};

#[derive(clap::Args)]
pub(super) struct Fix {
    /// Make the repairs that cannot be wrong, then report what is left
    #[arg(long, conflicts_with = "write_baseline")]
    fix: bool,
    /// With --fix: print the patch, and change nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
}

impl Fix {
    pub fn run(
        &self,
        common: &Common,
        options: &Options,
        command: fn(&Options) -> Result<Report>,
    ) -> Result<ExitCode> {
        if !self.fix {
            return print_report(common, command(options)?);
        }
        let mut inputs = options.inputs.iter().chain(&options.schemas).chain(&options.old);
        if inputs.any(|input| matches!(input, Input::Path(path) if path == Path::new("-"))) {
            return Err(
                Error::new("--fix cannot be used with standard input").with_help("name the files")
            );
        }
        let mut report = command(options)?;
        let (repairs, mut notices) = fix::plan(&report);
        if self.dry_run {
            notices.iter().for_each(|notice| super::print_error(&format!("note: {notice}")));
            print(common, |out| {
                repairs.iter().try_for_each(|repair| out.write_all(repair.patch().as_bytes()))
            })?;
            return Ok(exit_code(&report));
        }
        if !repairs.is_empty() {
            repairs.iter().try_for_each(fix::Repair::write)?;
            report = command(options)?;
        }
        let scalars = repairs.iter().map(|repair| repair.count).sum();
        notices.push(format!(
            "quoted {} in {}",
            count(scalars, "scalar"),
            count(repairs.len(), "file")
        ));
        report.notices.append(&mut notices);
        print_report(common, report)
    }
}
