//! A chart under its default values, worked out without Helm.
//!
//! The templates are run as Helm runs them. What only a cluster, a random source or a user can supply is a hole
//! with a cause, so that whatever is claimed to be known is what Helm prints.

mod chart_file;
mod charts;
mod documents;
mod eval;
mod exec;
mod functions;
mod ignore;
mod render;
mod rendition;
pub mod secret;
pub mod semver;
mod template;
mod text;
mod value;

pub use chart_file::ChartFile;
pub use ignore::HelmIgnore;
pub use render::{NAMESPACE, RenderedChart, kube_version};
pub use rendition::{Certainty, Rendition, TemplateFault, TemplateFaultKind, UnreadCrd};
pub use text::{ChartSpan, Unknowable};
