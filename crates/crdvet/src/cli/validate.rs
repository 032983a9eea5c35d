//! The flags of `crdvet validate`.

use std::path::PathBuf;
use std::process::ExitCode;

use crdvet_rules::Command;

use super::args::{CommonFlags, RenderFlags, SchemaFlags, inputs, named};
use super::fix::FixFlags;
use crate::commands;
use crate::error::Result;
use crate::{ApplyMode, FieldValidation, Options};

#[derive(clap::Args)]
pub(super) struct ValidateFlags {
    /// The objects; CRDs among them count as schemas too
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    schemas: SchemaFlags,
    #[command(flatten)]
    render: RenderFlags,
    /// The objects as they are now: one of the same kind, namespace and name is judged as an update; can be repeated
    #[arg(long, value_name = "PATH")]
    old: Vec<PathBuf>,
    /// Judge each object as applied: on the server, as by Flux and Helm 4, or by kubectl's three-way merge [default: as created or replaced]
    #[arg(long, value_name = "WHERE", value_parser = named(ApplyMode::NAMES))]
    apply: Option<ApplyMode>,
    /// Who applies on the server: the fields that this manager no longer applies are removed [default: kubectl]
    #[arg(long, value_name = "NAME")]
    field_manager: Option<String>,
    /// What an unknown field does, as with kubectl's --validate
    #[arg(long, value_name = "MODE", default_value = "strict", value_parser = named(FieldValidation::NAMES))]
    field_validation: FieldValidation,
    /// Show what the server would keep of each accepted object
    #[arg(long)]
    stored: bool,
    /// Fail an object whose kind has no schema
    #[arg(long)]
    require_schema: bool,
    #[command(flatten)]
    pub fix: FixFlags,
}

impl ValidateFlags {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let options = Options {
            schemas: self.schemas.inputs(),
            old: inputs(self.old),
            apply: self.apply,
            render: self.render.is_on,
            field_manager: self.field_manager,
            field_validation: self.field_validation,
            shows_stored: self.stored,
            requires_schema: self.require_schema,
            ..common.options(self.paths)
        };
        self.fix.run(common, &options, (Command::Validate, commands::validate::run))
    }
}
