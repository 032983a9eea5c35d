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
    for finding in &mut list {
        finding.is_on_every_release = finding.releases.iter().copied().eq(settings.releases.iter());
    }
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

/// Collects a file's findings about one subject. Rules add to it through [`Findings`].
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
    pub fn filtered(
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

    /// Runs `check` for the releases asked for, newest first. It returns the oldest release for which
    /// its findings hold too, and is not run for those. In a range, what several releases find
    /// becomes one finding, in the words of the newest, that names them.
    pub fn per_release(&mut self, mut check: impl FnMut(&mut Self, Release) -> Release) {
        let releases = self.settings.releases;
        if !releases.is_range() {
            check(self, releases.newest());
            return;
        }
        let mut merged = AcrossReleases::default();
        let start = self.list.len();
        releases.for_each_distinct(|release| {
            let holds_from = check(self, release);
            if self.list.len() > start {
                let alike = releases.iter().filter(|alike| (holds_from..=release).contains(alike));
                merged.add(self.list.split_off(start), &Vec::from_iter(alike));
            }
            holds_from
        });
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
        // The finding past the limit only marks that there are more.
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
}

#[derive(Default)]
struct AcrossReleases {
    findings: Vec<UnlocatedFinding>,
    /// The indexes of each fault's findings. Two causes of one release stay two, however alike.
    indexes: HashMap<SameFault, Vec<usize>>,
}

impl AcrossReleases {
    /// Takes the findings that `releases` share. Call it from the newest releases down.
    fn add(&mut self, mut findings: Vec<UnlocatedFinding>, releases: &[Release]) {
        fn field_and_reason(finding: &UnlocatedFinding) -> Option<(&str, &str)> {
            finding.cause.as_ref().map(|cause| (&*cause.field, &*cause.reason))
        }
        findings.retain(|finding| {
            !self.merge(finding, releases, |known| {
                field_and_reason(known) == field_and_reason(finding)
            })
        });
        // A release may also change a cause's reason, as 1.37 did for owner references.
        findings.retain(|finding| !self.merge(finding, releases, |_| true));
        for finding in findings {
            self.indexes.entry(SameFault::of(&finding)).or_default().push(self.findings.len());
            self.findings.push(UnlocatedFinding { releases: releases.to_vec(), ..finding });
        }
    }

    /// Adds the releases to a newer release's finding of the same fault, if one fits.
    fn merge(
        &mut self,
        finding: &UnlocatedFinding,
        releases: &[Release],
        fits: impl Fn(&UnlocatedFinding) -> bool,
    ) -> bool {
        let mut alike = self.indexes.get(&SameFault::of(finding)).into_iter().flatten();
        let is_free = |known: &UnlocatedFinding| known.releases[0] != releases[0] && fits(known);
        let Some(&index) = alike.find(|&&index| is_free(&self.findings[index])) else {
            return false;
        };
        let known = &mut self.findings[index];
        known.releases.splice(..0, releases.iter().copied());
        // Stored baselines know the fault as the older release reports it.
        known.digests.clone_from(&finding.digests);
        true
    }
}

impl SameFault {
    fn of(finding: &UnlocatedFinding) -> Self {
        Self {
            rule: finding.rule.id,
            level: finding.level,
            start: finding.place.start(),
            field: finding.field.clone(),
        }
    }
}
