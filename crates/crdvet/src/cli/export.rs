//! The flags of `crdvet export`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::args::{CommonFlags, RenderFlags};
use super::print_report;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct ExportFlags {
    /// The CRDs and OpenAPI documents
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The folder to write GROUP/KIND_VERSION.json into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Make the schemas refuse unknown fields, as kubectl has the server do
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    render: RenderFlags,
}

impl ExportFlags {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        print_report(
            common,
            crate::export(
                self.out,
                &common.options(self.paths).strict(self.strict).render(self.render.is_on),
            )?,
        )
    }
}
