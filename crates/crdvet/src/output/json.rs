//! The JSON format. These types are its contract: add fields, and never rename or remove one.

use std::io::{self, Write};

use crdvet_rules::{CaseResult, FileId, JudgedObject, LeftOutCase, Level, Outcome};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::mutation::JsonMutation;
use super::{changes, guesses, summary};
use crate::baseline_entry::BaselineEntry;
use crate::finding::FileNames;
use crate::report::{Details, StoredObject};

const FORMAT_VERSION: u32 = 1;

pub(super) fn write<'r>(report: &'r crate::Report, out: &mut dyn Write) -> io::Result<()> {
    let skipped = report.skipped.iter().map(|skipped| JsonSkipped {
        file: report.names.get(skipped.file),
        reason: skipped.reason.id(),
        message: skipped.reason.description(),
    });
    let guesses = report.guesses.iter().map(|guess| JsonGuess {
        file: report.names.get(guess.file),
        purpose: guess.purpose.id(),
        message: guesses::reason(guess),
    });
    let unused = report.hidden.unused_ignores.iter().map(|ignore| JsonUnusedIgnore {
        file: &ignore.file,
        line: ignore.line,
        rule: &ignore.rule,
        message: &ignore.message,
    });
    let accepted = report
        .hidden
        .accepted
        .iter()
        .map(|(finding, reason)| JsonAccepted { finding: JsonFinding::of(finding), reason });
    let mut json = JsonReport {
        version: FORMAT_VERSION,
        summary: JsonSummary {
            files: report.files.len(),
            documents: report.documents,
            crds: report.crds,
            models: report.counts.models,
            objects: report.counts.objects,
            objects_without_schema: report.counts.objects_without_schema,
            kubernetes: report.releases.to_string(),
            config: report.config.as_ref().map(|file| file.to_string_lossy().into_owned()),
            skipped: report.skipped.len(),
            errors: report.count(Level::Error),
            warnings: report.count(Level::Warning),
            notes: report.count(Level::Note),
            ignored: report.hidden.ignored,
            in_baseline: report.hidden.in_baseline,
            cases: None,
        },
        findings: &report.findings,
        accepted: accepted.collect(),
        objects: report
            .stored
            .as_deref()
            .map(|objects| JsonObjects::Stored(objects, &report.names)),
        cases: None,
        left_out: Vec::new(),
        coverage: None,
        mutation: JsonMutation::of(report),
        skipped: skipped.collect(),
        guesses: guesses.collect(),
        unused_ignores: unused.collect(),
        fixed: &report.hidden.fixed,
        notices: &report.notices,
    };
    match &report.details {
        Details::None | Details::Compared(_) => {}
        Details::Cases { cases, left_out, coverage, .. } => {
            let passed = cases.iter().filter(|(_, case)| case.passed).count();
            json.summary.cases = Some(CaseCounts { passed, failed: cases.len() - passed });
            let case = |(file, case): &'r (FileId, CaseResult)| JsonCase {
                file: report.names.get(*file),
                line: case.line,
                name: &case.name,
                passed: case.passed,
            };
            json.cases = Some(cases.iter().map(case).collect());
            let unrun = |(file, case): &'r (FileId, LeftOutCase)| JsonLeftOut {
                file: report.names.get(*file),
                line: case.line,
                name: &case.name,
                reason: case.explanation().0,
            };
            json.left_out = left_out.iter().map(unrun).collect();
            json.coverage =
                coverage.as_ref().map(|coverage| JsonCoverage::of(coverage, &report.names));
        }
        Details::Objects(objects) => {
            let object =
                |(file, object): &'r (FileId, _)| JsonObject::of(report.names.get(*file), object);
            json.objects = Some(JsonObjects::Judged(objects.iter().map(object).collect()));
        }
    }
    super::write_json(&json, out)
}

#[derive(Serialize)]
struct JsonReport<'a> {
    version: u32,
    summary: JsonSummary,
    #[serde(serialize_with = "one_at_a_time")]
    findings: &'a [crate::Finding],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<JsonAccepted<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    objects: Option<JsonObjects<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cases: Option<Vec<JsonCase<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<JsonLeftOut<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<JsonCoverage<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mutation: Option<JsonMutation<'a>>,
    skipped: Vec<JsonSkipped<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    guesses: Vec<JsonGuess<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unused_ignores: Vec<JsonUnusedIgnore<'a>>,
    /// The entries of the baseline that no finding matches.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    fixed: &'a [BaselineEntry],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notices: &'a [String],
}

fn one_at_a_time<S: Serializer>(
    findings: &[crate::Finding],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(JsonFinding::of))
}

#[derive(Serialize)]
struct JsonSummary {
    files: usize,
    documents: usize,
    crds: usize,
    models: usize,
    objects: usize,
    objects_without_schema: usize,
    kubernetes: String,
    config: Option<String>,
    skipped: usize,
    errors: usize,
    warnings: usize,
    notes: usize,
    ignored: usize,
    in_baseline: usize,
    #[serde(flatten)]
    cases: Option<CaseCounts>,
}

#[derive(Serialize)]
struct JsonGuess<'a> {
    file: &'a str,
    purpose: &'static str,
    message: String,
}

#[derive(Serialize)]
struct CaseCounts {
    passed: usize,
    failed: usize,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    level: &'a str,
    file: &'a str,
    line: u32,
    column: u32,
    subject: &'a str,
    api_version: Option<&'a str>,
    field: Option<&'a str>,
    message: String,
    help: &'a str,
    fingerprint: String,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    fields: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    releases: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<JsonCause<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<changes::Json<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<JsonRelated<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<JsonSource<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<&'a str>,
}

