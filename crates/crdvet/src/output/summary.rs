//! The closing lines that the formats for people share.

use std::collections::BTreeMap;

use crdvet_rules::Level;
use crdvet_rules::words::{count, grouped};

use crate::Report;
use crate::report::{Details, ObjectReport, Outcome};

/// For example `2 errors and 1 warning in 3 files (3 documents; 1 file skipped)`.
pub(super) fn closing_line(report: &Report) -> String {
    let levels =
        [Level::Error, Level::Warning, Level::Note].map(|level| (report.count(level), level));
    let found: Vec<_> =
        levels.iter().filter(|(n, _)| *n > 0).map(|(n, level)| count(*n, level.as_str())).collect();
    let found = match found.split_last() {
        None => "no findings".to_owned(),
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    };
    let mut asides = vec![count(report.documents, "document")];
    let held_back = [
        (report.skipped.len(), "file", "skipped"),
        (report.hidden.ignored, "finding", "ignored"),
        (report.hidden.in_baseline, "finding", "in the baseline"),
    ];
    let held_back = held_back.iter().filter(|(n, ..)| *n > 0);
    asides.extend(held_back.map(|(n, noun, how)| format!("{} {how}", count(*n, noun))));
    format!("{found} in {} ({})", count(report.files.len(), "file"), asides.join("; "))
}

/// What a command counts beside its findings, such as `3 objects: 2 accepted, 1 refused`.
pub(super) fn tally(report: &Report) -> Option<String> {
    match &report.details {
        Details::None => super::changes::tally(report),
        Details::Cases { cases, coverage } => {
            let passed = cases.iter().filter(|case| case.passed).count();
            let coverage = coverage.iter().map(|coverage| {
                let (covered, total) =
                    (grouped(coverage.covered() as u64), count(coverage.total, "constraint"));
                format!("; {covered} of {total} made to fail ({}%)", coverage.percent())
            });
            let (passed, failed) = (grouped(passed as u64), grouped((cases.len() - passed) as u64));
            Some(format!(
                "{}: {passed} passed, {failed} failed{}",
                count(cases.len(), "case"),
                coverage.collect::<String>()
            ))
        }
        Details::Objects(objects) => {
            let mut counts = BTreeMap::<_, u64>::new();
            objects.iter().for_each(|object| *counts.entry(verdict(object)).or_default() += 1);
            let counts: Vec<_> =
                counts.iter().map(|(verdict, n)| format!("{} {verdict}", grouped(*n))).collect();
            (!objects.is_empty())
                .then(|| format!("{}: {}", count(objects.len(), "object"), counts.join(", ")))
        }
    }
}

pub(super) fn verdict(object: &ObjectReport) -> &'static str {
    match object.outcome {
        Outcome::Accepted { .. } => "accepted",
        Outcome::Refused => "refused",
        Outcome::Unknown { .. } => "unknown",
        Outcome::Health { status, .. } => status,
        Outcome::HealthError { .. } => "Unknown",
    }
}

/// Things to know that are no finding. Unless `verbose`, the skipped files that nobody would miss are only counted.
pub(super) fn notices(report: &Report, verbose: bool) -> Vec<String> {
    let mut lines = report.notices.clone();
    if let Details::Cases { coverage: Some(coverage), .. } = &report.details {
        lines.extend(coverage.uncovered.iter().map(|target| {
            let (file, line, field) = (&target.file, target.place.line, &target.field);
            format!("{file}:{line}: no case makes {field} fail {}", target.constraint)
        }));
    }
    let mut unlisted = BTreeMap::<_, usize>::new();
    for skipped in &report.skipped {
        if verbose || skipped.is_named {
            let help = skipped.reason.help().map(|help| format!("; {help}")).unwrap_or_default();
            lines.push(format!("skipped: {skipped}{help}"));
        } else if skipped.reason.is_remarkable() {
            *unlisted.entry(skipped.reason.description()).or_default() += 1;
        }
    }
    let unlisted = unlisted.iter();
    lines.extend(unlisted.map(|(what, n)| {
        format!("skipped as {what}: {}, which --verbose lists", count(*n, "file"))
    }));
    let unused = report.hidden.unused_ignores.iter();
    lines.extend(
        unused.map(|ignore| format!("{}:{}: {}", ignore.file, ignore.line, ignore.message)),
    );
    lines.extend(report.hidden.fixed.iter().map(|entry| {
        let field = entry.field.iter().map(|field| format!(" at {field}")).collect::<String>();
        format!("fixed since the baseline: {} in {}{field}", entry.rule, entry.subject)
    }));
    lines
}
