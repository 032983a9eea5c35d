//! Findings that say the same. The formats for people show one of them, and name the places of the others.

use std::collections::BTreeSet;

use crdvet_project::ReleasePath;
use crdvet_rules::{ChangeClass, Subject};
use foldhash::HashMap;

use super::{merge_by_key, next_ordinal};
use crate::Finding;

/// A finding, and those that only repeat it.
pub(crate) struct RepeatedFinding<'r> {
    pub finding: &'r Finding,
    pub repeats: Vec<&'r Finding>,
}

/// Merges the findings that one line of Go causes in several CRDs.
pub(crate) fn by_source_line<'r>(
    findings: impl Iterator<Item = &'r Finding>,
) -> Vec<RepeatedFinding<'r>> {
    let mut ordinals = HashMap::default();
    let identity = |repeated: &RepeatedFinding<'r>| {
        let finding = repeated.finding;
        let source = finding.facts.source.as_ref()?;
        let cause = (finding.rule(), finding.level, source.file, source.place.line);
        // One line can cause distinct faults too: a struct's line is the source of each field that it
        // has lost, and a field's line of each keyword. The name and the ordinal keep those apart.
        let name = finding.field().and_then(|field| field.rsplit('.').next());
        let ordinal = next_ordinal(&mut ordinals, (cause, finding.file, schema_location(finding)));
        Some((cause, name, ordinal))
    };
    let findings = findings.map(|finding| RepeatedFinding { finding, repeats: Vec::new() });
    merge_by_key(findings, identity, |first, repeat| first.repeats.push(repeat.finding))
}

/// Like [`by_source_line`], and also merges a change across the versions and copies of its CRD, and a
/// fault across the releases of its project.
pub(crate) fn across_versions<'r>(
    findings: impl Iterator<Item = &'r Finding>,
) -> Vec<RepeatedFinding<'r>> {
    let identity = |repeated: &RepeatedFinding<'r>| {
        let (finding, facts) = (repeated.finding, &*repeated.finding.facts);
        let project = ReleasePath::of(finding.file()).map(|release| release.family);
        let scope = match &facts.change {
            Some(change) => MergeScope::Versions { class: change.class, project },
            None => MergeScope::Releases { project: project?, api_version: finding.api_version() },
        };
        let fault = (&facts.subject, &facts.field, &facts.headline, &facts.digests);
        Some((scope, finding.rule(), finding.level, &finding.since, fault))
    };
    merge_by_key(by_source_line(findings), identity, RepeatedFinding::merge)
}

#[derive(PartialEq, Eq, Hash)]
enum MergeScope<'r> {
    /// `project` is set where the file is a published release.
    Versions {
        class: ChangeClass,
        project: Option<&'r str>,
    },
    Releases {
        project: &'r str,
        api_version: Option<&'r str>,
    },
}

/// The subject, API version and field of a finding.
pub(crate) fn schema_location(finding: &Finding) -> (&Subject, Option<&str>, Option<&str>) {
    (&finding.facts.subject, finding.api_version(), finding.field())
}

impl<'r> RepeatedFinding<'r> {
    /// The newest release leads, since only that one can still be mended.
    fn merge(&mut self, mut repeat: Self) {
        let release =
            |finding: &'r Finding| ReleasePath::of(finding.file()).map(|path| path.version);
        if release(repeat.finding) > release(self.finding) {
            std::mem::swap(&mut self.finding, &mut repeat.finding);
        }
        self.repeats.push(repeat.finding);
        self.repeats.extend(repeat.repeats);
    }

    /// The API versions of the first finding's CRD that have the fault, sorted.
    pub fn versions(&self) -> Vec<&'r str> {
        let all = [self.finding].into_iter().chain(self.repeats.iter().copied());
        let in_same_crd = all.filter(|finding| finding.facts.subject == self.finding.facts.subject);
        let versions: BTreeSet<_> = in_same_crd.filter_map(Finding::api_version).collect();
        versions.into_iter().collect()
    }
}
