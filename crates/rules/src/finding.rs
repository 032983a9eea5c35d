//! One thing that is wrong. It owns its data, and does not know its file.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crdvet_schema::Release;

use crate::{ChangeVerdict, CrdName, Excerpt, FaultDigest, FileId, Place, Rule, Subject};

/// `P` is how it holds its places: a rule gives each a [`Place`], and the engine makes that an [`Excerpt`].
#[derive(Clone, Debug)]
pub struct Finding<P = Excerpt> {
    pub rule: &'static Rule,
    pub level: Level,
    pub place: P,
    pub subject: Subject,
    /// The CRDs that a finding about a whole group has merged the faults of.
    pub crds: Vec<CrdName>,
    pub api_version: Option<String>,
    pub field: Option<String>,
    /// All the fields of a folded finding; `field` is the first of them.
    pub fields: Vec<String>,
    /// What is wrong.
    pub headline: String,
    /// What that breaks, and for whom.
    pub because: Option<Cow<'static, str>>,
    /// What to do.
    pub help: Cow<'static, str>,
    /// In a range of releases, those that it holds for.
    pub releases: Vec<Release>,
    /// Whether `releases` are all those of the run, so that naming them tells a reader nothing.
    pub is_on_every_release: bool,
    pub cause: Option<Box<ServerCause>>,
    pub change: Option<Box<ChangeVerdict>>,
    pub related: Vec<Related<P>>,
    /// The Go that a place in a generated CRD comes from.
    pub source: Option<Box<SourceLine<P>>>,
    /// Lines to show as they are, such as a diff.
    pub detail: Option<String>,
    pub fixes: Vec<Fix>,
    /// One for each fault that it stands for. A baseline hides it only if it has recorded them all.
    pub digests: Vec<FaultDigest>,
}

/// A finding as its rule leaves it.
pub(crate) type UnlocatedFinding = Finding<Place>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Note,
    Warning,
    Error,
}

/// One cause of an API server's refusal, spelled as the server spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerCause {
    pub field: String,
    pub reason: String,
    pub message: String,
}

/// A second place that explains a finding.
#[derive(Clone, Debug)]
pub struct Related<P = Excerpt> {
    /// `None` for the finding's own file.
    pub file: Option<FileId>,
    pub place: P,
    pub label: String,
}

/// A field, type or marker in Go.
#[derive(Clone, Debug)]
pub struct SourceLine<P = Excerpt> {
    pub file: FileId,
    pub place: P,
}

/// A repair that cannot be wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub span: Range<usize>,
    pub edit: FixEdit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FixEdit {
    /// Put the plain scalar in quotes.
    Quote,
    /// Put this marker in the place of a misspelt one.
    Marker(String),
}

impl UnlocatedFinding {
    pub(crate) fn new(rule: &'static Rule, place: Place, headline: impl Into<String>) -> Self {
        Self {
            rule,
            level: rule.level,
            place,
            subject: Subject::File,
            crds: Vec::new(),
            api_version: None,
            field: None,
            fields: Vec::new(),
            headline: headline.into(),
            because: None,
            help: Cow::default(),
            releases: Vec::new(),
            is_on_every_release: false,
            cause: None,
            change: None,
            related: Vec::new(),
            source: None,
            detail: None,
            fixes: Vec::new(),
            digests: Vec::new(),
        }
    }
}

impl Finding {
    /// What is wrong and what it breaks, in one text.
    pub fn message(&self) -> String {
        let mut message = self.headline.clone();
        if let Some(because) = &self.because {
            message = format!("{message}: {because}");
        }
        match self.releases_in_words() {
            Some(releases) => format!("{message} (on {releases})"),
            None => message,
        }
    }

    /// For example `Kubernetes 1.30-1.32, 1.36`. `None` where the releases agree.
    pub fn releases_in_words(&self) -> Option<String> {
        let runs = self.releases.chunk_by(|a, b| a.minor() + 1 == b.minor()).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let runs: Vec<_> = runs.collect();
        (!runs.is_empty() && !self.is_on_every_release)
            .then(|| format!("Kubernetes {}", runs.join(", ")))
    }

    /// Names the finding across runs. `file` stands in for a missing subject. A folded finding keeps its
    /// fingerprint as fields come and go.
    pub fn fingerprint(&self, file: &str) -> String {
        let subject = self.subject.name().unwrap_or(file);
        let field = self.field.as_deref().filter(|_| self.fields.is_empty());
        let version = self.api_version.as_deref();
        let parts =
            [self.rule.first_id(), subject, version.unwrap_or_default(), field.unwrap_or_default()];
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(parts.join("\0").as_bytes()))
    }
}

impl From<&crdvet_apiserver::Cause> for ServerCause {
    fn from(cause: &crdvet_apiserver::Cause) -> Self {
        Self {
            field: cause.field.clone(),
            reason: cause.reason.as_str().to_owned(),
            message: cause.message.clone(),
        }
    }
}

impl Level {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
