//! The findings that a team already knows of.

use std::collections::BTreeMap;
use std::path::Path;

use crdvet_rules::Level;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{Error, Finding, atomic_file};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Baseline {
    version: u32,
    findings: Vec<BaselineEntry>,
}

/// Holds no file, line or wording, so that it outlives regeneration. The order of the fields is the order of entries.
#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BaselineEntry {
    pub subject: String,
    pub rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    api_version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// What a folded finding lists; one more field makes it new.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fields: Vec<String>,
    level: RecordedLevel,
    fingerprint: String,
    count: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
enum RecordedLevel {
    Note,
    Warning,
    Error,
}

impl BaselineEntry {
    /// Counts nothing yet.
    fn of(finding: &Finding) -> Self {
        let mut fields = finding.facts.fields.clone();
        fields.sort();
        Self {
            subject: finding.subject().to_owned(),
            rule: finding.rule().to_owned(),
            api_version: finding.facts.api_version.clone(),
            field: finding.facts.field.clone().filter(|_| fields.is_empty()),
            fields,
            level: match finding.level {
                Level::Note => RecordedLevel::Note,
                Level::Warning => RecordedLevel::Warning,
                Level::Error => RecordedLevel::Error,
            },
            fingerprint: finding.fingerprint(),
            count: 0,
        }
    }

    fn covers(&self, found: &Self) -> bool {
        let is_listed = |field| self.fields.binary_search(field).is_ok();
        self.count > 0 && found.level <= self.level && found.fields.iter().all(is_listed)
    }
}

impl Baseline {
    pub fn of(findings: &[Finding]) -> Self {
        let mut counts = BTreeMap::new();
        for finding in findings {
            *counts.entry(BaselineEntry::of(finding)).or_default() += 1;
        }
        let entries = counts.into_iter().map(|(entry, count)| BaselineEntry { count, ..entry });
        Self { version: FORMAT_VERSION, findings: entries.collect() }
    }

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
        if version != FORMAT_VERSION {
            let cause =
                format!("this crdvet reads baseline version {FORMAT_VERSION}, not {version}");
            return Err(Error::cannot("read", path.display(), cause).with_help("upgrade crdvet"));
        }
        let mut baseline: Self = serde_json::from_str(&text).map_err(misread)?;
        baseline.findings.iter_mut().for_each(|entry| entry.fields.sort());
        Ok(baseline)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        atomic_file::write(path, |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })
    }

    /// Removes the known findings, and gives the entries that no finding matched.
    pub fn hide(&self, findings: &mut Vec<Finding>) -> Vec<BaselineEntry> {
        let mut left = self.findings.clone();
        let mut by_fingerprint = HashMap::<&str, Vec<usize>>::default();
        for (index, entry) in self.findings.iter().enumerate() {
            by_fingerprint.entry(&entry.fingerprint).or_default().push(index);
        }
        let mut worsened = foldhash::HashSet::default();
        findings.retain(|finding| {
            let found = BaselineEntry::of(finding);
            let mut alike = by_fingerprint.get(&*found.fingerprint).into_iter().flatten();
            let known = alike.find(|&&index| left[index].covers(&found));
            match known {
                Some(&index) => left[index].count -= 1,
                None => drop(worsened.insert(found.fingerprint)),
            }
            known.is_none()
        });
        left.retain(|entry| entry.count > 0 && !worsened.contains(&entry.fingerprint));
        left
    }
}
