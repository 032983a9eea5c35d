//! What `test --mutate` reports beside its findings: the score, and the changes that do not count.

use crdvet_rules::FileId;
use crdvet_rules::suite::MutationScore;
use crdvet_rules::words::{count, grouped};
use serde::Serialize;

use crate::Report;

/// For example `7 of 9 changes noticed (77.7%), and 1 that no object tells apart`.
pub(super) fn tally(score: &MutationScore<FileId>) -> String {
    let (noticed, total) = (grouped(score.noticed as u64), count(score.total(), "change"));
    let equivalent = match score.equivalent.len() {
        0 => String::new(),
        some => format!(", and {} that no object tells apart", grouped(some as u64)),
    };
    format!("{noticed} of {total} noticed ({}%){equivalent}", score.percent())
}

pub(super) fn notices(report: &Report) -> impl Iterator<Item = String> {
    report.score().into_iter().flat_map(|score| &score.equivalent).map(|(file, mutant)| {
        let (file, line, change) = (report.names.get(*file), mutant.line, &mutant.change);
        format!(
            "{file}:{line}: not counted, as no object was found that fares differently if {change}"
        )
    })
}

/// A part of the JSON format. The survivors are among its findings.
#[derive(Serialize)]
pub(super) struct JsonMutation<'a> {
    total: usize,
    noticed: usize,
    survived: usize,
    percent: f64,
    equivalent: Vec<JsonEquivalent<'a>>,
}

#[derive(Serialize)]
struct JsonEquivalent<'a> {
    file: &'a str,
    line: u32,
    subject: &'a str,
    api_version: &'a str,
    field: &'a str,
    change: &'a str,
}

impl<'a> JsonMutation<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let score = report.score()?;
        let equivalent = score.equivalent.iter().map(|(file, mutant)| JsonEquivalent {
            file: report.names.get(*file),
            line: mutant.line,
            subject: &mutant.subject,
            api_version: &mutant.api_version,
            field: &mutant.field,
            change: &mutant.change,
        });
        Some(Self {
            total: score.total(),
            noticed: score.noticed,
            survived: score.survived,
            percent: score.percent(),
            equivalent: equivalent.collect(),
        })
    }
}
