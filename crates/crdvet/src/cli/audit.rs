//! The flags of `crdvet audit`.

use std::path::PathBuf;
use std::process::ExitCode;

use crdvet_rules::Command;

use super::args::{CommonFlags, RenderFlags, SchemaFlags};
use super::fix::FixFlags;
use crate::Options;
use crate::commands;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct AuditFlags {
    /// What to check [default: the config's paths, or else .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    schemas: SchemaFlags,
    #[command(flatten)]
    render: RenderFlags,
    /// Fail an OpenAPI document that lacks this API group; can be repeated
    #[arg(long, value_name = "GROUP")]
    expect_group: Vec<String>,
    /// Also compare the successive releases in NAME/VERSION folders
    #[arg(long)]
    history: bool,
    /// With --history: check only the releases that are new or changed since this git revision
    #[arg(long, value_name = "REV", requires = "history")]
    since: Option<String>,
    /// Check only the newest release of each project
    #[arg(long, conflicts_with = "history")]
    latest: bool,
    #[command(flatten)]
    pub fix: FixFlags,
}

impl AuditFlags {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let options = Options {
            schemas: self.schemas.inputs(),
            expected_groups: self.expect_group,
            history: self.history,
            since: self.since,
            latest: self.latest,
            render: self.render.is_on,
            ..common.options(self.paths)
        };
        self.fix.run(common, &options, (Command::Audit, commands::audit::run))
    }
}
