//! What the policies have said of one request.

use std::fmt;

use crdvet_document::FieldPath;

use crate::{Violation, Warning, WarningKind};

/// Why a policy denies a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PolicyFault {
    /// A validation is false.
    Validation,
    /// An expression ends in an error, or runs out of cost.
    Evaluation,
    /// The binding's parameters cannot be found.
    Params,
    /// A mutation does not fit the object.
    Patch,
}

/// The part of a cluster's policies that a denial comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeniedBy {
    /// A position in [`super::Cluster::policies`].
    pub policy: usize,
    /// A position in [`super::Policy::expressions`]. `None` if no single one is at fault.
    pub expression: Option<usize>,
}

/// The `reason` of the server's reply to a denied request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StatusReason {
    Forbidden,
    Invalid,
    RequestEntityTooLarge,
}

impl StatusReason {
    pub(crate) const ALL: [Self; 3] = [Self::Forbidden, Self::Invalid, Self::RequestEntityTooLarge];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Forbidden => "Forbidden",
            Self::Invalid => "Invalid",
            Self::RequestEntityTooLarge => "RequestEntityTooLarge",
        }
    }
}

/// Something that a policy's answer depends on, and that is not at hand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// Such as `authorizer` or `request.userInfo`.
    Variable(&'static str),
    Namespace(String),
    /// The kind of the parameters has no CRD, and no object.
    ParamKind(String),
    /// The policy is for another version, to which a webhook converts the object.
    Conversion,
    /// A field is absent, and the kind's defaults are in its server's code.
    Defaults,
    /// A mutation merges a list of a kind that has no schema.
    ListTypes,
}

impl fmt::Display for Unknown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(out, "`{name}`"),
            Self::Namespace(name) => write!(out, "the Namespace `{name}`, which is not given"),
            Self::ParamKind(kind) => write!(out, "parameters of kind {kind}, which are not given"),
            Self::Conversion => out.write_str("a conversion webhook"),
            Self::Defaults => out.write_str("the defaults of a built-in kind"),
            Self::ListTypes => out.write_str("how the lists of a built-in kind are merged"),
        }
    }
}

/// What the policies did, beside denying and warning.
#[derive(Clone, Debug, Default)]
pub struct PolicyTrace {
    /// The policies that may deny or change the object, each with what that depends on.
    pub unknown: Vec<(String, Unknown)>,
    /// One of those is a mutating policy, so that the object that gets validated is unknown too.
    pub may_be_mutated: bool,
    pub reached: Vec<Reached>,
}

/// An expression that was evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reached {
    /// Its policy's position in [`super::Cluster::policies`].
    pub policy: usize,
    /// Its position in [`super::Policy::expressions`].
    pub expression: usize,
    /// `None` for an error, or for a result that is no bool.
    pub result: Option<bool>,
}

#[derive(Default)]
pub(super) struct PolicyLog {
    pub denials: Vec<Violation>,
    pub warnings: Vec<Warning>,
    pub trace: PolicyTrace,
}

impl PolicyLog {
    pub fn add_unknown(&mut self, policy: &str, unknown: Unknown) {
        let entry = (policy.to_owned(), unknown);
        if !self.trace.unknown.contains(&entry) {
            self.trace.unknown.push(entry);
        }
    }

    /// The server sends equal warnings once, and drops one that does not fit in a header.
    pub fn warn(&mut self, kind: WarningKind, path: FieldPath, message: String) {
        let is_dropped = kind == WarningKind::Policy && message.contains(char::is_control);
        if !is_dropped && self.warnings.iter().all(|sent| sent.message != message) {
            self.warnings.push(Warning { kind, path, message });
        }
    }
}
