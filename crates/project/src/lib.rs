//! A project's files, and what each is for.
//!
//! [`Sources`] reads them, from the disk, a git revision, an archive or memory. A [`Repository`] answers what a
//! file is for, which copy of a CRD is the original, and how the generators are run, each with its [`Evidence`].
//! No other crate looks at what files and folders are called.
//!
//! Internal to crdvet: this API may change in any release.
#![deny(clippy::disallowed_methods)]

mod bases;
pub mod builds;
mod cache;
pub mod catalog;
mod chart;
pub mod disk;
mod error;
mod evidence;
pub mod go;
mod grouping;
mod input;
pub mod kustomizations;
mod listing;
mod names;
mod outline;
mod overlay;
pub mod parallel;
mod recipes;
pub mod recognise;
mod release_path;
mod repository;
mod skipped;
mod sources;
mod statements;
pub mod store;

pub use cache::{CachedFile, ContentKey};
pub use chart::{ChartMembers, Package};
pub use error::AccessError;
pub use evidence::{Check, Evidence, Guess, Hint, Inferred, Line, Purpose};
pub use grouping::group_by_key;
pub use input::Input;
pub use listing::{Listed, ListedInput, Listing, RenderedAs};
pub use outline::Outline;
pub use overlay::{Overlay, Spooled};
pub use recipes::GeneratorRun;
pub use release_path::{ReleaseFolder, ReleasePath};
pub use repository::{CrdHolder, CrdLocation, Lineage, Reading, Repository};
pub use skipped::{SkipReason, Skipped};
pub use sources::{File, Origin, Sources, locked};
pub use statements::{EditedCrd, GoConfig, StatedRun, Statement, Statements};
pub use store::Store;
