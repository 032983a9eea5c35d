//! Markdown for a pull-request comment: the verdict and the breaks, with the rest folded, within GitHub's limit.

mod entry;
mod escape;

use std::io::{self, Write};

use crdvet_rules::words::count;
use crdvet_rules::{ChangeClass, Level};

use super::paths::Paths;
use super::{group_by_key, summary};
use crate::fold::{self, FindingGroup};
use crate::{Finding, Report};
use entry::CommentEntry;
use escape::prose;

/// GitHub takes 65,536 characters. The rest is for the headings, the note on what was left out, and what a
/// workflow adds, such as a marker to find its comment by.
const ROOM_FOR_ENTRIES: usize = 62_000;
/// More notices than this are folded.
const FEW_NOTICES: usize = 5;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let verdict = if report.passed() { "passed" } else { "failed" };
    let mut head = format!("## crdvet {}: {verdict}\n\n", report.command.as_str());
    head.extend(summary::closing_lines(report).map(|line| prose(&line) + "\n\n"));
    let mut sections = sections(report);
    let listed = sections
        .iter()
        .filter(|section| section.heading != Heading::Notices)
        .map(|section| section.total);
    if listed.sum::<usize>() < report.distinct_findings().count() {
        head += "What several versions or copies of a CRD have in common counts once below.\n\n";
    }
    let left_out = fit(&mut sections, ROOM_FOR_ENTRIES.saturating_sub(head.len()));
    out.write_all(head.as_bytes())?;
    if !left_out.is_empty() {
        writeln!(
            out,
            "> **Left out to fit a comment:** {}. `--format html` and `--format json` have everything.\n",
            left_out.join(", ")
        )?;
    }
    sections.iter().try_for_each(|section| section.write(out))
}

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heading {
    Breaking,
    Errors,
    Risky,
    Warnings,
    Compatible,
    Notes,
    Docs,
    Notices,
}

impl Heading {
    fn of(finding: &Finding) -> Self {
        match (finding.facts.change.as_ref().map(|change| change.class), finding.level) {
            (Some(ChangeClass::Breaking), _) => Self::Breaking,
            (Some(ChangeClass::Risky), _) => Self::Risky,
            (Some(ChangeClass::Compatible), _) => Self::Compatible,
            (Some(ChangeClass::Docs), _) => Self::Docs,
            (None, Level::Error) => Self::Errors,
            (None, Level::Warning) => Self::Warnings,
            (None, Level::Note) => Self::Notes,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Breaking => "breaking change",
            Self::Errors => "error",
            Self::Risky => "risky change",
            Self::Warnings => "warning",
            Self::Compatible => "compatible change",
            Self::Notes => "note",
            Self::Docs => "documentation change",
            Self::Notices => "remark",
        }
    }
}

struct Section {
    heading: Heading,
    is_open: bool,
    /// How many findings or notices it stands for, including those that do not fit.
    total: usize,
    entries: Vec<CommentEntry>,
}

/// Those that are open come first.
fn sections(report: &Report) -> Vec<Section> {
    let paths = Paths::from_repository_root(report);
    let headings =
        group_by_key(report.distinct_findings().map(|finding| (Heading::of(finding), finding)));
    let section = |(heading, findings): (Heading, Vec<&Finding>)| {
        let is_open = heading <= Heading::Errors || findings.iter().any(|f| report.fails_on(f));
        let shown = fold::across_versions(findings.into_iter());
        let entries = match heading {
            Heading::Docs if !is_open => CommentEntry::for_each_subject(&shown),
            Heading::Docs | Heading::Compatible => shown
                .into_iter()
                .map(|first| CommentEntry::of(&FindingGroup::alone(first), &paths))
                .collect(),
            _ => fold::by_cause(report.command, shown)
                .iter()
                .map(|group| CommentEntry::of(group, &paths))
                .collect(),
        };
        Section::new(heading, is_open, entries)
    };
    let mut sections: Vec<_> = headings.into_iter().map(section).collect();
    let notices: Vec<_> =
        summary::notices(report, false).iter().map(|text| CommentEntry::plain(text)).collect();
    sections.push(Section::new(Heading::Notices, notices.len() <= FEW_NOTICES, notices));
    sections.sort_by_key(|section| !section.is_open);
    sections
}

/// Keeps the entries that fit, worst first, and then the extras that still do. Says what that leaves out.
fn fit(sections: &mut [Section], mut room: usize) -> Vec<String> {
    let mut take = |text: &str| room.checked_sub(text.len()).map(|rest| room = rest).is_some();
    let mut left_out = Vec::new();
    for section in sections.iter_mut() {
        section.entries.retain(|entry| take(&entry.text));
        let missing =
            section.total - section.entries.iter().map(|entry| entry.count).sum::<usize>();
        left_out.extend((missing > 0).then(|| count(missing, section.heading.noun())));
    }
    let mut extras = 0;
    for entry in sections.iter_mut().flat_map(|section| &mut section.entries) {
        extras += entry.extras.extract_if(.., |extra| !take(extra)).count();
    }
    left_out.extend((extras > 0).then(|| count(extras, "folded block") + " of examples or places"));
    left_out
}

impl Section {
    fn new(heading: Heading, is_open: bool, entries: Vec<CommentEntry>) -> Self {
        Self { heading, is_open, total: entries.iter().map(|entry| entry.count).sum(), entries }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.entries.is_empty() {
            return Ok(());
        }
        let title = count(self.total, self.heading.noun());
        match self.is_open {
            true => writeln!(out, "### {title}\n")?,
            false => writeln!(out, "<details><summary>{title}</summary>\n")?,
        }
        for CommentEntry { text, extras, .. } in &self.entries {
            write!(out, "{text}{}", extras.concat())?;
        }
        writeln!(out, "{}", if self.is_open { "" } else { "\n</details>\n" })
    }
}
