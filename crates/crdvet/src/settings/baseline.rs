//! The findings that a team already knows of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crdvet_rules::{Command, find_rule};
use crdvet_schema::Releases;
use serde::{Deserialize, Serialize};

use super::baseline_matching::Matching;
use crate::baseline_entry::BaselineEntry;
use crate::error::Result;
use crate::{Error, Finding, destination};

/// Version 1 lacks `command` and each entry's `particulars`.
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct BaselineFile {
    version: u32,
    /// The command that wrote it.
    #[serde(default)]
    command: Option<String>,
    findings: Vec<BaselineEntry>,
}

pub(crate) struct Baseline {
    file: PathBuf,
    stored: BaselineFile,
}

impl Baseline {
    /// The name that `init` gives it.
    pub const FILE_NAME: &str = ".crdvet-baseline.json";
    /// The same, for the findings of `validate`.
    pub const VALIDATE_FILE_NAME: &str = ".crdvet-validate-baseline.json";

    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let make_one = "`crdvet audit --write-baseline FILE` writes one";
        let text = super::read_text(path).map_err(|error| error.with_help(make_one))?;
        let misread = |cause: serde_json::Error| {
            Error::new(format!("{}:{}: not a baseline: {cause}", path.display(), cause.line()))
                .with_help(make_one)
        };
        let Header { version } = serde_json::from_str(&text).map_err(misread)?;
        if !(1..=FORMAT_VERSION).contains(&version) {
            let cause =
                format!("this crdvet reads baseline versions 1 to {FORMAT_VERSION}, not {version}");
            return Err(Error::cannot("read", path.display(), cause).with_help("upgrade crdvet"));
        }
        let mut stored: BaselineFile = serde_json::from_str(&text).map_err(misread)?;
        stored.findings.iter_mut().for_each(BaselineEntry::sort_lists);
        Ok(Self { file: path.to_owned(), stored })
    }

    /// Guards against a forgotten file name, where the shell gives `--write-baseline` the first
    /// input.
    pub fn require_replaceable(path: &Path) -> Result<()> {
        let is_vacant = destination::is_stream(path) || !path.metadata().is_ok_and(|m| m.len() > 0);
        // Writing it again is how people settle a merge conflict in one.
        let is_conflicted = || {
            let text = super::read_text(path).unwrap_or_default();
            text.starts_with("{") && text.contains("\n<<<<<<< ") && text.contains("\"fingerprint\"")
        };
        if is_vacant || Self::read(path).is_ok() || is_conflicted() {
            return Ok(());
        }
        Err(Error::new(format!(
            "--write-baseline would replace {}, which is no baseline",
            path.display()
        ))
        .with_help("name the baseline first: `--write-baseline .crdvet-baseline.json PATH...`"))
    }

    pub fn write(path: &Path, command: Command, findings: &[Finding]) -> Result<()> {
        let mut counts = BTreeMap::<_, usize>::new();
        findings
            .iter()
            .for_each(|finding| *counts.entry(BaselineEntry::of(finding)).or_default() += 1);
        let stored = BaselineFile {
            version: FORMAT_VERSION,
            command: Some(command.as_str().to_owned()),
            findings: counts.into_iter().map(|(entry, count)| entry.with_count(count)).collect(),
        };
        destination::write(path, |out| {
            serde_json::to_writer_pretty(&mut *out, &stored)?;
            writeln!(out)
        })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The command that wrote it. Version 1 does not say, so take the first that can report all its
    /// entries.
    pub fn writer(&self) -> Option<Command> {
        let can_report = |command: &Command, entry: &BaselineEntry| {
            find_rule(&entry.rule).is_none_or(|rule| rule.commands().contains(command))
        };
        Command::ALL.iter().copied().find(|command| match &self.stored.command {
            Some(name) => name == command.as_str(),
            None => self.stored.findings.iter().all(|entry| can_report(command, entry)),
        })
    }

    /// `drift` uses only a baseline that it wrote, since a change that `diff` accepts still leaves
    /// a file stale. Version 1 applies to every command, as it always did.
    pub fn applies_to(&self, command: Command) -> bool {
        command != Command::Drift || self.stored.version == 1 || self.writer() == Some(command)
    }

    /// Moves the recorded findings to `hidden`, and returns the entries that no longer match
    /// anything.
    pub fn hide(
        &self,
        findings: &mut Vec<Finding>,
        releases: Releases,
        mut hidden: impl FnMut(&Finding),
    ) -> Vec<BaselineEntry> {
        let entry = |finding: &Finding| {
            // A fault that only some default releases have was a warning while the default was older.
            match releases == Releases::SUPPORTED && finding.facts.releases_in_words().is_some() {
                true => BaselineEntry::of(finding).at_lowest_level(),
                false => BaselineEntry::of(finding),
            }
        };
        let found: Vec<_> = findings.iter().map(entry).collect();
        let Matching { is_known, fixed } = Matching::of(&self.stored.findings, &found);
        let mut is_known = is_known.into_iter();
        findings.extract_if(.., |_| is_known.next() == Some(true)).for_each(|known| hidden(&known));
        fixed
    }
}
