//! `conformance --live`: compares crdvet with a real kube-apiserver on seeded random changes.

mod applies;
mod case;
mod client;
mod corpus;
mod mutate;
mod oracle;
mod policies;
mod seeds;
mod upgrades;
mod vocabulary;
mod witnesses;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use crdvet_apiserver::Resource;
use crdvet_schema::Release;
use serde_json::{Value, json};

use case::{Question, RequestVerb, Response};
use client::LiveServer;
use mutate::Mutator;
use oracle::LiveKind;
use seeds::Seeds;

#[derive(clap::Args)]
pub struct LiveOptions {
    /// Seed of the random changes
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many changed CRDs to submit
    #[arg(long, default_value_t = 20_000)]
    crds: usize,
    /// How many changed objects to submit
    #[arg(long, default_value_t = 20_000)]
    objects: usize,
    /// How many server-side applies to submit
    #[arg(long, default_value_t = 5_000)]
    applies: usize,
    /// How many runs of `kubectl apply` to make
    #[arg(long, default_value_t = 300)]
    client_applies: usize,
    /// How many CRDs to upgrade while they have stored objects
    #[arg(long, default_value_t = 120)]
    upgrades: usize,
    /// How many witnesses of `diff` to replay
    #[arg(long, default_value_t = 120)]
    witnesses: usize,
    /// How many sets of admission policies to install, each for a dozen requests
    #[arg(long, default_value_t = 600)]
    policies: usize,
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

pub fn run(options: &LiveOptions) -> Result<()> {
    let release: Release = options.server.parse()?;
    let flags = policies::server_flags(release);
    let Some(mut server) = LiveServer::connect_or_rerun(&options.server, &flags)? else {
        return Ok(());
    };
    if options.record {
        return corpus::record(&mut server, release);
    }
    let log = options.disagreements.as_ref().map(std::fs::File::create).transpose();
    let mut run = LiveRun {
        server,
        release,
        mutator: Mutator::new(options.seed),
        counts: BTreeMap::new(),
        installed: 0,
        log: log.context("cannot create the file for disagreements")?,
    };
    let seeds = seeds::load()?;
    for _ in 0..options.crds {
        let crd = run.mutator.crd(&seeds);
        let answer = oracle::create_crd(&mut run.server, &crd)?;
        let is_accepted = answer.as_ref().is_some_and(|answer| answer.causes.is_empty());
        let mut question = Question { verb: RequestVerb::CreateCrd, crd, ..Question::default() };
        run.tally(&question, &question.model(release), answer)?;
        if is_accepted && question.crd["metadata"]["name"].is_string() {
            question.verb = RequestVerb::ApplyCrd;
            let answer = oracle::apply_crd(&mut run.server, &question.crd)?;
            run.tally(&question, &question.model(release), answer)?;
        }
    }
    run.on_each_kind(&seeds, options.objects, REQUESTS_PER_CRD, LiveRun::ask_about_writes)?;
    for (verb, count, per_kind) in [
        (RequestVerb::Apply, options.applies, REQUESTS_PER_CRD),
        (RequestVerb::ApplyByClient, options.client_applies, 2 * UPDATES_PER_OBJECT),
    ] {
        run.on_each_kind(&seeds, count, per_kind, |run, kind, samples, count| {
            run.applies(verb, kind, samples, count)
        })?;
    }
    run.upgrades(&seeds, options.upgrades)?;
    let replayed = witnesses::replay(&mut run.server, release, options.seed, options.witnesses);
    run.policies(options.seed, options.policies)?;
    run.summarize(&options.server).and(replayed)
}

struct LiveRun {
    server: LiveServer,
    release: Release,
    mutator: Mutator,
    counts: BTreeMap<RequestVerb, Counts>,
    log: Option<std::fs::File>,
    /// How many CRDs have been installed, each in a group of its own.
    installed: usize,
}

#[derive(Default)]
struct Counts {
    asked: usize,
    refused: usize,
    /// The server crashed on the request, so that there is no verdict to compare.
    unanswered: usize,
    /// Requests where the verdict or the stored object differs.
    disagreements: usize,
    worded_otherwise: usize,
}

impl LiveRun {
    /// Installs up to this many kinds, and waits until they are served.
    fn install<'s>(
        &mut self,
        seeds: &'s Seeds,
        count: usize,
    ) -> Result<Vec<(LiveKind, &'s [Value])>> {
        let mut batch = Vec::new();
        for _ in 0..count.min(BATCH) {
            let (crd, samples) = self.mutator.kind(seeds);
            self.installed += 1;
            batch.extend(
                LiveKind::new(&mut self.server, &crd, self.installed)?.map(|kind| (kind, samples)),
            );
        }
        oracle::wait_until_served();
        Ok(batch)
    }

