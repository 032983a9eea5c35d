//! The verdicts of kstatus and of Flux's health expressions.
//!
//! Internal to crdvet: this API may change in any release.

mod expressions;
mod flux;
mod judges;
mod kstatus;
mod new_object;
mod signals;
mod suggest;
mod verdict;

pub use expressions::{Expression, Expressions, Stage};
pub use flux::{CheckList, HealthCheck, Idle};
pub use judges::{JudgedBy, Judges};
pub use kstatus::kstatus;
pub use new_object::new_object;
pub use signals::sign_of_trouble;
pub use suggest::{Advice, Following, Suggestion, advise};
pub use verdict::{Basis, Failure, Health, HealthVerdict, Status};
