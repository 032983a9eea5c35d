//! A finding in its file.

use std::fmt;
use std::sync::Arc;

use crdvet_rules::{self as rules, FileId};

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// A convention, or a risk that most public CRDs run.
    Note,
    /// A named program fails, or data is lost, in a stated and common circumstance.
    Warning,
    /// A named program fails, or data is lost.
    Error,
}

/// The name of each file of a run, by its id.
#[derive(Clone)]
pub(crate) struct FileNames(pub Arc<[Arc<str>]>);

impl FileNames {
    pub fn get(&self, file: FileId) -> &str {
        &self.0[file.index()]
    }
}

/// One thing that is wrong with an input.
#[derive(Clone)]
pub struct Finding {
    pub(crate) file: FileId,
    pub(crate) names: FileNames,
    /// The rule's level, or the one that the config sets.
    pub(crate) level: rules::Level,
    /// Shared by the files of equal content.
    pub(crate) facts: Arc<rules::Finding>,
    /// With `--history`, the release in which the fault first appeared.
    pub(crate) since: Option<Arc<str>>,
    /// The file and line of the same fault in each other copy of its CRD.
    pub(crate) copies: Vec<(FileId, u32)>,
    /// Another finding lists this one among its copies.
    pub(crate) is_repeat: bool,
}

impl Finding {
    pub(crate) fn file_of(&self, related: &rules::Related) -> &str {
        self.names.get(related.file.unwrap_or(self.file))
    }

    /// The place that a person edits: the Go, where the finding has a source.
    pub(crate) fn edited_place(&self) -> (&str, &rules::Excerpt) {
        match &self.facts.source {
            Some(source) => (self.names.get(source.file), &source.place),
            None => (self.file(), &self.facts.place),
        }
    }

    pub(crate) fn edited_file(&self) -> FileId {
        self.facts.source.as_ref().map_or(self.file, |source| source.file)
    }

    /// For a finding in a generated CRD: the file, line and column of the Go that it comes from.
    pub fn source(&self) -> Option<(&str, u32, u32)> {
        let (file, place) = self.edited_place();
        self.facts.source.is_some().then_some((file, place.line, place.column))
    }

    /// The rule's id, such as `status/observed-generation-type`.
    pub fn rule(&self) -> &str {
        self.facts.rule.id
    }

    /// How bad it is.
    pub fn level(&self) -> Level {
        match self.level {
            rules::Level::Note => Level::Note,
            rules::Level::Warning => Level::Warning,
            rules::Level::Error => Level::Error,
        }
    }

    /// The path as reached from the argument.
    pub fn file(&self) -> &str {
        self.names.get(self.file)
    }

    /// The line, from 1.
    pub fn line(&self) -> u32 {
        self.facts.place.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> u32 {
        self.facts.place.column
    }

    /// A CRD's name, a definition's name or `Kind/name`; the file, for a finding on a whole file.
    pub fn subject(&self) -> &str {
        self.facts.subject.name().unwrap_or(self.file())
    }

    /// The API version concerned, such as `v1alpha1`.
    pub fn api_version(&self) -> Option<&str> {
        self.facts.api_version.as_deref()
    }

    /// The field concerned, such as `status.observedGeneration`.
    pub fn field(&self) -> Option<&str> {
        self.facts.field.as_deref()
    }

    /// What is wrong, and what that breaks.
    pub fn message(&self) -> String {
        match &self.since {
            Some(release) => format!("{} (since {release})", self.facts.message()),
            None => self.facts.message(),
        }
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.facts.help
    }

    /// Names the finding across runs. It depends on rule, subject, version and field, never on line or wording.
    pub fn fingerprint(&self) -> String {
        self.facts.fingerprint(self.file())
    }
}

/// `FILE:LINE:COLUMN: LEVEL[RULE]: MESSAGE`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line, column) = (self.file(), self.line(), self.column());
        write!(f, "{file}:{line}:{column}: {}[{}]: {}", self.level, self.rule(), self.message())
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
