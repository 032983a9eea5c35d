//! SARIF 2.1.0.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use crdvet_rules::{Excerpt, Rule};
use serde_json::{Value, json};

use super::{message_with_help, portable_path, summary};
use crate::{Finding, Report};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rules: BTreeMap<_, _> =
        report.findings.iter().map(|f| (f.facts.rule.id, f.facts.rule)).collect();
    let ids: Vec<_> = rules.keys().copied().collect();
    let result =
        |finding: &Finding| result(finding, ids.partition_point(|id| *id < finding.rule()));
    let notice = |text| json!({"level": "note", "message": {"text": text}});
    let notices: Vec<_> = summary::notices(report, false).into_iter().map(notice).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "crdvet",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_values().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notices}],
            "results": report.distinct_findings().map(result).collect::<Vec<_>>(),
        }],
    });
    super::write_json(&log, out)
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.title()},
        "help": {"text": rule.explanation(), "markdown": rule.explanation()},
        "defaultConfiguration": {"level": rule.level.as_str()},
    })
}

fn result(finding: &Finding, rule_index: usize) -> Value {
    let related = finding.facts.related.iter().enumerate().map(|(id, related)| {
        let file = finding.file_of(related);
        json!({"id": id, "physicalLocation": location(file, &related.place), "message": message(&related.label)})
    });
    let generated = finding.source().map(|_| {
        let place = location(finding.file(), &finding.facts.place);
        json!({"id": finding.facts.related.len(), "physicalLocation": place, "message": message("generated")})
    });
    let (file, place) = finding.edited_place();
    json!({
        "ruleId": finding.rule(),
        "ruleIndex": rule_index,
        "level": finding.level.as_str(),
        "message": message(&message_with_help(finding)),
        "locations": [{"physicalLocation": location(file, place)}],
        "relatedLocations": related.chain(generated).collect::<Vec<_>>(),
        "partialFingerprints": {"crdvet/v1": finding.fingerprint()},
    })
}

/// SARIF reads `[text](target)` in plain text as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn location(file: &str, place: &Excerpt) -> Value {
    let marked = place.text.get(place.marked.clone()).map_or(0, |text| text.chars().count() as u32);
    json!({
        "artifactLocation": {"uri": uri(file)},
        "region": {"startLine": place.line, "startColumn": place.column, "endColumn": place.column + marked},
    })
}

fn uri(file: &str) -> String {
    portable_path(file).bytes().fold(String::new(), |mut uri, byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
        let _ = if is_plain { write!(uri, "{}", byte as char) } else { write!(uri, "%{byte:02X}") };
        uri
    })
}
