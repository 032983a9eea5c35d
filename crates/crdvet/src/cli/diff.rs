//! The flags of `crdvet diff` and `crdvet drift`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crdvet_rules::ChangeClass;

use super::args::{CommonFlags, RenderFlags, named};
use super::print_report;
use crate::Options;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct DiffFlags {
    /// The definitions before: a PATH
    old: PathBuf,
    /// The definitions after: a PATH
    new: PathBuf,
    /// Say what the change does to these stored objects, such as the output of kubectl get -A -o yaml; can be repeated
    #[arg(long, value_name = "PATH")]
    objects: Vec<PathBuf>,
    /// Make a break in an alpha version a warning
    #[arg(long)]
    allow_alpha: bool,
    #[command(flatten)]
    render: RenderFlags,
}

impl DiffFlags {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let options = common.options(vec![self.old, self.new]).allow_alpha(self.allow_alpha);
        let options = self.objects.into_iter().fold(options, Options::objects);
        print_report(common, crate::diff(&options.render(self.render.is_on))?)
    }
}

const ALLOWABLE: &[(&str, ChangeClass)] =
    &[("docs", ChangeClass::Docs), ("compatible", ChangeClass::Compatible)];

#[derive(clap::Args)]
pub(super) struct DriftFlags {
    /// Check every commit of this range instead of the work tree
    #[arg(long, value_name = "A..B")]
    each_commit: Option<String>,
    /// Let changes of this class, and of those below it, pass
    #[arg(long, value_name = "CLASS", value_parser = named(ALLOWABLE))]
    allow: Option<ChangeClass>,
    /// Make a break in an alpha version a warning
    #[arg(long)]
    allow_alpha: bool,
    /// The generator, as you would run it from this folder. Without one, the CRDs are compared with the Go types
    #[arg(last = true, value_name = "COMMAND")]
    generator: Vec<OsString>,
}

impl DriftFlags {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let options = Options {
            each_commit: self.each_commit,
            allowed: self.allow,
            ..common.options(Vec::new()).allow_alpha(self.allow_alpha).generator(self.generator)
        };
        print_report(common, crate::drift(&options)?)
    }
}
