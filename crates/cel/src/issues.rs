//! Why an expression does not compile.
//!
//! Upstream: cel-go's `common/errors.go`, `common/error.go` (`ToDisplayString`).

use std::fmt;

/// Why an expression does not compile. It prints as cel-go prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issues {
    source: String,
    issues: Vec<Issue>,
    unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    /// In bytes from the start of the expression; `None` for a limit that the whole has passed.
    pub offset: Option<usize>,
    pub message: String,
    pub kind: IssueKind,
}

/// The issues that call for advice of their own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IssueKind {
    /// Text that is no token, such as a string with an unknown escape.
    UnknownToken,
    UndeclaredReference,
    UndefinedField(Box<str>),
    NoMatchingOverload,
    /// `has()` is given something other than a field selection.
    InvalidHasArgument,
    Other,
}

const MAX_LISTED: usize = 100;
const MAX_SNIPPET: usize = 16_384;

impl Issues {
    /// `Ok` if there are none.
    pub(crate) fn unless_any(source: &str, mut issues: Vec<Issue>) -> Result<(), Self> {
        if issues.is_empty() {
            return Ok(());
        }
        let unlisted = issues.len().saturating_sub(MAX_LISTED);
        issues.truncate(MAX_LISTED);
        issues.sort_by_key(|issue| issue.offset);
        Err(Self { source: source.to_owned(), issues, unlisted })
    }

    /// In the order of the text; never empty.
    pub fn all(&self) -> &[Issue] {
        &self.issues
    }

    pub fn first_offset(&self) -> Option<usize> {
        self.issues.iter().find_map(|issue| issue.offset)
    }

    fn write_issue(&self, out: &mut fmt::Formatter<'_>, issue: &Issue) -> fmt::Result {
        let Some(offset) = issue.offset else {
            return write!(out, "ERROR: <input>:-1:0: {}", issue.message);
        };
        let before = &self.source[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        let preceding = &before[line_start..];
        write!(out, "ERROR: <input>:{line}:{}: {}", preceding.chars().count() + 1, issue.message)?;

        let snippet = self.source[line_start..].split('\n').next().unwrap_or_default();
        if self.source.is_empty() || snippet.len() > MAX_SNIPPET {
            return Ok(());
        }
        let dots: String =
            preceding.chars().map(|c| if c.is_ascii() { '.' } else { '．' }).collect();
        let is_wide = self.source[offset..].starts_with(|c: char| !c.is_ascii());
        let caret = if is_wide { '＾' } else { '^' };
        write!(out, "\n | {}\n | {dots}{caret}", snippet.replace('\t', " "))
    }
}

impl Issue {
    pub(crate) fn at(offset: usize, message: impl Into<String>) -> Self {
        Self { offset: Some(offset), message: message.into(), kind: IssueKind::Other }
    }

    pub(crate) fn of_kind(self, kind: IssueKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn overall(message: impl Into<String>) -> Self {
        Self { offset: None, message: message.into(), kind: IssueKind::Other }
    }
}

impl fmt::Display for Issues {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, issue) in self.issues.iter().enumerate() {
            if index > 0 {
                out.write_str("\n")?;
            }
            self.write_issue(out, issue)?;
        }
        if self.unlisted > 0 {
            write!(out, "\n{} more errors were truncated", self.unlisted)?;
        }
        Ok(())
    }
}

impl std::error::Error for Issues {}
