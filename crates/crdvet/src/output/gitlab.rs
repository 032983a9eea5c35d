//! GitLab's code quality report.

use std::io::{self, Write};

use crdvet_rules::Level;
use foldhash::HashMap;
use serde_json::json;

use super::paths::Paths;
use crate::Report;
use crate::fold::{self, RepeatedFinding};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let paths = Paths::from_repository_root(report);
    // GitLab shows only one of the findings that share a fingerprint.
    let mut seen = HashMap::<String, usize>::default();
    let issue = |shown: &RepeatedFinding<'_>| {
        let finding = shown.finding;
        let (file, line) = paths.anchor(finding);
        let mut fingerprint = finding.fingerprint();
        let repeats = seen.entry(fingerprint.clone()).and_modify(|count| *count += 1).or_default();
        if *repeats > 0 {
            fingerprint = format!("{fingerprint}-{repeats}");
        }
        json!({
            "check_name": finding.rule(),
            "description": shown.text(&paths),
            "fingerprint": fingerprint,
            "severity": match finding.level {
                Level::Error => "major",
                Level::Warning => "minor",
                Level::Note => "info",
            },
            "location": {"path": file, "lines": {"begin": line.unwrap_or(1)}},
        })
    };
    super::write_json(
        &fold::by_source_line(report.distinct_findings()).iter().map(issue).collect::<Vec<_>>(),
        out,
    )
}
