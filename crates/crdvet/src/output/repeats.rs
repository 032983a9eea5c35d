//! Findings that say the very same. The formats for people show one of them, and name the others' places.

use crdvet_rules::words::listed;
use foldhash::{HashMap, HashSet};

use super::paths::Paths;
use crate::Finding;
use crate::ordering::Arrange;
use crate::workspace::ReleasePath;

/// A finding, and those that only repeat it.
pub(super) struct Shown<'r> {
    pub finding: &'r Finding,
    pub repeats: Vec<&'r Finding>,
}

/// One line of Go can cause a fault in many CRDs.
pub(super) fn once_for_each_line<'r>(
    findings: impl Iterator<Item = &'r Finding>,
) -> Vec<Shown<'r>> {
    let (mut shown, mut positions, mut at_one_field) =
        (Vec::<Shown<'_>>::new(), HashMap::default(), HashMap::default());
    for finding in findings {
        // A struct stands for each field that it has lost, and a field for each keyword.
        let key = finding.facts.source.as_ref().map(|source| {
            let cause = (finding.rule(), finding.level, source.file, source.place.line);
            let earlier = at_one_field.entry((cause, finding.file, concerns(finding))).or_insert(0);
            *earlier += 1;
            (cause, finding.field().and_then(|field| field.rsplit('.').next()), *earlier)
        });
        match key.map(|key| *positions.entry(key).or_insert(shown.len())) {
            Some(position) if position < shown.len() => shown[position].repeats.push(finding),
            _ => shown.push(Shown { finding, repeats: Vec::new() }),
        }
    }
    shown
}

/// Also shows a change once for all versions and copies of its CRD, and a fault once for all releases.
pub(super) fn once_each<'r>(findings: impl Iterator<Item = &'r Finding>) -> Vec<Shown<'r>> {
    let (mut shown, mut positions) = (Vec::<Shown<'_>>::new(), HashMap::default());
    for own in once_for_each_line(findings) {
        let (finding, facts) = (own.finding, &*own.finding.facts);
        let release = ReleasePath::of(finding.file());
        let family = release.as_ref().map(|release| release.family);
        let scope = match &facts.change {
            Some(change) => Some(Across::Versions(change.class, family)),
            None => family.map(|family| Across::Releases(family, finding.api_version())),
        };
        let words = (&facts.subject, &facts.field, &facts.headline, &facts.particulars);
        let key = scope.map(|scope| (scope, finding.rule(), finding.level, &finding.since, words));
        match key.map(|key| *positions.entry(key).or_insert(shown.len())) {
            Some(position) if position < shown.len() => shown[position].take_in(own),
            _ => shown.push(own),
        }
    }
    shown
}

#[derive(PartialEq, Eq, Hash)]
enum Across<'r> {
    /// With the project, where the file is one of its releases.
    Versions(crdvet_rules::ChangeClass, Option<&'r str>),
    /// The project, and the API version.
    Releases(&'r str, Option<&'r str>),
}

fn concerns(finding: &Finding) -> (&str, Option<&str>, Option<&str>) {
    (&finding.facts.subject, finding.api_version(), finding.field())
}

impl<'r> Shown<'r> {
    /// The newest release leads, since only that can still be mended.
    fn take_in(&mut self, mut other: Self) {
        let release = |own: &Self| ReleasePath::of(own.finding.file()).map(|path| path.version);
        if release(&other) > release(self) {
            std::mem::swap(&mut self.finding, &mut other.finding);
        }
        self.repeats.push(other.finding);
        self.repeats.extend(other.repeats);
    }

    pub fn all(&self) -> impl Iterator<Item = &'r Finding> {
        [self.finding].into_iter().chain(self.repeats.iter().copied())
    }

    /// The API versions that it holds for in its own CRD.
    pub fn versions(&self) -> Vec<&'r str> {
        let own = self.all().filter(|other| other.facts.subject == self.finding.facts.subject);
        let mut versions: Vec<_> = own.filter_map(Finding::api_version).collect();
        versions.arrange();
        versions.dedup();
        versions
    }

    /// What tells each repeat from the finding: its CRD, version and field, or else its file and line.
    pub fn other_places(&self, paths: &Paths<'_>) -> Vec<String> {
        let own = self.finding;
        let place = |other: &&Finding| {
            if concerns(other) == concerns(own) {
                return paths.place(other.file, other.line());
            }
            let parts = [
                Some(other.subject()).filter(|_| other.facts.subject != own.facts.subject),
                other.api_version(),
                other.field().filter(|_| other.field() != own.field()),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let mut seen = HashSet::default();
        self.repeats.iter().map(place).filter(|place| seen.insert(place.clone())).collect()
    }

    pub fn also_in(&self, paths: &Paths<'_>) -> Option<String> {
        (!self.repeats.is_empty()).then(|| listed(&self.other_places(paths)))
    }

    /// For the formats that have one text for each finding.
    pub fn text(&self, paths: &Paths<'_>) -> String {
        let also_in = self.also_in(paths).map(|places| format!("\nalso in: {places}"));
        super::message_with_help(self.finding, paths) + &also_in.unwrap_or_default()
    }
}
