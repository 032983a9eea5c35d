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

mod atomic_file;
mod cli;
mod commands;
mod error;
mod filter;
mod finding;
mod fix;
mod inputs;
mod options;
mod output;
mod report;
mod run;
mod settings;

#[doc(hidden)]
pub use cli::command_line;
pub use commands::audit::audit;
pub use commands::diff::diff;
pub use commands::drift::drift;
pub use commands::explain::explain;
pub use commands::export::export;
pub use commands::health::health;
pub use commands::test::test;
pub use commands::validate::validate;
pub use error::Error;
pub use finding::{Finding, Level};
pub use options::{FailOn, FieldValidation, Options};
pub use output::Format;
pub use report::Report;
