//! The flags of `crdvet generate`.

use std::process::ExitCode;

use crdvet_rules::words::count;

use super::args::CommonFlags;
use super::{FAILED, print_text, print_to_stderr};
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct GenerateFlags {
    /// controller-gen's arguments, such as: crd object paths=./api/... output:crd:dir=config/crd [default: those of the project's own runs]
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
    /// Print the patch and write nothing; exit with 1 if there is one
    #[arg(long)]
    dry_run: bool,
}

impl GenerateFlags {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        // As controller-gen does, a run that is given its arguments prints nothing of its own.
        let gives_account = self.arguments.is_empty() || common.verbose;
        let generation = crate::generate(
            &common.options(Vec::new()).arguments(self.arguments).dry_run(self.dry_run),
        )?;
        generation.notices.iter().for_each(|notice| print_to_stderr(&format!("notice: {notice}")));
        if self.dry_run {
            print_text(common, &(generation.patch() + &generation.printed))?;
            return Ok(if generation.rewrites.is_empty() {
                ExitCode::SUCCESS
            } else {
                ExitCode::from(FAILED)
            });
        }
        if gives_account {
            generation
                .changed()
                .for_each(|path| print_to_stderr(&format!("wrote {}", path.display())));
            print_to_stderr(&format!(
                "{} written, {} up to date",
                count(generation.rewrites.len(), "file"),
                generation.unchanged
            ));
        }
        print_text(common, &generation.printed)
    }
}
