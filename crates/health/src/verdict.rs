//! What kstatus or a health expression makes of an object.
//!
//! Upstream: cli-utils's `kstatus/status/status.go` (`Result`).

use std::fmt;

use crdvet_document::{FieldPath, Step};

use crate::Stage;

/// Flux and Helm show a failure as the status Unknown, and wait until their timeout.
pub type HealthVerdict = Result<Health, Failure>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Health {
    pub status: Status,
    /// In kstatus's words. Expressions give none.
    pub message: String,
    pub basis: Basis,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
pub struct Failure {
    /// In the real program's words.
    pub error: String,
    pub basis: Basis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Current,
    InProgress,
    Failed,
    Terminating,
}

/// What decided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    /// This field decided, by its value or by its absence.
    Field(FieldPath),
    Expression(Stage),
    /// No expression was true.
    NoExpression,
    /// Objects of this built-in kind are always Current.
    Kind,
    /// kstatus found nothing that it knows, which it takes for Current.
    Nothing,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Current => "Current",
            Self::InProgress => "InProgress",
            Self::Failed => "Failed",
            Self::Terminating => "Terminating",
        }
    }

    pub(crate) fn by(self, basis: impl Into<Basis>, message: impl Into<String>) -> Health {
        Health { status: self, message: message.into(), basis: basis.into() }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Failure {
    pub(crate) fn by(basis: impl Into<Basis>, error: impl Into<String>) -> Self {
        Self { error: error.into(), basis: basis.into() }
    }
}

impl From<FieldPath> for Basis {
    fn from(path: FieldPath) -> Self {
        Self::Field(path)
    }
}

/// From field names joined by dots.
impl From<&str> for Basis {
    fn from(dotted: &str) -> Self {
        Self::Field(path(dotted))
    }
}

pub(crate) fn path(dotted: &str) -> FieldPath {
    dotted.split('.').map(|name| Step::Field(name.to_owned())).collect()
}
