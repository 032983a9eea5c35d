//! The words for findings that `fold` has merged.

use crdvet_rules::words::{count, grouped, listed, shortened};
use foldhash::HashSet;

use super::paths::Paths;
use crate::Finding;
use crate::fold::{FindingGroup, RepeatedFinding, headline_without_field, schema_location};

/// How many further findings of a group are listed. A list of up to twice this length is given whole.
const LISTED_PLACES: usize = 5;
const LONGEST_HEADLINE: usize = 160;

impl RepeatedFinding<'_> {
    /// What tells each repeat from the first finding: its CRD, version and field, or else its file and line.
    pub(super) fn other_places(&self, paths: &Paths<'_>) -> Vec<String> {
        let first = self.finding;
        let place = |repeat: &&Finding| {
            if schema_location(repeat) == schema_location(first) {
                return paths.place(repeat.file, repeat.line());
            }
            let parts = [
                Some(repeat.subject()).filter(|_| repeat.facts.subject != first.facts.subject),
                repeat.api_version(),
                repeat.field().filter(|_| repeat.field() != first.field()),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let mut seen = HashSet::default();
        self.repeats.iter().map(place).filter(|place| seen.insert(place.clone())).collect()
    }

    pub(super) fn also_in(&self, paths: &Paths<'_>) -> Option<String> {
        (!self.repeats.is_empty()).then(|| listed(&self.other_places(paths)))
    }

    /// For the formats that have one text for each finding.
    pub(super) fn text(&self, paths: &Paths<'_>) -> String {
        let also_in = self.also_in(paths).map(|places| format!("\nalso in: {places}"));
        super::message_with_help(self.finding, paths) + &also_in.unwrap_or_default()
    }
}

impl<'r> FindingGroup<'r> {
    /// For example `the same change to 364 more fields, in 12 schemas`.
    pub(super) fn tally(&self) -> Option<String> {
        if headline_without_field(self.others.first()?.finding).is_none() {
            return Some(format!("{} more like this", grouped(self.others.len() as u64)));
        }
        let fields = count(self.others.len(), "more field");
        let members = [&self.first].into_iter().chain(&self.others);
        let subjects: HashSet<_> = members.map(|member| member.finding.subject()).collect();
        Some(match subjects.len() {
            1 => format!("the same change to {fields}"),
            number => format!("the same change to {fields}, in {}", count(number, "schema")),
        })
    }

    /// Splits the findings after the first into those that are listed and those that are only counted.
    pub(super) fn listed_and_counted(&self) -> (&[RepeatedFinding<'r>], &[RepeatedFinding<'r>]) {
        let is_short = self.others.len() <= 2 * LISTED_PLACES;
        self.others.split_at(if is_short { self.others.len() } else { LISTED_PLACES })
    }

    /// What tells a member from the first: its field or its headline, and its subject.
    pub(super) fn describe(&self, member: &RepeatedFinding<'_>) -> String {
        let finding = member.finding;
        let subject = finding.facts.subject.name().unwrap_or_default();
        let description = match headline_without_field(finding).and(finding.field()) {
            Some(field) => format!("`{field}`"),
            None => shortened(super::headline(finding), LONGEST_HEADLINE),
        };
        let kind = subject.rsplit('.').next().unwrap_or_default();
        let is_subject_clear = finding.facts.subject == self.first.finding.facts.subject
            || description.contains(subject)
            || description.contains(&format!("`{kind}`"));
        if is_subject_clear { description } else { format!("{description}, in `{subject}`") }
    }
}
