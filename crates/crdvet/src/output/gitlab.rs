//! GitLab's code quality report.

use std::io::{self, Write};

use crdvet_rules::Level;
use foldhash::HashMap;
use serde_json::json;

use super::{message_with_help, portable_path};
use crate::{Finding, Report};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // GitLab shows only one of the findings that share a fingerprint.
    let mut seen = HashMap::<String, usize>::default();
    let issue = |finding: &Finding| {
        let mut fingerprint = finding.fingerprint();
        let repeats = seen.entry(fingerprint.clone()).and_modify(|count| *count += 1).or_default();
        if *repeats > 0 {
            fingerprint = format!("{fingerprint}-{repeats}");
        }
        json!({
            "check_name": finding.rule(),
            "description": message_with_help(finding),
            "fingerprint": fingerprint,
            "severity": match finding.level {
                Level::Error => "major",
                Level::Warning => "minor",
                Level::Note => "info",
            },
            "location": {"path": portable_path(finding.file()), "lines": {"begin": finding.line()}},
        })
    };
    super::write_json(&report.findings.iter().map(issue).collect::<Vec<_>>(), out)
}
