//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use crdvet_rules::Level;
use crdvet_rules::words::count;

use super::paths::Paths;
use super::repeats::{self, Shown};
use super::{alike, no_command, printable, summary};
use crate::Report;
use crate::ordering::Arrange;

/// The runner keeps this many of each level for a step, and drops the rest in silence
/// (actions/runner, `ExecutionContext.AddIssue`).
const MOST_KEPT: usize = 10;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let paths = Paths::from_the_top(report);
    let mut log = Vec::new();
    for (level, command) in
        [(Level::Error, "error"), (Level::Warning, "warning"), (Level::Note, "notice")]
    {
        let findings = report.distinct_findings().filter(|finding| finding.level == level);
        let all = most_telling_first(report, repeats::once_for_each_line(findings));
        // The last place goes to the count of the rest.
        let (kept, rest) =
            all.split_at(if all.len() > MOST_KEPT { MOST_KEPT - 1 } else { all.len() });
        kept.iter().try_for_each(|shown| annotate(command, shown, &paths, out))?;
        if !rest.is_empty() {
            let more = count(rest.len(), &format!("more {level}"));
            writeln!(
                out,
                "::{command} title=crdvet::{more} in this step's log; GitHub shows {MOST_KEPT} of each level"
            )?;
        }
        log.extend(rest.iter().map(|Shown { finding, .. }| {
            let place = paths.edited_place(finding);
            format!("{place}: {level}[{}]: {}", finding.rule(), finding.message())
        }));
    }
    log.extend(summary::notices(report, false));
    log.extend(summary::closing_lines(report));
    log.iter().try_for_each(|line| writeln!(out, "crdvet: {}", no_command(&printable(line))))
}

/// Where not all fit: one for each cause before a second of any, and documentation last.
fn most_telling_first<'r>(report: &Report, all: Vec<Shown<'r>>) -> Vec<Shown<'r>> {
    if all.len() <= MOST_KEPT {
        return all;
    }
    let (mut firsts, mut others) = (Vec::new(), Vec::new());
    for group in alike::by_cause(report, all) {
        firsts.push(group.first);
        others.extend(group.others);
    }
    let mut seen = foldhash::HashSet::default();
    let (mut ranked, again): (Vec<_>, Vec<_>) = firsts
        .into_iter()
        .partition(|own| seen.insert((own.finding.rule(), &own.finding.facts.headline)));
    ranked.extend(again.into_iter().chain(others));
    ranked.arrange_by_key(|own| super::changes::is_documentation(own.finding));
    ranked
}

fn annotate(
    command: &str,
    shown: &Shown<'_>,
    paths: &Paths<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let finding = shown.finding;
    let (file, line) = paths.anchor(finding);
    let (line, column) = line.map_or((1, 1), |line| (line, finding.edited_place().1.column));
    let (file, title, text) = (property(file), property(finding.rule()), data(&shown.text(paths)));
    writeln!(out, "::{command} file={file},line={line},col={column},title={title}::{text}")
}

fn data(text: &str) -> String {
    text.split('\n').map(|line| printable(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
