//! `conformance --live`: compares crdvet with a real kube-apiserver on seeded random changes.

mod case;
pub mod client;
mod corpus;
mod mutate;
mod oracle;
mod seeds;
mod vocabulary;
mod witnesses;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use crdvet_schema::Release;
use serde_json::json;

use case::{Answer, Question, Verb};
use client::Server;
use mutate::Mutator;
use oracle::Installed;

#[derive(clap::Args)]
pub struct Options {
    /// Seed of the random changes
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many changed CRDs to submit
    #[arg(long, default_value_t = 20_000)]
    crds: usize,
    /// How many changed objects to submit
    #[arg(long, default_value_t = 20_000)]
    objects: usize,
    /// How many witnesses of `diff` to replay
    #[arg(long, default_value_t = 120)]
    witnesses: usize,
    /// The release of the server, in full
    #[arg(long, default_value = "1.34.3")]
    server: String,
    /// Write each disagreement here, as JSON Lines
    #[arg(long, value_name = "FILE")]
    disagreements: Option<PathBuf>,
    /// Instead, record this server's answers to the cases in corpora/apiserver
    #[arg(long)]
    record: bool,
}

/// How many CRDs are installed at a time, and how many requests each of them then gets.
const BATCH: usize = 60;
const REQUESTS_PER_CRD: usize = 120;
const UPDATES_PER_OBJECT: usize = 8;

pub fn run(options: &Options) -> Result<()> {
    let Some(mut server) = Server::connect_or_rerun(&options.server)? else { return Ok(()) };
    let release: Release = options.server.parse()?;
    if options.record {
        return corpus::record(&mut server, release);
    }
    let log = options.disagreements.as_ref().map(std::fs::File::create).transpose();
    let mut run = Run {
        server,
        release,
        mutator: Mutator::new(options.seed),
        counts: BTreeMap::new(),
        log: log.context("cannot create the file for disagreements")?,
    };
    let seeds = seeds::load()?;
    for _ in 0..options.crds {
        let crd = run.mutator.crd(&seeds);
        let answer = oracle::create_crd(&mut run.server, &crd)?;
        let question = Question { verb: Verb::CreateCrd, crd, ..Question::default() };
        run.tally(&question, &question.model(release), answer)?;
    }
    let (mut left, mut number) = (options.objects, 0);
    while left > 0 {
        let mut batch = Vec::new();
        for _ in 0..BATCH.min(left.div_ceil(REQUESTS_PER_CRD)) {
            let (crd, samples) = run.mutator.kind(&seeds);
            number += 1;
            batch.extend(
                Installed::new(&mut run.server, &crd, number)?
                    .map(|installed| (installed, samples)),
            );
        }
        oracle::await_service();
        for (installed, samples) in &batch {
            let requests = left.min(REQUESTS_PER_CRD);
            run.exercise(installed, samples, requests)?;
            left -= requests;
            installed.remove(&mut run.server)?;
        }
    }
    let replayed = witnesses::replay(&mut run.server, release, options.seed, options.witnesses);
    run.summarize(&options.server).and(replayed)
}

struct Run {
    server: Server,
    release: Release,
    mutator: Mutator,
    counts: BTreeMap<Verb, Counts>,
    log: Option<std::fs::File>,
}

#[derive(Default)]
struct Counts {
    asked: usize,
    refused: usize,
    /// The server crashed on the request, so that there is no verdict to compare.
    unanswered: usize,
    disagreements: usize,
}

impl Run {
    /// Sends creates, then updates of an object that may itself be invalid, and so on.
    fn exercise(
        &mut self,
        kind: &Installed,
        samples: &[serde_json::Value],
        mut left: usize,
    ) -> Result<()> {
        let resource = case::resource(&kind.crd, self.release);
        let update = Question {
            verb: Verb::UpdateCrd,
            crd: self.mutator.crd_update(&kind.crd),
            old: kind.crd.clone(),
            ..Question::default()
        };
        let answer = kind.update_crd(&mut self.server, &update.crd)?;
        self.tally(&update, &update.model(self.release), answer)?;
        while left > 0 {
            let sample = kind.adopt(self.mutator.object(&resource, samples));
            let old = match self.mutator.chance(2) {
                true => kind.plant(&mut self.server, &sample)?,
                false => None,
            };
            for _ in 0..UPDATES_PER_OBJECT.min(left) {
                let verb = match old {
                    None => Verb::Create,
                    Some(_) if resource.has_status_subresource() && self.mutator.chance(3) => {
                        Verb::UpdateStatus
                    }
                    Some(_) => Verb::Update,
                };
                let mut object = old.clone().unwrap_or_else(|| sample.clone());
                self.mutator.change_object(&resource, &mut object, verb == Verb::UpdateStatus);
                let question = Question {
                    verb,
                    crd: kind.crd.clone(),
                    object,
                    old: old.clone().unwrap_or_default(),
                    strict: self.mutator.chance(4),
                };
                let answer = kind.submit(&mut self.server, &question)?;
                self.tally(&question, &question.judged_by(&resource), answer)?;
                left -= 1;
            }
        }
        Ok(())
    }

    fn tally(&mut self, question: &Question, ours: &Answer, theirs: Option<Answer>) -> Result<()> {
        let counts = self.counts.entry(question.verb).or_default();
        counts.asked += 1;
        let Some(theirs) = theirs else {
            counts.unanswered += 1;
            return Ok(());
        };
        counts.refused += usize::from(!theirs.causes.is_empty());
        if let Some(difference) = ours.difference(&theirs) {
            counts.disagreements += 1;
            match &mut self.log {
                Some(log) => writeln!(
                    log,
                    "{}",
                    json!({ "difference": difference, "question": question, "answer": theirs })
                )?,
                None => println!("{:?}: {difference}", question.verb),
            }
        }
        Ok(())
    }

    fn summarize(&self, server: &str) -> Result<()> {
        for (verb, Counts { asked, refused, unanswered, disagreements }) in &self.counts {
            println!(
                "kube-apiserver {server}, {verb:?}: {asked} asked, {refused} refused, \
                 {unanswered} unanswered, {disagreements} disagreements"
            );
        }
        let total: usize = self.counts.values().map(|counts| counts.disagreements).sum();
        ensure!(total == 0, "crdvet and the server disagree {total} times");
        Ok(())
    }
}
