//! Audits Kubernetes CRDs and OpenAPI documents, with no cluster and no Go.
//!
//! Each command of the `crdvet` program is a function here. It takes [`Options`] and gives a [`Report`],
//! or an [`Error`] where it could not do the job. A fault in an input is a [`Finding`], not an error.
//!
//! ```
//! let crd = r#"
//! apiVersion: apiextensions.k8s.io/v1
//! kind: CustomResourceDefinition
//! metadata: {name: pumps.example.com}
//! spec:
//!   group: example.com
//!   scope: Namespaced
//!   names: {kind: Pump, plural: pumps}
//!   versions:
//!   - name: v1
//!     served: true
//!     storage: true
//!     subresources: {status: {}}
//!     schema:
//!       openAPIV3Schema:
//!         type: object
//!         properties:
//!           status:
//!             type: object
//!             properties:
//!               observedGeneration: {type: string}
//! "#;
//! let report = crdvet::audit(&crdvet::Options::new().source("pump.yaml", crd))?;
//! assert!(!report.passed());
//! assert_eq!(report.findings()[0].rule(), "status/observed-generation-type");
//! # Ok::<(), crdvet::Error>(())
//! ```
#![warn(missing_docs)]
#![deny(clippy::disallowed_methods)]

mod baseline_entry;
mod checked;
mod cli;
mod commands;
mod destination;
mod error;
mod filter;
mod finding;
mod fix;
mod fold;
mod generation;
mod init;
mod interrupt;
mod locate;
mod options;
mod output;
mod pipeline;
mod report;
mod settings;
mod work_tree;
mod workspace;

use std::path::Path;

use crdvet_rules::Command;

#[doc(hidden)]
pub use cli::command_line;
pub use commands::explain::explain;
pub use error::Error;
pub use finding::{Finding, Level};
pub use generation::Generation;
pub use options::{ApplyMode, FailOn, FieldValidation, Format, Options};
pub use report::Report;

/// Says what is wrong with API definitions and manifests. With no input it checks the configured paths, or else `.`.
pub fn audit(options: &Options) -> Result<Report, Error> {
    pipeline::run(Command::Audit, options, &mut commands::audit::run)
}

/// Gives the API server's verdict on each object, by the CRDs among the inputs and in [`Options::schemas`].
pub fn validate(options: &Options) -> Result<Report, Error> {
    pipeline::run(Command::Validate, options, &mut commands::validate::run)
}

/// Runs each test suite among the inputs against its CRD.
pub fn test(options: &Options) -> Result<Report, Error> {
    pipeline::run(Command::Test, options, &mut commands::test::run)
}

/// The JSON Schema of a test suite, for editors.
pub fn suite_schema() -> String {
    format!("{:#}\n", crdvet_suite::json_schema())
}

/// Says what kstatus makes of each object, or Flux where the inputs hold `healthCheckExprs` for its kind.
pub fn health(options: &Options) -> Result<Report, Error> {
    pipeline::run(Command::Health, options, &mut commands::health::run)
}

/// Compares the CRDs, OpenAPI documents and generated Go of two inputs: first the old, then the new.
pub fn diff(options: &Options) -> Result<Report, Error> {
    pipeline::run(Command::Diff, options, &mut commands::diff::run)
}

/// Runs [`Options::generator`] on a copy of the git repository around the working folder, and
/// reports how its output differs from what is there. With no generator, it reads the Go types below
/// the working folder, and reports how the committed files differ from what the generators make of them.
pub fn drift(options: &Options) -> Result<Report, Error> {
    pipeline::run(Command::Drift, options, &mut commands::drift::run)
}

/// Writes what controller-gen would for [`Options::arguments`], in the working folder. With none, it writes
/// what the project's own runs do. Where it cannot know the text of one file, it writes none.
pub fn generate(options: &Options) -> Result<Generation, Error> {
    pipeline::run_unreported(Command::Drift, options, commands::generate::run)
}

/// Writes `.crdvet.yaml` for the repository in the working folder, and a baseline if it has findings.
/// Gives an account of what it found and chose. Of the options, only [`Options::kubernetes`] changes that.
pub fn init(options: &Options) -> Result<String, Error> {
    init::run(options)
}

/// Writes a JSON Schema for each kind of the CRDs and OpenAPI documents, as `GROUP/KIND_VERSION.json` below `out`.
pub fn export(out: impl AsRef<Path>, options: &Options) -> Result<Report, Error> {
    let out = out.as_ref();
    pipeline::run(Command::Export, options, &mut |workspace, settings| {
        commands::export::run(workspace, settings, out)
    })
}
