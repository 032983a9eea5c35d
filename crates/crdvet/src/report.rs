//! What a command found.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

pub(crate) use crdvet_rules::Outcome;
use crdvet_rules::{self as rules, ChangeClass, Command, Level};

use crate::commands::test::Coverage;
use crate::error::Result;
use crate::inputs::{Scan, Skipped};
use crate::output::{self, Style};
use crate::settings::{BaselineEntry, InlineIgnore};
use crate::{Error, FailOn, Finding, Format};

/// What a command found. It prints as the `text` format does.
pub struct Report {
    pub(crate) command: Command,
    pub(crate) findings: Vec<Finding>,
    /// The files that were checked.
    pub(crate) files: Vec<Arc<str>>,
    pub(crate) documents: usize,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) fail_on: FailOn,
    pub(crate) hidden: Hidden,
    /// Things to know that are no finding.
    pub(crate) notices: Vec<String>,
    pub(crate) inline_ignores: Vec<(Arc<str>, InlineIgnore)>,
    pub(crate) metrics: Vec<(Arc<str>, rules::CrdMetrics)>,
    pub(crate) details: Details,
    /// For `diff` and `drift`: the names of the CRDs, and the worst class of change that passes.
    pub(crate) compared: BTreeSet<String>,
    pub(crate) allowed: Option<ChangeClass>,
}

/// What the filter held back, and what it had no use for.
#[derive(Default)]
pub(crate) struct Hidden {
    pub ignored: usize,
    pub in_baseline: usize,
    pub unused_ignores: Vec<UnusedIgnore>,
    pub fixed: Vec<BaselineEntry>,
}

pub(crate) struct UnusedIgnore {
    pub file: String,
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
    Objects(Vec<ObjectReport>),
    /// `test`.
    Cases { cases: Vec<CaseReport>, coverage: Option<Coverage> },
}

pub(crate) struct CaseReport {
    pub file: Arc<str>,
    pub line: u32,
    pub name: String,
    pub passed: bool,
}

pub(crate) struct ObjectReport {
    pub file: Arc<str>,
    pub line: u32,
    /// `Kind/name`.
    pub subject: String,
    pub outcome: Outcome,
}

impl ObjectReport {
    pub fn new(file: &Arc<str>, object: rules::JudgedObject) -> Self {
        let rules::JudgedObject { line, subject, outcome } = object;
        Self { file: file.clone(), line, subject, outcome }
    }
}

impl Report {
    pub(crate) fn new(command: Command) -> Self {
        Self {
            command,
            findings: Vec::new(),
            files: Vec::new(),
            documents: 0,
            skipped: Vec::new(),
            fail_on: FailOn::Error,
            hidden: Hidden::default(),
            notices: Vec::new(),
            inline_ignores: Vec::new(),
            metrics: Vec::new(),
            details: Details::None,
            compared: BTreeSet::new(),
            allowed: None,
        }
    }

    /// Counts a scan's files, and takes in what was skipped or could not be read.
    pub(crate) fn take_in<T>(&mut self, scan: &Scan<T>) {
        for file in &scan.files {
            let name = &file.source.name;
            self.files.push(name.clone());
            self.documents += file.read.documents;
            self.add(name, file.read.faults.iter().cloned());
            self.inline_ignores.extend(file.read.ignores.iter().map(|i| (name.clone(), i.clone())));
        }
        for (name, failure) in &scan.failures {
            self.files.push(name.clone());
            self.add(name, [failure.clone()]);
        }
        self.skipped.extend(scan.skipped.iter().cloned());
    }

    /// For inputs that are looked things up in, and not checked: only what cannot be read there is reported.
    pub(crate) fn take_in_faults<T>(&mut self, scan: &Scan<T>, wanted: &str) -> Result<()> {
        let mut other = Self::new(self.command);
        other.take_in(scan);
        other.require_input(wanted)?;
        other.findings.retain(|finding| !self.files.contains(&finding.file));
        self.findings.append(&mut other.findings);
        Ok(())
    }

    pub(crate) fn add<F>(&mut self, file: &Arc<str>, findings: impl IntoIterator<Item = F>)
    where
        F: Into<Arc<rules::Finding>>,
    {
        self.findings.extend(findings.into_iter().map(|facts| Finding::new(file, facts)));
    }

    /// A gate is never green on empty input. `wanted` names what the command looks for.
    pub(crate) fn require_input(&self, wanted: &str) -> Result<()> {
        if self.documents > 0 || !self.findings.is_empty() {
            return Ok(());
        }
        Err(self.nothing_to_check(wanted))
    }

    pub(crate) fn nothing_to_check(&self, wanted: &str) -> Error {
        const MOST: usize = 5;
        let mut skipped: Vec<_> = self.skipped.iter().collect();
        skipped.sort_by_key(|file| (!file.is_named, !file.reason.is_remarkable()));
        let mut message = format!("nothing to check: found no {wanted}");
        message.extend(skipped.iter().take(MOST).map(|file| format!("\n  {file}")));
        if skipped.len() > MOST {
            message +=
                &format!("\n  and {}", rules::words::count(skipped.len() - MOST, "more file"));
        }
        let help = skipped.iter().find_map(|file| file.reason.help());
        Error::new(message).with_help(
            help.unwrap_or("check the path, and what .gitignore and `exclude` leave out"),
        )
    }

    pub(crate) fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    pub(crate) fn fails_on(&self, finding: &Finding) -> bool {
        let is_allowed =
            finding.facts.change.as_ref().is_some_and(|c| Some(c.class) <= self.allowed);
        !is_allowed && self.fail_on.level().is_some_and(|lowest| finding.level >= lowest)
    }

    /// Sorted by file and position.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether no finding reaches the level that fails the run.
    pub fn passed(&self) -> bool {
        !self.findings.iter().any(|finding| self.fails_on(finding))
    }

    /// The report as the program prints it. JSON also has each object's verdict and each test case.
    pub fn render(&self, format: Format) -> String {
        let mut bytes = Vec::new();
        output::write(self, format, Style::default(), &mut bytes)
            .expect("writing to memory succeeds");
        String::from_utf8(bytes).expect("every format is UTF-8")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Format::Text))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
