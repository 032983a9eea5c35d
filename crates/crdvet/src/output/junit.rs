//! JUnit XML: an entry for each case of a suite, or else for each finding and each clean file.

use std::io::{self, Write};

use crdvet_rules::FileId;
use foldhash::HashMap;

use super::paths::Paths;
use super::{message_with_help, mutation, printable};
use crate::report::Details;
use crate::{Finding, Report};

/// The cases of each file, sorted by its name.
type Suites<'a> = Vec<((&'a str, FileId), Vec<JunitCase<'a>>)>;

struct JunitCase<'a> {
    name: String,
    line: u32,
    findings: Vec<&'a Finding>,
    /// For a case of a suite.
    passed: Option<bool>,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (paths, mut suites) = (Paths::from_repository_root(report), cases(report));
    number_namesakes(&mut suites);
    let fails =
        |case: &&JunitCase<'_>| case.findings.iter().any(|finding| report.fails_on(finding));
    let all = || suites.iter().flat_map(|(_, cases)| cases);
    let (tests, failures) = (all().count(), all().filter(fails).count());
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<testsuites name="crdvet {}" tests="{tests}" failures="{failures}">"#,
        report.command.as_str()
    )?;
    for ((suite, file), cases) in &suites {
        let (suite, file) = (escaped(suite), escaped(paths.on_host(*file)));
        let (tests, failures) = (cases.len(), cases.iter().filter(fails).count());
        writeln!(
            out,
            r#"  <testsuite name="{suite}" tests="{tests}" failures="{failures}" errors="0">"#
        )?;
        for case in cases {
            let (name, line) = (escaped(&case.name), case.line);
            write!(
                out,
                r#"    <testcase name="{name}" classname="{suite}" file="{file}" line="{line}""#
            )?;
            let Some(first) = case.findings.first() else {
                // It could not run. The cause is a test case too.
                let is_unrun = case.passed == Some(false);
                writeln!(out, "{}", if is_unrun { "><skipped/></testcase>" } else { "/>" })?;
                continue;
            };
            let texts = case
                .findings
                .iter()
                .map(|finding| message_with_help(finding, &paths))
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
    write_score(report, out)?;
    writeln!(out, "</testsuites>")
}

/// A suite with no case, so that it changes no count. The gate and the survivors are findings.
fn write_score(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let Some(score) = report.score() else { return Ok(()) };
    writeln!(out, r#"  <testsuite name="mutation score" tests="0" failures="0" errors="0">"#)?;
    writeln!(out, "    <properties>")?;
    let counts = [
        ("noticed", score.noticed),
        ("survived", score.survived),
        ("equivalent", score.equivalent.len()),
    ];
    for (name, value) in counts
        .map(|(name, count)| (name, count as f64))
        .into_iter()
        .chain([("percent", score.percent())])
    {
        writeln!(out, r#"      <property name="{name}" value="{value}"/>"#)?;
    }
    let lines = [mutation::tally(score)].into_iter().chain(mutation::notices(report));
    let text = lines.map(|line| escaped(&line)).collect::<Vec<_>>().join("\n");
    writeln!(out, "    </properties>\n    <system-out>{text}</system-out>\n  </testsuite>")
}

fn cases(report: &Report) -> Suites<'_> {
    let named = |file: FileId| (report.names.get(file), file);
    let mut suites: HashMap<_, Vec<JunitCase<'_>>> =
        report.files.iter().map(|file| (named(*file), Vec::new())).collect();
    if let Details::Cases { cases, .. } = &report.details {
        suites.clear();
        for (file, case) in cases {
            let entry = JunitCase {
                name: case.name.clone(),
                line: case.line,
                findings: Vec::new(),
                passed: Some(case.passed),
            };
            suites.entry(named(*file)).or_default().push(entry);
        }
    }
    for finding in &report.findings {
        // A finding belongs to the failed case in whose lines it lies.
        let cases = suites.entry(named(finding.file)).or_default();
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
        let case = JunitCase {
            name: about.collect::<Vec<_>>().join(" "),
            line: finding.line(),
            findings: vec![finding],
            passed: None,
        };
        cases.push(case);
    }
    let mut suites = Vec::from_iter(suites);
    suites.sort_by_key(|(file, _)| *file);
    for ((file, _), cases) in suites.iter_mut().filter(|(_, cases)| cases.is_empty()) {
        cases.push(JunitCase {
            name: (*file).to_owned(),
            line: 1,
            findings: Vec::new(),
            passed: None,
        });
    }
    suites
}

/// GitLab shows only the first of the cases with one class and name, and some of its releases compare only their
/// letters and digits (`Gitlab::Ci::Reports::TestCase`).
fn number_namesakes(suites: &mut Suites<'_>) {
    let mut uses = HashMap::<String, usize>::default();
    for ((suite, _), cases) in suites {
        for case in cases {
            loop {
                let key = format!("{suite}_{}", case.name);
                let key = key.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
                match uses.entry(key).and_modify(|count| *count += 1).or_insert(1) {
                    1 => break,
                    number => case.name += &format!(" ({number})"),
                }
            }
        }
    }
}

fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