    /// Spreads a number of requests over newly installed kinds.
    fn on_each_kind(
        &mut self,
        seeds: &Seeds,
        mut left: usize,
        per_kind: usize,
        send: impl Fn(&mut Self, &LiveKind, &[Value], usize) -> Result<()>,
    ) -> Result<()> {
        while left > 0 {
            for (kind, samples) in self.install(seeds, left.div_ceil(per_kind))? {
                let requests = left.min(per_kind);
                send(self, &kind, samples, requests)?;
                left -= requests;
                kind.remove(&mut self.server)?;
            }
        }
        Ok(())
    }

    /// Asks both the server and the model.
    fn ask(&mut self, kind: &LiveKind, resource: &Resource, question: &Question) -> Result<()> {
        let answer = kind.submit(&mut self.server, question)?;
        self.tally(question, &question.judged_by(resource), answer)
    }

    /// Sends CRD updates, then creates, updates and status updates. The stored object may itself be
    /// invalid.
    fn ask_about_writes(
        &mut self,
        kind: &LiveKind,
        samples: &[Value],
        mut left: usize,
    ) -> Result<()> {
        let resource = case::resource(&kind.crd, self.release);
        for _ in 0..UPDATES_PER_OBJECT {
            let update = Question {
                verb: RequestVerb::UpdateCrd,
                crd: self.mutator.crd_update(&kind.crd),
                old: kind.crd.clone(),
                ..Question::default()
            };
            let answer = kind.update_crd(&mut self.server, &update.crd)?;
            self.tally(&update, &update.model(self.release), answer)?;
        }
        while left > 0 {
            let sample = kind.with_type_and_name(self.mutator.object(&resource, samples));
            let old = match self.mutator.chance(2) {
                true => kind.store_unchecked(&mut self.server, &sample)?,
                false => None,
            };
            for _ in 0..UPDATES_PER_OBJECT.min(left) {
                let verb = match old {
                    None => RequestVerb::Create,
                    Some(_) if resource.has_status_subresource() && self.mutator.chance(3) => {
                        RequestVerb::UpdateStatus
                    }
                    Some(_) => RequestVerb::Update,
                };
                let mut object = old.clone().unwrap_or_else(|| sample.clone());
                self.mutator.change_object(
                    &resource,
                    &mut object,
                    verb == RequestVerb::UpdateStatus,
                );
                let question = Question {
                    verb,
                    crd: kind.crd.clone(),
                    object,
                    old: old.clone().unwrap_or_default(),
                    strict: self.mutator.chance(4),
                };
                self.ask(kind, &resource, &question)?;
                left -= 1;
            }
        }
        Ok(())
    }

    fn tally(
        &mut self,
        question: &Question,
        from_model: &Response,
        from_server: Option<Response>,
    ) -> Result<()> {
        let counts = self.counts.entry(question.verb).or_default();
        counts.asked += 1;
        let Some(from_server) = from_server else {
            counts.unanswered += 1;
            return Ok(());
        };
        counts.refused += usize::from(!from_server.causes.is_empty());
        let is_wording = from_model.has_outcome_of(&from_server);
        // kubectl rewords the server's refusal, so only the outcome is compared.
        if is_wording && question.verb == RequestVerb::ApplyByClient {
            return Ok(());
        }
        let Some(difference) = from_model.difference(&from_server) else { return Ok(()) };
        counts.worded_otherwise += usize::from(is_wording);
        counts.disagreements += usize::from(!is_wording);
        if !is_wording {
            println!("{:?}: {difference}", question.verb);
        }
        if let Some(log) = &mut self.log {
            let row = json!({ "difference": difference, "wording": is_wording, "question": question, "answer": from_server });
            writeln!(log, "{row}")?;
        }
        Ok(())
    }

    fn summarize(&self, server: &str) -> Result<()> {
        for (verb, Counts { asked, refused, unanswered, disagreements, worded_otherwise }) in
            &self.counts
        {
            println!(
                "kube-apiserver {server}, {verb:?}: {asked} asked, {refused} refused, \
                 {unanswered} unanswered, {disagreements} disagreements, {worded_otherwise} worded otherwise"
            );
        }
        let total: usize = self.counts.values().map(|counts| counts.disagreements).sum();
        ensure!(total == 0, "crdvet and the server disagree {total} times");
        Ok(())
    }
}
