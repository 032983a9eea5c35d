//! Fills in a finding.

use std::borrow::Cow;
use std::ops::Range;

use crdvet_document::Node;
use crdvet_schema::{Release, Schema};

use crate::{
    ChangeVerdict, FaultDigest, FileId, Fix, FixEdit, Level, Place, Related, ServerCause,
    SourceLine, Subject, UnlocatedFinding,
};

/// A finding that has been added and can still be filled in.
pub(crate) struct Draft<'f>(pub(crate) &'f mut UnlocatedFinding);

impl Draft<'_> {
    /// What breaks, and for whom.
    pub fn because(self, text: impl Into<Cow<'static, str>>) -> Self {
        self.0.because = Some(text.into());
        self
    }

    /// What to do about it.
    pub fn help(self, text: impl Into<Cow<'static, str>>) -> Self {
        self.0.help = text.into();
        self
    }

    pub fn level(self, level: Level) -> Self {
        self.0.level = level;
        self
    }

    pub fn subject(self, subject: Subject) -> Self {
        self.0.subject = subject;
        self
    }

    pub fn api_version(self, version: Option<&str>) -> Self {
        self.0.api_version = version.map(str::to_owned);
        self
    }

    /// An empty path is no field.
    pub fn field(self, path: impl Into<String>) -> Self {
        self.0.field = Some(path.into()).filter(|path| !path.is_empty());
        self
    }

    /// The field that a schema describes.
    pub fn field_of(self, schema: Schema<'_>) -> Self {
        self.field(schema.field_path())
    }

    /// The fields that a folded finding stands for.
    pub fn fields(self, paths: Vec<String>) -> Self {
        self.0.field = paths.first().cloned();
        self.0.fields = paths;
        // The fields identify the finding. The digest of its place would change with the first of them.
        self.0.digests.clear();
        self
    }

    /// For a rule that knows its releases without running once for each.
    pub fn releases(self, releases: Vec<Release>) -> Self {
        self.0.releases = releases;
        self
    }

    pub fn cause(self, cause: ServerCause) -> Self {
        let told_apart = self.told_apart_by(&cause.reason);
        told_apart.0.cause = Some(Box::new(cause));
        told_apart
    }

    /// Adds a fact to the digest, so that a baseline sees a different fault at this field as new. The
    /// digest already has the scalar that the finding points at, and its object's namespace.
    pub fn told_apart_by(self, fact: &str) -> Self {
        let known = self.0.digests.pop().unwrap_or(FaultDigest::of([]));
        self.0.digests.push(known.and(fact));
        self
    }

    /// For a finding that stands for several faults, such as each value that an enum loses.
    pub fn digests(self, digests: Vec<FaultDigest>) -> Self {
        self.0.digests = digests;
        self
    }

    pub fn change(self, change: ChangeVerdict) -> Self {
        self.0.change = Some(Box::new(change));
        self
    }

    /// A second place; `file` is `None` where it is in the same file.
    pub fn related(self, file: Option<FileId>, place: Place, label: impl Into<String>) -> Self {
        self.0.related.push(Related { file, place, label: label.into() });
        self
    }

    pub fn detail(self, lines: impl Into<String>) -> Self {
        self.0.detail = Some(lines.into());
        self
    }

    pub fn source(self, source: SourceLine<Place>) -> Self {
        self.0.source = Some(Box::new(source));
        self
    }

    /// Lets `--fix` put this marker in the place of the one at `span`.
    pub fn fix_marker(self, span: Range<usize>, marker: &str) -> Self {
        self.0.fixes.push(Fix { span, edit: FixEdit::Marker(marker.to_owned()) });
        self
    }

    /// Lets `--fix` put this plain scalar in quotes.
    pub fn fix_by_quoting(self, scalar: Node<'_>) -> Self {
        self.0.fixes.push(Fix { span: scalar.span(), edit: FixEdit::Quote });
        self
    }
}
