//! The flags of `crdvet health`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crdvet_rules::Command;

use super::args::{CommonFlags, RenderFlags, SchemaFlags};
use super::{FAILED, print_report, print_text, spare_inputs};
use crate::commands::suggest::{self, Suggestions};
use crate::error::Result;
use crate::{Error, Format, Options, pipeline};

#[derive(clap::Args)]
pub(super) struct HealthFlags {
    /// Objects, such as the output of kubectl get -o yaml, and any Flux objects that judge them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    schemas: SchemaFlags,
    #[command(flatten)]
    render: RenderFlags,
    /// Read CRDs: say whether kstatus can follow each kind, and write healthCheckExprs where it cannot
    #[arg(long, conflicts_with = "schemas")]
    pub suggest: bool,
}

impl HealthFlags {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let options = Options {
            schemas: self.schemas.inputs(),
            ..common.options(self.paths).render(self.render.is_on)
        };
        if !self.suggest {
            return print_report(common, crate::health(&options)?);
        }
        if !matches!(common.format, Format::Text | Format::Json) {
            return Err(Error::new("--suggest has no such format")
                .with_help("use `text`, which is YAML, or `json`"));
        }
        let mut suggestions = Suggestions::default();
        let faults = pipeline::run(Command::Health, &options, &mut |workspace, settings| {
            suggest::run(workspace, settings, &mut suggestions)
        })?;
        spare_inputs(common, &faults)?;
        let text = match common.format {
            Format::Json => format!("{:#}\n", suggestions.to_json()),
            _ => suggestions.to_yaml(),
        };
        let success = print_text(common, &text)?;
        if !faults.findings().is_empty() {
            let _ = write!(io::stderr(), "{faults}");
        }
        Ok(if faults.passed() { success } else { ExitCode::from(FAILED) })
    }
}
