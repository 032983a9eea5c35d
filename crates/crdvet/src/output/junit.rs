//! JUnit XML: an entry for each case of a suite, or else for each finding and each clean file.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{message_with_help, printable};
use crate::report::Details;
use crate::{Finding, Report};

struct Case<'a> {
    name: String,
    line: u32,
    findings: Vec<&'a Finding>,
    /// For a case of a suite.
    passed: Option<bool>,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let suites = cases(report);
    let fails = |case: &&Case<'_>| case.findings.iter().any(|finding| report.fails_on(finding));
    let (tests, failures) =
        (suites.values().flatten().count(), suites.values().flatten().filter(fails).count());
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<testsuites name="crdvet {}" tests="{tests}" failures="{failures}">"#,
        report.command.as_str()
    )?;
    for (file, cases) in &suites {
        let (file, tests, failures) =
            (escaped(file), cases.len(), cases.iter().filter(fails).count());
        writeln!(
            out,
            r#"  <testsuite name="{file}" tests="{tests}" failures="{failures}" errors="0">"#
        )?;
        for case in cases {
            let (name, line) = (escaped(&case.name), case.line);
            write!(
                out,
                r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{line}""#
            )?;
            let Some(first) = case.findings.first() else {
                // It could not run, for a cause that has an entry of its own.
                let is_unrun = case.passed == Some(false);
                writeln!(out, "{}", if is_unrun { "><skipped/></testcase>" } else { "/>" })?;
                continue;
            };
            let texts = case
                .findings
                .iter()
                .map(|finding| message_with_help(finding))
                .collect::<Vec<_>>()
                .join("\n");
            let body = texts.lines().map(escaped).collect::<Vec<_>>().join("\n");
            if fails(&case) {
                let (message, rule) = (escaped(&first.facts.headline), first.rule());
                writeln!(
                    out,
                    ">\n      <failure message=\"{message}\" type=\"{rule}\">{body}</failure>"
                )?;
            } else {
                writeln!(out, ">\n      <system-out>{}: {body}</system-out>", first.level)?;
            }
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn cases(report: &Report) -> BTreeMap<&str, Vec<Case<'_>>> {
    let mut suites: BTreeMap<_, Vec<_>> =
        report.file_names().map(|file| (file, Vec::new())).collect();
    if let Details::Cases { cases, .. } = &report.details {
        suites.clear();
        for (file, case) in cases {
            let entry = Case {
                name: case.name.clone(),
                line: case.line,
                findings: Vec::new(),
                passed: Some(case.passed),
            };
            suites.entry(report.names.get(*file)).or_default().push(entry);
        }
    }
    for finding in &report.findings {
        // A finding belongs to the failed case in whose lines it lies.
        let cases = suites.entry(finding.file()).or_default();
        let started =
            cases.partition_point(|case| case.passed.is_some() && case.line <= finding.line());
        if let Some(case) = cases[..started].last_mut().filter(|case| case.passed == Some(false)) {
            case.findings.push(finding);
            continue;
        }
        let about = [finding.rule(), finding.subject()]
            .into_iter()
            .chain(finding.api_version())
            .chain(finding.field());
        let case = Case {
            name: about.collect::<Vec<_>>().join(" "),
            line: finding.line(),
            findings: vec![finding],
            passed: None,
        };
        cases.push(case);
    }
    for (file, cases) in suites.iter_mut().filter(|(_, cases)| cases.is_empty()) {
        cases.push(Case { name: (*file).to_owned(), line: 1, findings: Vec::new(), passed: None });
    }
    suites
}

pub(super) fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
