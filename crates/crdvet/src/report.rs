//! What a command found. `output/` prints it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crdvet_project::{Guess, Skipped};
use crdvet_rules::stored::{StoredCause, StoredOutcome};
use crdvet_rules::suite::{Coverage, MutationScore};
use crdvet_rules::{
    CaseResult, ChangeClass, Command, CrdMetrics, FileId, JudgedObject, LeftOutCase, Level,
    ObjectRef,
};
use crdvet_schema::Releases;
use foldhash::HashMap;

use crate::baseline_entry::BaselineEntry;
use crate::finding::{FileNames, Finding};
use crate::options::FailOn;

/// What a command found. It prints as the `text` format does.
pub struct Report {
    pub(crate) command: Command,
    /// As they were given. For `diff`, the old one and then the new.
    pub(crate) inputs: Vec<String>,
    pub(crate) releases: Releases,
    pub(crate) config: Option<PathBuf>,
    pub(crate) fail_on: FailOn,
    /// For `drift`: the worst class of change that passes.
    pub(crate) allowed: Option<ChangeClass>,
    pub(crate) names: FileNames,
    pub(crate) findings: Vec<Finding>,
    /// For the files that findings name, and for test suites. A text from memory or a pipe has none.
    pub(crate) work_tree: HashMap<FileId, WorkTreeFile>,
    /// The files that were checked.
    pub(crate) files: Vec<FileId>,
    pub(crate) documents: usize,
    pub(crate) crds: usize,
    pub(crate) counts: Counts,
    pub(crate) skipped: Vec<Skipped>,
    /// The checks that a name has kept from running, by file.
    pub(crate) guesses: Vec<Guess>,
    pub(crate) hidden: Hidden,
    /// Remarks that are not findings.
    pub(crate) notices: Vec<String>,
    pub(crate) metrics: Vec<(FileId, CrdMetrics)>,
    pub(crate) details: Details,
    /// For `diff --objects`.
    pub(crate) stored: Option<Vec<StoredObject>>,
    /// The files that `--output` must not overwrite.
    pub(crate) inputs_on_disk: Vec<PathBuf>,
}

/// What was checked beside the CRDs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    /// Those of OpenAPI documents, and JSON Schemas.
    pub models: usize,
    pub objects: usize,
    /// The objects that were not judged by a schema, since none was at hand.
    pub objects_without_schema: usize,
}

/// The file in the work tree that stands for a file of the run. It may have been deleted.
pub(crate) struct WorkTreeFile {
    pub path: PathBuf,
    /// False for an archive, and for a file that has changed since the revision that was checked.
    pub has_same_lines: bool,
}

/// The findings that the filter hid, and the ignores and baseline entries that matched nothing.
#[derive(Default)]
pub(crate) struct Hidden {
    pub ignored: usize,
    pub in_baseline: usize,
    pub unused_ignores: Vec<UnusedIgnore>,
    pub fixed: Vec<BaselineEntry>,
    /// The breaking and risky changes among the ignored and the recorded, each with the reason.
    pub accepted: Vec<(Finding, String)>,
}

/// What an upgrade does to one object. A dump can have millions, so it is small.
pub(crate) struct StoredObject {
    pub file: FileId,
    pub line: u32,
    pub subject: ObjectRef,
    pub namespace: Option<Arc<str>>,
    pub outcome: StoredOutcome,
    pub causes: Box<[Arc<StoredCause>]>,
}

pub(crate) struct UnusedIgnore {
    pub file: Arc<str>,
    pub line: u32,
    pub rule: String,
    pub message: String,
}

/// What a command reports beside its findings.
#[derive(Default)]
pub(crate) enum Details {
    #[default]
    None,
    /// `validate` and `health`.
    Objects(Vec<(FileId, JudgedObject)>),
    /// `test`.
    Cases {
        cases: Vec<(FileId, CaseResult)>,
        left_out: Vec<(FileId, LeftOutCase)>,
        coverage: Option<Coverage<FileId>>,
        score: Option<Box<MutationScore<FileId>>>,
    },
    /// `diff` and `drift`: the names of the CRDs.
    Compared(BTreeSet<String>),
}

impl Details {
    /// By file and line.
    pub fn sort(&mut self, names: &FileNames) {
        match self {
            Self::Objects(objects) => {
                objects.sort_by_key(|(id, object)| (names.get(*id), object.line))
            }
            Self::Cases { cases, left_out, .. } => {
                cases.sort_by_key(|(id, case)| (names.get(*id), case.line));
                left_out.sort_by_key(|(id, case)| (names.get(*id), case.line));
            }
            Self::None | Self::Compared(_) => {}
        }
    }
}

impl Report {
    /// Sorted by file and position.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether no finding reaches the level that fails the run.
    pub fn passed(&self) -> bool {
        !self.findings.iter().any(|finding| self.fails_on(finding))
    }

    /// Leaves out the repeats of a fault in other copies of its CRD.
    pub(crate) fn distinct_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.is_repeat)
    }

    /// For `test` with [`crate::Options::mutate`]: the percentage of small changes to the CRDs that a case notices.
    pub fn mutation_score(&self) -> Option<f64> {
        self.score().map(MutationScore::percent)
    }

    pub(crate) fn score(&self) -> Option<&MutationScore<FileId>> {
        if let Details::Cases { score, .. } = &self.details { score.as_deref() } else { None }
    }

    pub(crate) fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| self.names.get(*file))
    }

    pub(crate) fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    pub(crate) fn fails_on(&self, finding: &Finding) -> bool {
        self.fail_on.is_reached(&finding.facts, finding.level, self.allowed)
    }
}
