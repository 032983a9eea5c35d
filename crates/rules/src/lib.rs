//! Findings, and the one catalogue of rules for every command.
//!
//! A rule opens no file, prints nothing and knows nothing of ignores. `docs/adding-a-rule.md` shows how
//! to write one.
//!
//! Internal to crdvet: this API may change in any release.

mod apiserver;
mod catalogue;
mod change;
mod engine;
mod excerpt;
mod facts;
mod fault_digest;
mod file_id;
mod finding;
mod folded;
mod hooks;
mod later_edits;
mod locate;
mod metrics;
mod outcome;
mod packed;
mod passage;
mod place;
mod probe;
mod rule;
mod sink;
mod spelling;
mod subject;
mod summary;
pub mod text_diff;
pub mod words;

mod apiservice;
mod cel;
mod convention;
mod crd;
mod crossplane;
mod data;
pub mod diff;
pub mod drift;
pub mod export;
mod flux;
pub mod go;
mod health;
mod helm;
pub mod input;
pub mod install;
mod json_schema;
mod names;
mod object;
pub mod olm;
mod openapi;
mod path;
pub mod policy;
pub mod rbac;
pub mod release;
pub mod render;
mod schema;
mod size;
mod status;
pub mod stored;
pub mod suite;
mod yaml;

pub use catalogue::{find_rule, rules};
pub use change::{ChangeClass, ChangeVerdict, ComparedSide};
pub use data::is_about_fieldless_objects;
pub use data::lacks_conversion;
pub use engine::{
    CaseResult, CrdVerdict, Engine, EngineSettings, KindSchema, LeftOutCase, Submission, SuiteCrd,
    SuiteMeasures, SuiteResult, ValidatedObject,
};
pub use excerpt::Excerpt;
pub use facts::{Chart, CrdCopies, Crds, Role, Scope};
pub use fault_digest::FaultDigest;
pub use file_id::FileId;
use finding::UnlocatedFinding;
pub use finding::{Finding, Fix, FixEdit, Level, Related, ServerCause, SourceLine};
pub use flux::Substitution;
pub use helm::{ChartRelease, ChartUpgrade, Manifests};
pub use later_edits::{FluxEdits, LaterEdits, Placeholders};
pub use locate::Texts;
pub use metrics::CrdMetrics;
pub use object::KnownKinds;
pub use outcome::{JudgedObject, Outcome};
pub use packed::PackedValue;
pub use passage::Passage;
pub use place::Place;
pub use rule::{Command, Rule};
use sink::{Draft, Findings};
pub use subject::{CrdName, ObjectRef, Subject};
pub use summary::{CrdSummary, FileSummary};
