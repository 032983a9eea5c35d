//! SARIF 2.1.0, within what GitHub's code scanning takes.

mod line_hash;

use std::cmp::Reverse;
use std::fmt::Write as _;
use std::io::{self, Write};

use crdvet_project::disk::read_limited;
use crdvet_rules::words::{count, grouped, shortened};
use crdvet_rules::{Excerpt, FileId, Rule};
use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::paths::Paths;
use super::{message_with_help, rules_of, summary};
use crate::{Finding, Report};
use line_hash::LineHashes;

/// GitHub rejects a run with more.
const MOST_RESULTS: usize = 25_000;
const LONGEST_DESCRIPTION: usize = 999;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (mut findings, mut notices) =
        (report.distinct_findings().collect::<Vec<_>>(), summary::notices(report, false));
    if findings.len() > MOST_RESULTS {
        findings.sort_by_key(|finding| Reverse(finding.level));
        let left_out = count(findings.split_off(MOST_RESULTS).len(), "finding");
        notices.push(format!(
            "left out {left_out}, the mildest: GitHub takes {} results; --format json has them all",
            grouped(MOST_RESULTS as u64)
        ));
    }
    let rules = rules_of(&findings);
    let paths = Paths::from_repository_root(report);
    let result = |(finding, alert): (&&Finding, String)| {
        result(finding, rules.partition_point(|rule| rule.id < finding.rule()), alert, &paths)
    };
    let results = findings.iter().zip(alert_names(&findings, report)).map(result);
    let notice = |text: &String| json!({"level": "note", "message": message(text)});
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "crdvet",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().copied().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notices.iter().map(notice).collect::<Vec<_>>(),
            }],
            "results": results.collect::<Vec<_>>(),
        }],
    });
    super::write_json(&log, out)
}

/// GitHub tracks a result across runs by the hash of its line. Our fingerprint is used instead where the
/// line is not on disk, or where it has a second result of the rule, which GitHub would merge.
fn alert_names(findings: &[&Finding], report: &Report) -> Vec<String> {
    let mut by_file = HashMap::<_, Vec<_>>::default();
    for (position, finding) in findings.iter().enumerate() {
        by_file.entry(finding.edited_file()).or_default().push(position);
    }
    let mut names = vec![String::new(); findings.len()];
    for (file, positions) in by_file {
        let on_disk =
            report.work_tree.get(&file).filter(|file| file.has_same_lines && file.path.is_file());
        let bytes = on_disk.and_then(|on_disk| read_limited(&on_disk.path).ok());
        let hashes = bytes.map(|bytes| LineHashes::of(&String::from_utf8_lossy(&bytes)));
        let (mut taken, mut occurrences) = (HashSet::default(), HashMap::<_, usize>::default());
        for position in positions {
            let finding = findings[position];
            let line = finding.edited_place().1.line;
            let is_first = taken.insert((finding.rule(), line));
            let of_line = hashes.as_ref().filter(|_| is_first).and_then(|hashes| hashes.get(line));
            names[position] = of_line.unwrap_or_else(|| {
                let occurrence = occurrences.entry(finding.fingerprint()).or_default();
                *occurrence += 1;
                format!("{}:{occurrence}", finding.fingerprint())
            });
        }
    }
    names
}

fn rule(rule: &Rule) -> Value {
    let opening = rule.explanation().split("\n\n").next().unwrap_or_default().replace('\n', " ");
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.title()},
        "fullDescription": {"text": shortened(&opening, LONGEST_DESCRIPTION)},
        "help": {"text": rule.explanation(), "markdown": rule.explanation()},
        "defaultConfiguration": {"level": rule.level.as_str()},
    })
}

fn result(finding: &Finding, rule_index: usize, alert: String, paths: &Paths<'_>) -> Value {
    let related = finding.facts.related.iter();
    let related = related
        .map(|related| (related.file.unwrap_or(finding.file), &related.place, &*related.label));
    let generated = finding.source().map(|_| (finding.file, &finding.facts.place, "generated"));
    let can_be_opened = |file| {
        paths.has_same_lines(file) || file == finding.edited_file() && !paths.is_stand_in(file)
    };
    let related = related.chain(generated).filter(|(file, ..)| can_be_opened(*file));
    let related = related.enumerate().map(|(id, (file, place, label))| {
        json!({"id": id, "physicalLocation": location(file, place, paths), "message": message(label)})
    });
    let place = location(finding.edited_file(), finding.edited_place().1, paths);
    json!({
        "ruleId": finding.rule(),
        "ruleIndex": rule_index,
        "level": finding.level.as_str(),
        "message": message(&message_with_help(finding, paths)),
        "locations": [{"physicalLocation": place}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"crdvet/v1": finding.fingerprint(), "primaryLocationLineHash": alert},
    })
}

/// SARIF reads `{0}` in plain text as a placeholder (3.11.5), and `[text](target)` as a link (3.11.6).
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

fn location(file: FileId, place: &Excerpt, paths: &Paths<'_>) -> Value {
    let place = if paths.is_stand_in(file) { &Excerpt::unread() } else { place };
    let marked = place.text.get(place.marked.clone()).map_or(0, |text| text.chars().count() as u32);
    json!({
        "artifactLocation": {"uri": uri(paths.on_host(file))},
        "region": {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.line,
            "endColumn": place.column + marked,
        },
    })
}

fn uri(path: &str) -> String {
    path.bytes().fold(String::new(), |mut uri, byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
        let _ = if is_plain { write!(uri, "{}", byte as char) } else { write!(uri, "%{byte:02X}") };
        uri
    })
}
