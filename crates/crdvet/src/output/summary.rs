//! The closing lines that the formats for people share.

use crdvet_rules::words::{count, enumerated, grouped};
use crdvet_rules::{JudgedObject, Level, Outcome};

use super::count_each;
use crate::report::{Counts, Details, StoredObject};
use crate::{Finding, Report};

pub(super) fn closing_lines(report: &Report) -> impl Iterator<Item = String> {
    tally(report).into_iter().chain([closing_line(report)])
}

/// For example `2 errors and 1 warning in 3 files (3 documents; 1 file skipped); checked 2 CRDs for
/// Kubernetes 1.35-1.37, with .crdvet.yaml`.
pub(crate) fn closing_line(report: &Report) -> String {
    closing_line_for(report, &report.distinct_findings().collect::<Vec<_>>())
}

/// The findings that are not `listed` count as repeats.
pub(super) fn closing_line_for(report: &Report, listed: &[&Finding]) -> String {
    let found = by_level(listed);
    let mut asides = vec![count(report.documents, "document")];
    let held_back = [
        (report.skipped.len(), "file", "skipped"),
        (report.findings.len() - listed.len(), "finding", "repeated in copies"),
        (report.hidden.ignored, "finding", "ignored"),
        (report.hidden.in_baseline, "finding", "in the baseline"),
    ];
    let held_back = held_back.iter().filter(|(n, ..)| *n > 0);
    asides.extend(held_back.map(|(n, noun, how)| format!("{} {how}", count(*n, noun))));
    let (files, asides) = (count(report.files.len(), "file"), asides.join("; "));
    let config = report.config.as_ref().map_or("no config".into(), |file| file.to_string_lossy());
    let (crds, releases, config) =
        (what_was_checked(report), report.releases, super::printable(&config));
    format!(
        "{found} in {files} ({asides}); checked {crds} for Kubernetes {releases}, with {config}"
    )
}

/// For example `2 CRDs and 12 objects (9 with no schema)`.
fn what_was_checked(report: &Report) -> String {
    let Counts { models, objects, objects_without_schema } = report.counts;
    let without_schema = match objects_without_schema {
        0 => String::new(),
        some => format!(" ({} with no schema)", grouped(some as u64)),
    };
    let parts = [
        (report.crds > 0 || models + objects == 0).then(|| count(report.crds, "CRD")),
        (models > 0).then(|| count(models, "OpenAPI model")),
        (objects > 0).then(|| count(objects, "object") + &without_schema),
    ];
    enumerated(&Vec::from_iter(parts.into_iter().flatten()))
}

/// For example `2 errors and 1 warning`.
pub(crate) fn by_level(findings: &[&Finding]) -> String {
    let count_of = |level| findings.iter().filter(|finding| finding.level == level).count();
    let levels = [Level::Error, Level::Warning, Level::Note].map(|level| (count_of(level), level));
    let found: Vec<_> =
        levels.iter().filter(|(n, _)| *n > 0).map(|(n, level)| count(*n, level.as_str())).collect();
    if found.is_empty() { "no findings".to_owned() } else { enumerated(&found) }
}

/// What a command counts beside its findings, such as `3 objects: 2 accepted, 1 refused`.
pub(super) fn tally(report: &Report) -> Option<String> {
    match &report.details {
        Details::None => None,
        Details::Compared(crds) => {
            let parts = super::changes::tally(report, crds)
                .into_iter()
                .chain(report.stored.as_deref().map(stored_tally));
            parts.reduce(|crds, objects| format!("{crds}; {objects}"))
        }
        Details::Cases { cases, left_out, coverage, score } => {
            let left_out = match left_out.len() {
                0 => String::new(),
                more => format!("; {} more left out", grouped(more as u64)),
            };
            let passed = cases.iter().filter(|(_, case)| case.passed).count();
            let coverage = coverage.iter().map(|coverage| {
                let (covered, total) =
                    (grouped(coverage.covered() as u64), count(coverage.total, "constraint"));
                format!("; {covered} of {total} made to fail ({}%)", coverage.percent())
            });
            let score = score.iter().map(|score| format!("; {}", super::mutation::tally(score)));
            let (passed, failed) = (grouped(passed as u64), grouped((cases.len() - passed) as u64));
            Some(format!(
                "{}: {passed} passed, {failed} failed{left_out}{}",
                count(cases.len(), "case"),
                coverage.chain(score).collect::<String>()
            ))
        }
        Details::Objects(objects) => {
            let counts = count_each(objects.iter().map(|(_, object)| verdict(object)));
            let counts: Vec<_> = counts
                .iter()
                .map(|(verdict, n)| format!("{} {verdict}", grouped(*n as u64)))
                .collect();
            (!objects.is_empty())
                .then(|| format!("{}: {}", count(objects.len(), "object"), counts.join(", ")))
        }
    }
}

/// For example `6 stored objects: 2 invalid, 4 unaffected`.
fn stored_tally(objects: &[StoredObject]) -> String {
    let counts = count_each(objects.iter().map(|object| object.outcome));
    let counts: Vec<_> = counts
        .iter()
        .rev()
        .map(|(outcome, n)| format!("{} {}", grouped(*n as u64), outcome.as_str()))
        .collect();
    let counts = if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) };
    count(objects.len(), "stored object") + &counts
}

pub(super) fn verdict(object: &JudgedObject) -> &'static str {
    match object.outcome {
        Outcome::Accepted { .. } => "accepted",
        Outcome::Refused => "refused",
        Outcome::Unknown { .. } | Outcome::Undecided { .. } => "unknown",
        Outcome::Health { status, .. } => status,
        Outcome::HealthError { .. } => "Unknown",
    }
}

/// Remarks that are not findings. Unless `verbose`, files that were skipped but not named are only
/// counted.
pub(super) fn notices(report: &Report, verbose: bool) -> Vec<String> {
    let mut lines = report.notices.clone();
    if let Details::Cases { coverage: Some(coverage), .. } = &report.details {
        lines.extend(coverage.uncovered.iter().map(|target| {
            let (file, line, field) = (report.names.get(target.file), target.line, &target.field);
            format!("{file}:{line}: no case makes {field} fail {}", target.constraint)
        }));
    }
    lines.extend(super::mutation::notices(report));
    lines.extend(report.hidden.accepted.iter().map(|(finding, reason)| {
        let (file, place) = finding.edited_place();
        let (subject, headline) = (finding.subject(), &finding.facts.headline);
        format!("accepted: {headline}, in {subject} ({file}:{}); reason: {reason}", place.line)
    }));
    let mut unlisted = Vec::new();
    for skipped in &report.skipped {
        if verbose || skipped.is_named {
            let help = skipped.reason.help().map(|help| format!("; {help}")).unwrap_or_default();
            let sentence = skipped.reason.sentence(report.names.get(skipped.file));
            lines.push(format!("skipped: {sentence}{help}"));
        } else if skipped.reason.is_remarkable() {
            unlisted.push(skipped.reason.description());
        }
    }
    lines.extend(count_each(unlisted.into_iter()).iter().map(|(what, n)| {
        format!("skipped as {what}: {}, which --verbose lists", count(*n, "file"))
    }));
    lines.extend(super::guesses::notices(report, verbose));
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
