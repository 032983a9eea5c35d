//! The flags of `crdvet test`.

use std::path::PathBuf;
use std::process::ExitCode;

use crdvet_rules::Command;

use super::args::{CommonFlags, SchemaFlags};
use super::{print_report, print_text};
use crate::commands::test::init;
use crate::error::Result;
use crate::{Options, destination, pipeline};

#[derive(clap::Args)]
pub(super) struct TestFlags {
    /// The *.testsuite.yaml files, or folders that hold them
    #[arg(value_name = "PATH", required_unless_present = "init")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    schemas: SchemaFlags,
    /// Run only the cases whose name, or whose suite's name, has this text (in upper or lower case)
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// List the CEL rules and constraints that are not covered: they refuse no object of any case
    #[arg(long)]
    coverage: bool,
    /// Fail unless at least this percentage of the CEL rules and constraints is covered
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_coverage: Option<f64>,
    /// Change the CRD in one small way at a time, and list each change that no case notices
    #[arg(long)]
    mutate: bool,
    /// As --mutate, and fail unless the cases notice at least this percentage of the changes
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_score: Option<f64>,
    /// Print a starting suite for this CRD, or write it to a new --output file
    #[arg(long, value_name = "CRD", conflicts_with_all = ["paths", "filter", "coverage", "min_coverage", "mutate", "min_score"])]
    pub init: Option<PathBuf>,
}

impl TestFlags {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        if let Some(crd) = self.init {
            let destination = common.output.as_deref().filter(|file| !destination::is_stream(file));
            let mut suites = Vec::new();
            pipeline::run(
                Command::Test,
                &common.options(vec![crd]),
                &mut |workspace, settings| init::run(workspace, settings, destination, &mut suites),
            )?;
            return print_text(common, &suites.join("---\n"));
        }
        let options = Options {
            schemas: self.schemas.inputs(),
            filter: self.filter,
            coverage: self.coverage,
            min_coverage: self.min_coverage,
            mutate: self.mutate,
            min_score: self.min_score,
            ..common.options(self.paths)
        };
        print_report(common, crate::test(&options)?)
    }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("it must be a number from 0 to 100")
}
