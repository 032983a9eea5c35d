//! Gathers the findings of one file from all rules.

use std::borrow::Cow;

use crdvet_schema::Release;
use foldhash::{HashMap, HashSet};

use super::Findings;
use crate::input::ReadResult;
use crate::words::grouped;
use crate::{EngineSettings, Level, Place, Role, Rule, Subject, UnlocatedFinding};

/// Far more than anyone reads, and little enough to keep a run's memory small.
const MOST_FINDINGS: usize = 100_000;

/// Gives what `work` finds in one file, without repeats and within the limit.
pub(crate) fn collect(
    settings: &EngineSettings,
    role: Role,
    work: impl FnOnce(&mut Collector<'_>),
) -> Vec<UnlocatedFinding> {
    let mut list = Vec::new();
    work(&mut Collector {
        settings,
        role,
        subject: Cow::Owned(Subject::File),
        api_version: None,
        list: &mut list,
    });
    if let Some(first_too_many) = list.get_mut(MOST_FINDINGS) {
        *first_too_many = too_many();
    }
    remove_repeats(&mut list);
    list
}

/// For the facts that depend neither on a run's settings nor on a file's role.
pub(crate) fn collect_plain(work: impl FnOnce(&mut Collector<'_>)) -> Vec<UnlocatedFinding> {
    collect(&EngineSettings::default(), Role::Plain, work)
}

/// Like [`collect_plain`], for a fact of which exactly one rule makes one finding.
pub(crate) fn collect_one(work: impl FnOnce(&mut Collector<'_>)) -> UnlocatedFinding {
    collect_plain(work).pop().expect("a rule reports this fact")
}

/// A file's findings, as seen from one subject. It takes none itself: only [`Findings`] do.
pub(crate) struct Collector<'c> {
    settings: &'c EngineSettings,
    role: Role,
    subject: Cow<'c, Subject>,
    api_version: Option<&'c str>,
    list: &'c mut Vec<UnlocatedFinding>,
}

impl<'c> Collector<'c> {
    pub fn about<'a>(
        &'a mut self,
        subject: Subject,
        api_version: Option<&'a str>,
    ) -> Collector<'a> {
        Collector {
            settings: self.settings,
            role: self.role,
            subject: Cow::Owned(subject),
            api_version,
            list: self.list,
        }
    }

    pub fn for_rule(&mut self, rule: &'static Rule) -> Findings<'_> {
        let subject = Cow::Borrowed(&*self.subject);
        Findings { rule, collector: Collector { subject, list: self.list, ..*self } }
    }

    /// Runs `check`, and keeps those of its findings that are wanted.
    pub fn keeping(
        &mut self,
        check: impl FnOnce(&mut Self),
        is_wanted: impl FnMut(&UnlocatedFinding) -> bool,
    ) {
        let start = self.list.len();
        check(self);
        // A full list ends in the finding that says so.
        if !self.is_full() {
            let added = self.list.split_off(start);
            self.list.extend(added.into_iter().filter(is_wanted));
        }
    }

    /// Runs `check` for each release asked for, newest first. In a range, what several of them find
    /// becomes one finding, in the words of the newest, that names them.
    pub fn per_release(&mut self, mut check: impl FnMut(&mut Self, Release)) {
        let releases = self.settings.releases;
        if !releases.is_range() {
            return check(self, releases.newest());
        }
        let mut merged = AcrossReleases::default();
        let start = self.list.len();
        for release in releases.iter().rev() {
            check(self, release);
            self.list.drain(start..).for_each(|finding| merged.add(finding, release));
        }
        self.list.append(&mut merged.findings);
        self.list.truncate(MOST_FINDINGS + 1);
    }

    pub fn settings(&self) -> &'c EngineSettings {
        self.settings
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn is_full(&self) -> bool {
        self.list.len() > MOST_FINDINGS
    }

    pub(super) fn push(&mut self, finding: UnlocatedFinding) -> &mut UnlocatedFinding {
        // The one past the limit only marks that there are more.
        self.list.truncate(MOST_FINDINGS);
        self.list.push_mut(UnlocatedFinding {
            subject: Subject::clone(&self.subject),
            api_version: self.api_version.map(str::to_owned),
            ..finding
        })
    }
}

fn too_many() -> UnlocatedFinding {
    let limit = grouped(MOST_FINDINGS as u64);
    let cause = format!("the findings are past the limit of {limit} for a file");
    UnlocatedFinding {
        because: Some("the rest are not shown".into()),
        ..crate::input::unlocated(ReadResult::PastLimit(&cause))
    }
}

/// One cause gives one finding: versions that share a schema, by alias or by `v1beta1`'s layout,
/// would repeat it. The server's causes stay as the server gives them.
fn remove_repeats(findings: &mut Vec<UnlocatedFinding>) {
    let mut seen = HashSet::default();
    findings.retain(|finding| {
        let UnlocatedFinding { rule, place, subject, field, headline, .. } = finding;
        let key = || (rule.id, place.start(), subject.clone(), field.clone(), headline.clone());
        finding.cause.is_some() || finding.change.is_some() || seen.insert(key())
    });
}

/// What makes the findings of two releases one, though their words may differ.
#[derive(PartialEq, Eq, Hash)]
struct SameFault {
    rule: &'static str,
    level: Level,
    start: Place,
    field: Option<String>,
    /// The server's field and reason.
    cause: Option<(String, String)>,
}

#[derive(Default)]
struct AcrossReleases {
    findings: Vec<UnlocatedFinding>,
    indexes: HashMap<SameFault, Vec<usize>>,
}

impl AcrossReleases {
    /// Takes the releases from the newest down.
    fn add(&mut self, finding: UnlocatedFinding, release: Release) {
        let key = SameFault {
            rule: finding.rule.id,
            level: finding.level,
            start: finding.place.start(),
            field: finding.field.clone(),
            cause: finding.cause.as_ref().map(|cause| (cause.field.clone(), cause.reason.clone())),
        };
        let alike = self.indexes.entry(key).or_default();
        // Two causes of one release stay two, however alike they are.
        let known = alike.iter().copied().find(|&i| self.findings[i].releases[0] != release);
        let index = known.unwrap_or_else(|| {
            self.findings.push(finding);
            *alike.push_mut(self.findings.len() - 1)
        });
        self.findings[index].releases.insert(0, release);
    }
}
