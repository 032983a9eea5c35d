//! A finding as a baseline records it.

use crdvet_rules::Level;
use serde::{Deserialize, Serialize};

use crate::Finding;
use crate::ordering::Arrange;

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
    pub fingerprint: String,
    /// Digests that tell faults of one fingerprint apart; one more makes it new. Version 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    particulars: Option<Vec<String>>,
    pub count: usize,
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
            particulars: Some(facts.particulars.iter().map(ToString::to_string).collect()),
            count: 0,
        };
        entry.sort_lists();
        entry
    }

    /// For an entry that a person may have edited.
    pub fn sort_lists(&mut self) {
        self.fields.arrange();
        self.particulars.iter_mut().for_each(|digests| digests.arrange());
    }

    pub fn particulars(&self) -> &[String] {
        self.particulars.as_deref().unwrap_or_default()
    }

    /// Whether the two are one fault, be it better or worse.
    pub fn is_same_fault(&self, found: &Self) -> bool {
        self.particulars.is_none()
            || self.particulars() == found.particulars()
            || found.particulars().iter().any(|digest| is_in(self.particulars(), digest))
    }

    pub fn covers(&self, found: &Self) -> bool {
        let is_recorded = |digest| self.particulars.is_none() || is_in(self.particulars(), digest);
        self.count > 0
            && found.level <= self.level
            && found.fields.iter().all(|field| is_in(&self.fields, field))
            && found.particulars().iter().all(is_recorded)
            && self.is_same_fault(found)
    }
}

fn is_in(sorted: &[String], text: &String) -> bool {
    sorted.binary_search(text).is_ok()
}
