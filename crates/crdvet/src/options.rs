//! What a caller asks of a command.

use std::ffi::OsString;
use std::path::PathBuf;

use crdvet_project::Input;
use crdvet_rules::{ChangeClass, Finding, Level};

/// The inputs and settings of a command. Each method matches the flag of the same name, and a command
/// passes over those that it has no use for.
///
/// Unlike the program, the library reads a config file only when [`Options::config`] names one.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) inputs: Vec<Input>,
    pub(crate) schemas: Vec<Input>,
    pub(crate) kubernetes: Option<String>,
    pub(crate) fail_on: Option<FailOn>,
    pub(crate) pedantic: bool,
    pub(crate) render: bool,
    pub(crate) config: Option<PathBuf>,
    pub(crate) baseline: Option<PathBuf>,
    pub(crate) write_baseline: Option<PathBuf>,
    pub(crate) jobs: Option<usize>,
    pub(crate) shows_progress: bool,
    pub(crate) expected_groups: Vec<String>,
    pub(crate) allow_alpha: bool,
    pub(crate) objects: Vec<Input>,
    pub(crate) generator: Vec<OsString>,
    pub(crate) arguments: Vec<String>,
    pub(crate) is_dry_run: bool,
    pub(crate) each_commit: Option<String>,
    pub(crate) allowed: Option<ChangeClass>,
    pub(crate) history: bool,
    pub(crate) since: Option<String>,
    pub(crate) latest: bool,
    pub(crate) old: Vec<Input>,
    pub(crate) apply: Option<ApplyMode>,
    pub(crate) field_manager: Option<String>,
    pub(crate) field_validation: FieldValidation,
    pub(crate) shows_stored: bool,
    pub(crate) requires_schema: bool,
    pub(crate) filter: Option<String>,
    pub(crate) coverage: bool,
    pub(crate) strict: bool,
    pub(crate) min_coverage: Option<f64>,
    pub(crate) mutate: bool,
    pub(crate) min_score: Option<f64>,
    /// Measure what the HTML report's table of projects shows.
    pub(crate) measures_crds: bool,
}

/// The lowest level that fails a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailOn {
    /// Only errors.
    Error,
    /// Warnings and errors.
    Warning,
    /// Any finding.
    Note,
    /// No finding.
    Never,
}

impl FailOn {
    pub(crate) const NAMES: &[(&str, Self)] = &[
        ("error", Self::Error),
        ("warning", Self::Warning),
        ("note", Self::Note),
        ("never", Self::Never),
    ];

    /// Whether a finding fails the run at this level. A change up to the `allowed` class never does.
    pub(crate) fn is_reached(
        self,
        finding: &Finding,
        level: Level,
        allowed: Option<ChangeClass>,
    ) -> bool {
        let is_allowed =
            finding.change.as_ref().is_some_and(|change| Some(change.class) <= allowed);
        !is_allowed && self.level().is_some_and(|lowest| level >= lowest)
    }

    fn level(self) -> Option<Level> {
        match self {
            Self::Error => Some(Level::Error),
            Self::Warning => Some(Level::Warning),
            Self::Note => Some(Level::Note),
            Self::Never => None,
        }
    }
}

/// What an unknown field of an object does, as with kubectl's `--validate`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldValidation {
    /// The object is refused.
    #[default]
    Strict,
    /// The field is dropped, with a warning.
    Warn,
    /// The field is dropped.
    Ignore,
}

impl FieldValidation {
    pub(crate) const NAMES: &[(&str, Self)] =
        &[("strict", Self::Strict), ("warn", Self::Warn), ("ignore", Self::Ignore)];
}

/// Where an object is merged with the one that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ApplyMode {
    /// A forced server-side apply, as by Flux, Helm 4 and `kubectl apply --server-side`.
    Server,
    /// The three-way merge of `kubectl apply`.
    Client,
}

impl ApplyMode {
    pub(crate) const NAMES: &[(&str, Self)] = &[("server", Self::Server), ("client", Self::Client)];
}

/// A way to print a [`Report`](crate::Report).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people, with the source line of each finding.
    Text,
    /// For programs; the layout is versioned.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML.
    Junit,
    /// Annotations for GitHub Actions.
    Github,
    /// GitLab's code quality report.
    Gitlab,
    /// For a pull-request comment or a job summary.
    Markdown,
    /// One self-contained page.
    Html,
}

impl Format {
    pub(crate) const NAMES: &[(&str, Self)] = &[
        ("text", Self::Text),
        ("json", Self::Json),
        ("sarif", Self::Sarif),
        ("junit", Self::Junit),
        ("github", Self::Github),
        ("gitlab", Self::Gitlab),
        ("markdown", Self::Markdown),
        ("html", Self::Html),
    ];
}