#[derive(Serialize)]
struct JsonSource<'a> {
    file: &'a str,
    line: u32,
    column: u32,
}

impl<'a> JsonFinding<'a> {
    fn of(finding: &'a crate::Finding) -> Self {
        let facts = &*finding.facts;
        let related = facts.related.iter().map(|related| JsonRelated {
            file: finding.file_of(related),
            line: related.place.line,
            column: related.place.column,
            message: &related.label,
        });
        Self {
            rule: finding.rule(),
            level: finding.level.as_str(),
            file: finding.file(),
            line: finding.line(),
            column: finding.column(),
            subject: finding.subject(),
            api_version: finding.api_version(),
            field: finding.field(),
            message: finding.message(),
            help: finding.help(),
            fingerprint: finding.fingerprint(),
            fields: &facts.fields,
            releases: facts.releases.iter().map(ToString::to_string).collect(),
            since: finding.since.as_deref(),
            cause: facts.cause.as_ref().map(|cause| JsonCause {
                field: &cause.field,
                reason: &cause.reason,
                message: &cause.message,
            }),
            change: facts.change.as_deref().map(changes::Json::of),
            related: related.collect(),
            source: finding.source().map(|(file, line, column)| JsonSource { file, line, column }),
            detail: facts.detail.as_deref(),
        }
    }
}

#[derive(Serialize)]
struct JsonCause<'a> {
    field: &'a str,
    reason: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonRelated<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonAccepted<'a> {
    #[serde(flatten)]
    finding: JsonFinding<'a>,
    reason: &'a str,
}

enum JsonObjects<'a> {
    Judged(Vec<JsonObject<'a>>),
    Stored(&'a [StoredObject], &'a FileNames),
}

impl Serialize for JsonObjects<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Judged(objects) => objects.serialize(serializer),
            Self::Stored(objects, names) => {
                serializer.collect_seq(objects.iter().map(|object| JsonStored::of(object, names)))
            }
        }
    }
}

#[derive(Serialize)]
struct JsonStored<'a> {
    file: &'a str,
    line: u32,
    subject: &'a str,
    namespace: Option<&'a str>,
    outcome: &'a str,
    causes: Vec<CauseOfOutcome<'a>>,
}

#[derive(Serialize)]
struct CauseOfOutcome<'a> {
    outcome: &'a str,
    field: &'a str,
    change: &'a str,
}

impl<'a> JsonStored<'a> {
    fn of(object: &'a StoredObject, names: &'a FileNames) -> Self {
        let causes = object.causes.iter();
        Self {
            file: names.get(object.file),
            line: object.line,
            subject: object.subject.as_str(),
            namespace: object.namespace.as_deref(),
            outcome: object.outcome.as_str(),
            causes: causes
                .map(|cause| CauseOfOutcome {
                    outcome: cause.outcome.as_str(),
                    field: &cause.field,
                    change: &cause.change,
                })
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct JsonObject<'a> {
    file: &'a str,
    line: u32,
    subject: &'a str,
    #[serde(flatten)]
    outcome: ObjectOutcome<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ObjectOutcome<'a> {
    Verdict {
        verdict: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        stored: Option<&'a Value>,
    },
    Undecided {
        verdict: &'a str,
        reason: &'a str,
    },
    Health {
        status: &'a str,
        message: &'a str,
        field: Option<&'a str>,
    },
    Failure {
        error: &'a str,
    },
}

impl<'a> JsonObject<'a> {
    fn of(file: &'a str, object: &'a JudgedObject) -> Self {
        let verdict = summary::verdict(object);
        let outcome = match &object.outcome {
            Outcome::Accepted { stored } => {
                ObjectOutcome::Verdict { verdict, stored: stored.as_ref() }
            }
            Outcome::Refused | Outcome::Unknown { .. } => {
                ObjectOutcome::Verdict { verdict, stored: None }
            }
            Outcome::Undecided { reason } => ObjectOutcome::Undecided { verdict, reason },
            Outcome::Health { status, message, field } => {
                ObjectOutcome::Health { status, message, field: field.as_deref() }
            }
            Outcome::HealthError { error } => ObjectOutcome::Failure { error },
        };
        Self { file, line: object.line, subject: object.subject.as_str(), outcome }
    }
}

#[derive(Serialize)]
struct JsonSkipped<'a> {
    file: &'a str,
    reason: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonUnusedIgnore<'a> {
    file: &'a str,
    line: u32,
    rule: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonCase<'a> {
    file: &'a str,
    line: u32,
    name: &'a str,
    passed: bool,
}

#[derive(Serialize)]
struct JsonLeftOut<'a> {
    file: &'a str,
    line: u32,
    name: &'a str,
    reason: &'static str,
}

#[derive(Serialize)]
struct JsonCoverage<'a> {
    total: usize,
    covered: usize,
    percent: f64,
    uncovered: Vec<JsonUncovered<'a>>,
}

#[derive(Serialize)]
struct JsonUncovered<'a> {
    file: &'a str,
    line: u32,
    subject: &'a str,
    api_version: &'a str,
    field: &'a str,
    constraint: &'a str,
}

impl<'a> JsonCoverage<'a> {
    fn of(coverage: &'a crdvet_rules::suite::Coverage<FileId>, names: &'a FileNames) -> Self {
        let uncovered = coverage.uncovered.iter().map(|target| JsonUncovered {
            file: names.get(target.file),
            line: target.line,
            subject: &target.subject,
            api_version: &target.api_version,
            field: &target.field,
            constraint: &target.constraint,
        });
        Self {
            total: coverage.total,
            covered: coverage.covered(),
            percent: coverage.percent(),
            uncovered: uncovered.collect(),
        }
    }
}
