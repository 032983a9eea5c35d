//! A finding as a baseline records it.

use crdvet_rules::Level;
use serde::{Deserialize, Serialize};

use crate::Finding;

/// Holds no file, line or wording, so that it outlives regeneration. The order of the fields is the order of entries.
#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BaselineEntry {
    pub subject: String,
    pub rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    api_version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The fields of a folded finding. A finding with a further field is new.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fields: Vec<String>,
    level: RecordedLevel,
    pub fingerprint: String,
    /// Tell apart faults with one fingerprint. A finding with a further digest is new. Version 1 has
    /// none.
    #[serde(rename = "particulars", default, skip_serializing_if = "Option::is_none")]
    digests: Option<Vec<String>>,
    pub count: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(rename_all = "lowercase")]
enum RecordedLevel {
    Note,
    Warning,
    Error,
}

impl BaselineEntry {
    /// Its `count` is 0.
    pub fn of(finding: &Finding) -> Self {
        let facts = &finding.facts;
        let mut entry = Self {
            subject: finding.subject().to_owned(),
            rule: finding.rule().to_owned(),
            api_version: facts.api_version.clone(),
            field: facts.field.clone().filter(|_| facts.fields.is_empty()),
            fields: facts.fields.clone(),
            level: match finding.level {
                Level::Note => RecordedLevel::Note,
                Level::Warning => RecordedLevel::Warning,
                Level::Error => RecordedLevel::Error,
            },
            fingerprint: finding.fingerprint(),
            digests: Some(facts.digests.iter().map(ToString::to_string).collect()),
            count: 0,
        };
        entry.sort_lists();
        entry
    }

    pub fn with_count(&self, count: usize) -> Self {
        Self { count, ..self.clone() }
    }

    /// As if the finding had the lowest level, so that an entry of any level covers it.
    pub fn at_lowest_level(self) -> Self {
        Self { level: RecordedLevel::Note, ..self }
    }

    /// Lookups need sorted lists, and a person may have edited the file.
    pub fn sort_lists(&mut self) {
        self.fields.sort();
        self.digests.iter_mut().for_each(|digests| digests.sort());
    }

    pub fn digests(&self) -> &[String] {
        self.digests.as_deref().unwrap_or_default()
    }

    /// Whether the two are the same fault, whatever their levels and counts.
    fn is_same_fault(&self, found: &Self) -> bool {
        self.digests.is_none()
            || self.digests() == found.digests()
            || found.digests().iter().any(|digest| is_in(self.digests(), digest))
    }

    pub fn covers(&self, found: &Self) -> bool {
        let is_recorded = |digest| self.digests.is_none() || is_in(self.digests(), digest);
        found.level <= self.level
            && found.fields.iter().all(|field| is_in(&self.fields, field))
            && found.digests().iter().all(is_recorded)
            && self.is_same_fault(found)
    }
}

fn is_in(sorted: &[String], text: &String) -> bool {
    sorted.binary_search(text).is_ok()
}
