//! Why crdvet could not do its job.

use std::fmt::{self, Display};

use crdvet_project::AccessError;

/// crdvet could not do its job: a bad option or config, a path that cannot be opened, or nothing to check.
///
/// The program exits with status 2 on it.
#[derive(Clone)]
pub struct Error {
    message: String,
    help: Option<String>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None }
    }

    /// `cannot ACTION NAME: CAUSE`.
    pub(crate) fn cannot(action: &str, name: impl Display, cause: impl Display) -> Self {
        Self::new(format!("cannot {action} {name}: {cause}"))
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Says where it happened.
    pub(crate) fn within(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// Names the input and the cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The next thing to try.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl From<AccessError> for Error {
    fn from(cause: AccessError) -> Self {
        Self { message: cause.to_string(), help: cause.help() }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

/// As `Display`, since `unwrap` in a test is how most callers meet an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
