//! Why an input or a git revision cannot be opened.

use std::fmt::Display;

use crate::store::git::DEEPEN;

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error("cannot {action} {name}: {cause}")]
    Cannot { action: &'static str, name: String, cause: String },
    #[error("git {verb} failed: {complaint}")]
    Git { verb: String, complaint: String },
    #[error("git knows no revision `{name}`{}", if *is_shallow { " in this shallow clone" } else { "" })]
    UnknownRevision { name: String, is_shallow: bool },
    #[error("`{left}` and `{right}` have no merge base")]
    NoMergeBase { left: String, right: String, is_shallow: bool },
    /// A PATH with a colon is no file, and no revision either.
    #[error("{cause}")]
    NoRevisionPath { path: String, cause: Box<AccessError> },
}

pub(crate) type Result<T, E = AccessError> = std::result::Result<T, E>;

impl AccessError {
    pub(crate) fn cannot(action: &'static str, name: impl Display, cause: impl Display) -> Self {
        Self::Cannot { action, name: name.to_string(), cause: cause.to_string() }
    }

    /// The next thing to try.
    pub fn help(&self) -> Option<String> {
        let help = match self {
            Self::Cannot { .. } | Self::Git { .. } => return None,
            Self::UnknownRevision { is_shallow: true, .. }
            | Self::NoMergeBase { is_shallow: true, .. } => DEEPEN,
            Self::UnknownRevision { .. } => "check its spelling, or fetch it first",
            Self::NoMergeBase { .. } => "name one revision, with no `...`",
            Self::NoRevisionPath { path, cause } => {
                let taken = || format!("`{path}` is no file, so it was taken for REV:path");
                return Some(cause.help().unwrap_or_else(taken));
            }
        };
        Some(help.to_owned())
    }
}