impl Options {
    /// No inputs, and the default of every setting.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an input: a file, a folder, `-`, a packaged Helm chart, or `REV:path`.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.push(Input::Path(path.into()));
        self
    }

    /// Adds an input held in memory. Findings give `name` as their file.
    pub fn source(mut self, name: impl Into<String>, content: impl AsRef<[u8]>) -> Self {
        self.inputs.push(Input::Text { name: name.into(), bytes: content.as_ref().into() });
        self
    }

    /// Adds a path at which to look up CRDs and OpenAPI documents.
    pub fn schemas(mut self, path: impl Into<PathBuf>) -> Self {
        self.schemas.push(Input::Path(path.into()));
        self
    }

    /// The release or releases to judge for, such as `1.30` or `1.30-1.36`. The default is those that
    /// upstream supports.
    pub fn kubernetes(mut self, releases: impl Into<String>) -> Self {
        self.kubernetes = Some(releases.into());
        self
    }

    /// The lowest level at which [`Report::passed`](crate::Report::passed) is false.
    pub fn fail_on(mut self, level: FailOn) -> Self {
        self.fail_on = Some(level);
        self
    }

    /// Also runs the note-level rules.
    pub fn pedantic(mut self, on: bool) -> Self {
        self.pedantic = on;
        self
    }

    /// Runs `helm template` on each chart and `kustomize build` on each kustomization, and checks what comes out.
    pub fn render(mut self, on: bool) -> Self {
        self.render = on;
        self
    }

    /// Reads settings from a file in the format of `.crdvet.yaml`.
    pub fn config(mut self, file: impl Into<PathBuf>) -> Self {
        self.config = Some(file.into());
        self
    }

    /// Hides the findings that a baseline file records.
    pub fn baseline(mut self, file: impl Into<PathBuf>) -> Self {
        self.baseline = Some(file.into());
        self
    }

    /// The number of threads. The default is one for each core.
    pub fn jobs(mut self, threads: usize) -> Self {
        self.jobs = Some(threads);
        self
    }

    /// For `audit`: fails an OpenAPI document that lacks this API group.
    pub fn expect_group(mut self, group: impl Into<String>) -> Self {
        self.expected_groups.push(group.into());
        self
    }

    /// For `diff` and `drift`: makes a break in an alpha version a warning.
    pub fn allow_alpha(mut self, on: bool) -> Self {
        self.allow_alpha = on;
        self
    }

    /// For `diff`: adds a path with stored objects, so that the report says what the change does to each.
    pub fn objects(mut self, path: impl Into<PathBuf>) -> Self {
        self.objects.push(Input::Path(path.into()));
        self
    }

    /// For `drift`: the program that generates the files, and its arguments.
    pub fn generator(mut self, command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.generator = command.into_iter().map(Into::into).collect();
        self
    }

    /// For `generate`: controller-gen's arguments, such as `crd` and `paths=./...`.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments = arguments.into_iter().map(Into::into).collect();
        self
    }

    /// For `generate`: works out the changes, and writes nothing.
    pub fn dry_run(mut self, on: bool) -> Self {
        self.is_dry_run = on;
        self
    }

    /// For `drift`: checks every commit of a range such as `origin/main..HEAD`.
    pub fn each_commit(mut self, range: impl Into<String>) -> Self {
        self.each_commit = Some(range.into());
        self
    }

    /// For `drift`: lets changes to descriptions pass, as `--allow docs` does.
    pub fn allow_docs(mut self, on: bool) -> Self {
        self.allowed = on.then_some(ChangeClass::Docs);
        self
    }

    /// For `audit`: also compares the successive releases in `NAME/VERSION/` folders.
    pub fn history(mut self, on: bool) -> Self {
        self.history = on;
        self
    }

    /// For `audit` with [`Options::history`]: checks only the releases that are new or changed since a git revision.
    pub fn since(mut self, revision: impl Into<String>) -> Self {
        self.since = Some(revision.into());
        self
    }

    /// For `audit`: checks only the newest release of each project. It does not go with [`Options::history`].
    pub fn latest(mut self, on: bool) -> Self {
        self.latest = on;
        self
    }

    /// For `validate`: adds a path with the objects as they are now, so that their namesakes are judged as updates.
    pub fn old(mut self, path: impl Into<PathBuf>) -> Self {
        self.old.push(Input::Path(path.into()));
        self
    }

    /// For `validate`: judges each object as applied, and not as created or replaced.
    pub fn apply(mut self, mode: ApplyMode) -> Self {
        self.apply = Some(mode);
        self
    }

    /// For `validate` with [`ApplyMode::Server`]: who applies. The fields that this manager applied
    /// before, by the `managedFields` of the old object, and no longer does are removed. The default is
    /// `kubectl`.
    pub fn field_manager(mut self, name: impl Into<String>) -> Self {
        self.field_manager = Some(name.into());
        self
    }

    /// For `validate`: what an unknown field does.
    pub fn field_validation(mut self, mode: FieldValidation) -> Self {
        self.field_validation = mode;
        self
    }

    /// For `validate`: the report also holds what the server would keep of each accepted object.
    pub fn stored(mut self, on: bool) -> Self {
        self.shows_stored = on;
        self
    }

    /// For `validate`: fails an object whose kind has no schema.
    pub fn require_schema(mut self, on: bool) -> Self {
        self.requires_schema = on;
        self
    }

    /// For `test`: runs only the cases that have this text in their name or their suite's.
    pub fn filter(mut self, text: impl Into<String>) -> Self {
        self.filter = Some(text.into());
        self
    }

    /// For `test`: the report also lists the constraints that no case has made fail.
    pub fn coverage(mut self, on: bool) -> Self {
        self.coverage = on;
        self
    }

    /// For `test`: fails if the cases make less than this percentage of the constraints fail.
    pub fn min_coverage(mut self, percent: f64) -> Self {
        self.min_coverage = Some(percent);
        self
    }

    /// For `test`: changes each CRD in one small way at a time, and reports each change that no case notices.
    pub fn mutate(mut self, on: bool) -> Self {
        self.mutate = on;
        self
    }

    /// For `test`: as [`Self::mutate`], and fails if the cases notice less than this percentage of the changes.
    pub fn min_score(mut self, percent: f64) -> Self {
        self.min_score = Some(percent);
        self
    }

    /// For `export`: the schemas refuse unknown fields.
    pub fn strict(mut self, on: bool) -> Self {
        self.strict = on;
        self
    }

    pub(crate) fn mutates(&self) -> bool {
        self.mutate || self.min_score.is_some()
    }

    pub(crate) fn measures_coverage(&self) -> bool {
        self.coverage || self.min_coverage.is_some()
    }
}
