//! One item of a list in the comment.

use crdvet_rules::ChangeClass;
use crdvet_rules::words::{count, grouped, listed, shortened};

use super::escape::{block, code, prose};
use crate::fold::{FindingGroup, RepeatedFinding};
use crate::output::paths::Paths;
use crate::output::{changes, count_each, headline};

/// Keeps one long text from an input from filling the comment.
const LONGEST_LINE: usize = 1_500;

pub(super) struct CommentEntry {
    pub text: String,
    /// What is folded below the text: a witness, or the rest of a long list. It is dropped first when
    /// the comment is too long.
    pub extras: Vec<String>,
    /// How many findings or notices it stands for.
    pub count: usize,
}

impl CommentEntry {
    pub fn plain(text: &str) -> Self {
        Self { text: bullet("", text), extras: Vec::new(), count: 1 }
    }

    pub fn of(group: &FindingGroup<'_>, paths: &Paths<'_>) -> Self {
        let (finding, facts) = (group.first.finding, &*group.first.finding.facts);
        let versions = group.first.versions();
        let about = match facts.subject.name() {
            None => String::new(),
            Some(name) if versions.is_empty() => format!("**{}**: ", code(name)),
            Some(name) => format!("**{}** {}: ", code(name), prose(&versions.join(", "))),
        };
        let mut text = format!(
            "- {about}{} ({}, `{}`)\n",
            prose(&shortened(headline(finding), LONGEST_LINE)),
            code(&paths.edited_place(finding)),
            finding.rule()
        );
        let mut others = group.first.other_places(paths);
        others.retain(|place| !versions.contains(&place.as_str()));
        let is_harmless =
            changes::class(finding).is_some_and(|class| class <= ChangeClass::Compatible);
        let notes = [
            ("Effect", facts.because.as_deref().map(str::to_owned)),
            ("On", facts.releases_in_words()),
            ("Since", finding.since.as_deref().map(str::to_owned)),
            ("Fix", Some(facts.help.to_string()).filter(|help| !help.is_empty() && !is_harmless)),
            ("Also in", (!others.is_empty()).then(|| listed(&others))),
            ("Copies", paths.copies(finding)),
            ("And", group.tally()),
        ];
        for (name, note) in notes {
            text.extend(note.map(|note| bullet("  ", &format!("{name}: {note}"))));
        }
        let line = |member: &RepeatedFinding<'_>| {
            format!("{} (`{}`)", group.describe(member), paths.edited_place(member.finding))
        };
        let (listed_members, rest) = group.listed_and_counted();
        text.extend(listed_members.iter().map(|member| bullet("    ", &line(member))));
        let rest = (!rest.is_empty()).then(|| {
            let list: String = rest.iter().map(|member| bullet("  ", &line(member))).collect();
            folded(&format!("The other {}", grouped(rest.len() as u64)), &list)
        });
        let detail = facts.detail.as_ref().map(|detail| match facts.change {
            Some(_) if changes::is_documentation(finding) => format!("\n{}\n", block(detail, "")),
            Some(_) => folded("An object that shows it", &block(detail, "yaml")),
            None => folded("Details", &block(detail, "")),
        });
        Self {
            text,
            extras: rest.into_iter().chain(detail).collect(),
            count: 1 + group.others.len(),
        }
    }

    /// Changes to documentation that do not fail the run are only counted.
    pub fn for_each_subject(changes: &[RepeatedFinding<'_>]) -> Vec<Self> {
        let subjects = count_each(changes.iter().map(|change| change.finding.subject()));
        let entry = |(subject, number)| Self {
            text: format!("- {}: {}\n", code(subject), count(number, "change")),
            extras: Vec::new(),
            count: number,
        };
        subjects.into_iter().map(entry).collect()
    }
}

fn bullet(indent: &str, text: &str) -> String {
    format!("{indent}- {}\n", prose(&shortened(text, LONGEST_LINE)))
}

fn folded(title: &str, content: &str) -> String {
    format!("\n  <details><summary>{title}</summary>\n\n{content}\n  </details>\n\n")
}
