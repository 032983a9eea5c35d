//! `corpora/apiserver/cases.jsonl`: small requests, each with the answers of real servers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use crdvet_schema::Release;
use crdvet_testkit::{json_lines, repository};
use serde::{Deserialize, Serialize};

use super::case::{Question, RequestVerb, Response};
use super::client::LiveServer;
use super::oracle::{self, LiveKind};

#[derive(Serialize, Deserialize)]
struct RecordedCase {
    id: String,
    #[serde(flatten)]
    question: Question,
    /// The responses, keyed by the releases that gave each, such as `1.30 1.31`.
    #[serde(default)]
    answers: BTreeMap<String, Response>,
}

fn path() -> PathBuf {
    repository().join("corpora/apiserver/cases.jsonl")
}

fn load() -> Result<Vec<RecordedCase>> {
    json_lines(&path()).into_iter().map(|row| Ok(serde_json::from_value(row)?)).collect()
}

/// Asks the server each question, and stores its answers as those of `release`.
pub fn record(server: &mut LiveServer, release: Release) -> Result<()> {
    let mut cases = load()?;
    let mut kinds = Vec::new();
    for (number, RecordedCase { id, question, .. }) in cases.iter().enumerate() {
        let crd =
            if question.verb == RequestVerb::UpdateCrd { &question.old } else { &question.crd };
        kinds.push(match question.verb {
            RequestVerb::CreateCrd | RequestVerb::ApplyCrd => None,
            _ => Some(
                LiveKind::new(server, crd, number)?
                    .with_context(|| format!("{id}: the CRD is refused"))?,
            ),
        });
    }
    oracle::wait_until_served();
    let mut lines = String::new();
    for (case, kind) in cases.iter_mut().zip(kinds) {
        match ask(server, &case.question, kind.as_ref())? {
            Some(answer) => case.set_answer(release, answer),
            None => println!("{}: the server gives no verdict", case.id),
        }
        lines += &(serde_json::to_string(case)? + "\n");
    }
    Ok(std::fs::write(path(), lines)?)
}

fn ask(
    server: &mut LiveServer,
    question: &Question,
    kind: Option<&LiveKind>,
) -> Result<Option<Response>> {
    if question.verb == RequestVerb::ApplyCrd {
        return oracle::apply_crd(server, &question.crd);
    }
    let Some(kind) = kind else { return oracle::create_crd(server, &question.crd) };
    if question.verb == RequestVerb::UpdateCrd {
        let mut new = question.crd.clone();
        new["spec"]["group"] = kind.group().into();
        return kind.update_crd(server, &new);
    }
    let mut sent =
        Question { object: kind.with_type_and_name(question.object.clone()), ..question.clone() };
    if !question.old.is_null() {
        sent.old = kind
            .store_unchecked(server, &kind.with_type_and_name(question.old.clone()))?
            .context("the old object is refused")?;
        if matches!(
            question.verb,
            RequestVerb::Create | RequestVerb::Update | RequestVerb::UpdateStatus
        ) {
            sent.object["metadata"]["resourceVersion"] =
                sent.old["metadata"]["resourceVersion"].clone();
        }
    }
    let Some(answer) = kind.submit(server, &sent)? else { return Ok(None) };
    let original_group = question.crd["spec"]["group"].as_str().unwrap_or_default();
    Ok(serde_json::from_str(
        &serde_json::to_string(&answer)?.replace(kind.group(), original_group),
    )?)
}

impl RecordedCase {
    fn by_release(&self) -> impl Iterator<Item = (&str, &Response)> {
        self.answers.iter().flat_map(|(releases, answer)| {
            releases.split(' ').map(move |release| (release, answer))
        })
    }

    fn set_answer(&mut self, release: Release, answer: Response) {
        let release = release.to_string();
        let mut answers: BTreeMap<_, _> = self.by_release().collect();
        answers.insert(&release, &answer);
        let answers: Vec<_> = answers.into_iter().collect();
        let group = |alike: &[(&str, &Response)]| {
            (
                alike.iter().map(|(release, _)| *release).collect::<Vec<_>>().join(" "),
                alike[0].1.clone(),
            )
        };
        self.answers = answers.chunk_by(|a, b| a.1 == b.1).map(group).collect();
    }
}

#[cfg(test)]
mod tests {
    use crdvet_testkit::Tally;

    #[test]
    fn conformance_recorded_releases() {
        let mut tally = Tally::new("corpora/apiserver");
        for case in super::load().unwrap() {
            assert!(!case.answers.is_empty(), "{} has not been recorded", case.id);
            for (release, answer) in case.by_release() {
                let difference = case.question.model(release.parse().unwrap()).difference(answer);
                tally.record(format!("{} on {release}", case.id), difference.map_or(Ok(()), Err));
            }
        }
        tally.assert_all();
    }
}
