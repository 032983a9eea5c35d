//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use crdvet_rules::Level;

use super::{portable_path, printable, same_source, summary};
use crate::Report;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for shown in same_source::once_each(report.distinct_findings()) {
        let finding = shown.finding;
        let (file, place) = finding.edited_place();
        let command = match finding.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let (file, title) = (property(&portable_path(file)), property(finding.rule()));
        let (line, column, text) = (place.line, place.column, data(&shown.text()));
        writeln!(out, "::{command} file={file},line={line},col={column},title={title}::{text}")?;
    }
    // A runner acts on `::` only at the start of a line, and on the older `##[` anywhere in one.
    for line in summary::notices(report, false).into_iter().chain(summary::tally(report)) {
        writeln!(out, "crdvet: {}", printable(&line).replace("##[", "## ["))?;
    }
    writeln!(out, "crdvet: {}", summary::closing_line(report))
}

fn data(text: &str) -> String {
    text.split('\n').map(|line| printable(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
