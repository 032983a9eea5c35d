//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use crdvet_rules::Level;
use crdvet_rules::words::count;

use super::paths::Paths;
use super::{escape_runner_commands, printable, summary};
use crate::Report;
use crate::fold::{self, RepeatedFinding};

/// The runner keeps this many of each level for a step, and drops the rest in silence
/// (actions/runner, `ExecutionContext.AddIssue`).
const MOST_KEPT: usize = 10;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let paths = Paths::from_repository_root(report);
    let mut log = Vec::new();
    for (level, command) in
        [(Level::Error, "error"), (Level::Warning, "warning"), (Level::Note, "notice")]
    {
        let findings = report.distinct_findings().filter(|finding| finding.level == level);
        let all = most_informative_first(report, fold::by_source_line(findings));
        // The last annotation counts the rest.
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
        log.extend(rest.iter().map(|RepeatedFinding { finding, .. }| {
            let place = paths.edited_place(finding);
            format!("{place}: {level}[{}]: {}", finding.rule(), finding.message())
        }));
    }
    log.extend(summary::notices(report, false));
    log.extend(summary::closing_lines(report));
    log.iter()
        .try_for_each(|line| writeln!(out, "crdvet: {}", escape_runner_commands(&printable(line))))
}

/// If not all fit, each cause gets one annotation before any gets a second, and documentation comes
/// last.
fn most_informative_first<'r>(
    report: &Report,
    all: Vec<RepeatedFinding<'r>>,
) -> Vec<RepeatedFinding<'r>> {
    if all.len() <= MOST_KEPT {
        return all;
    }
    let (mut firsts, mut others) = (Vec::new(), Vec::new());
    for group in fold::by_cause(report.command, all) {
        firsts.push(group.first);
        others.extend(group.others);
    }
    let mut seen = foldhash::HashSet::default();
    let (mut ranked, same_headline): (Vec<_>, Vec<_>) = firsts
        .into_iter()
        .partition(|shown| seen.insert((shown.finding.rule(), &shown.finding.facts.headline)));
    ranked.extend(same_headline.into_iter().chain(others));
    ranked.sort_by_key(|shown| super::changes::is_documentation(shown.finding));
    ranked
}

fn annotate(
    command: &str,
    shown: &RepeatedFinding<'_>,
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
