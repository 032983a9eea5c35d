//! How the printers show the changes that `diff` and `drift` find.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;

use crdvet_diff::Updates;
use crdvet_rules::words::count;
use crdvet_rules::{ChangeClass, ChangeVerdict, Level, PackedValue};
use foldhash::HashMap;
use serde::Serialize;

use super::paths::Paths;
use super::text::{Colour, Printer};
use super::{group_by_key, printable};
use crate::{Finding, Report, fold};

/// The `change` of a finding in the JSON format.
#[derive(Serialize)]
pub(super) struct Json<'a> {
    class: &'a str,
    hurts: Vec<&'a str>,
    /// `all`, or the field that an update must change in order to fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    failing_updates: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a PackedValue>,
    /// In place of `witness`, where only an update shows the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    transition: Option<Transition<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'a str>,
}

#[derive(Serialize)]
struct Transition<'a> {
    from: &'a PackedValue,
    to: &'a PackedValue,
}

impl<'a> Json<'a> {
    pub fn of(change: &'a ChangeVerdict) -> Self {
        let witness = change.witness.as_ref();
        Self {
            class: change.class.as_str(),
            hurts: change.hurts.names().collect(),
            failing_updates: change.updates.as_ref().map(|updates| match updates {
                Updates::All => "all",
                Updates::Touching(field) => field,
            }),
            witness: witness
                .filter(|witness| witness.before.is_none())
                .map(|witness| &witness.object),
            transition: witness.and_then(|witness| {
                Some(Transition { from: witness.before.as_ref()?, to: &witness.object })
            }),
            outcome: witness.map(|witness| witness.outcome.as_str()),
        }
    }
}

pub(super) fn class(finding: &Finding) -> Option<ChangeClass> {
    finding.facts.change.as_ref().map(|change| change.class)
}

pub(super) fn is_documentation(finding: &Finding) -> bool {
    class(finding) == Some(ChangeClass::Docs)
}

/// Whether the text format gives a finding a line at most, unless it is verbose.
pub(super) fn is_brief(finding: &Finding) -> bool {
    finding.level == Level::Note
        && class(finding).is_some_and(|class| class <= ChangeClass::Compatible)
}

/// The class of the worst change to each subject.
fn worst_classes<'r>(
    findings: impl Iterator<Item = &'r Finding>,
) -> HashMap<&'r str, Option<ChangeClass>> {
    let mut worst = HashMap::default();
    for finding in findings {
        let so_far = worst.entry(finding.subject()).or_default();
        *so_far = class(finding).max(*so_far);
    }
    worst
}

/// How many of a subject's changes to documentation get a line, where they fail the run.
const MOST_NAMED_DOCS: usize = 10;

/// A line for each compatible change. Changes to documentation are only counted, unless they fail the run.
pub(super) fn write_brief(
    printer: &mut Printer<'_>,
    report: &Report,
    paths: &Paths<'_>,
) -> io::Result<()> {
    let brief = report.findings.iter().filter(|finding| is_brief(finding));
    for (subject, findings) in group_by_key(brief.map(|finding| (finding.subject(), finding))) {
        printer.print(&printer.paint(Colour::Strong, printable(subject)))?;
        let classed =
            findings.into_iter().filter_map(|finding| Some((Reverse(class(finding)?), finding)));
        for (Reverse(class), findings) in group_by_key(classed) {
            let label = printer.paint(Colour::Level(Level::Note), format_args!("{class}:"));
            let changes = fold::across_versions(findings.into_iter());
            let named = match class {
                ChangeClass::Docs if report.fails_on(changes[0].finding) => MOST_NAMED_DOCS,
                ChangeClass::Docs => 0,
                _ => usize::MAX,
            };
            for shown in changes.iter().take(named) {
                let place = paths.edited_place(shown.finding);
                let places = [shown.versions(), vec![&place]].concat().join(", ");
                let line = format!("{} ({places})", shown.finding.facts.headline);
                printer.print(&format!("  {label} {}", printable(&line)))?;
            }
            if changes.len() > named {
                let noun = if named == 0 { "change" } else { "more change" };
                printer.print(&format!(
                    "  {label} {} to descriptions and other documentation (--verbose lists them)",
                    count(changes.len() - named, noun)
                ))?;
            }
        }
        printer.print("")?;
    }
    Ok(())
}

/// For example `12 CRDs: 6 unchanged, 2 docs only, 4 compatible`, each by its worst change.
pub(super) fn tally(report: &Report, compared: &BTreeSet<String>) -> Option<String> {
    let subjects = worst_classes(report.findings.iter());
    let accepted = worst_classes(report.hidden.accepted.iter().map(|(finding, _)| finding));
    let worst = |crd: &String| subjects.get(crd.as_str()).copied().flatten();
    let is_accepted = |crd: &&String| {
        accepted.contains_key(crd.as_str()) && worst(crd) < Some(ChangeClass::Risky)
    };
    let is_hiding = report.hidden.ignored + report.hidden.in_baseline > 0;
    let classes = [None].into_iter().chain(ChangeClass::ALL.map(Some));
    let counts = classes.filter_map(|class| {
        let number = compared.iter().filter(|crd| worst(crd) == class && !is_accepted(crd)).count();
        let name = match class {
            None if is_hiding => "with nothing new",
            None => "unchanged",
            Some(ChangeClass::Docs) => "docs only",
            Some(class) => class.as_str(),
        };
        (number > 0).then(|| format!("{number} {name}"))
    });
    let accepted = Some(compared.iter().filter(is_accepted).count()).filter(|number| *number > 0);
    let counts: Vec<_> =
        counts.chain(accepted.map(|number| format!("{number} with accepted changes"))).collect();
    (!counts.is_empty()).then(|| format!("{}: {}", count(compared.len(), "CRD"), counts.join(", ")))
}
