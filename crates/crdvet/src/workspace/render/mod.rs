//! `--render`: runs Helm and kustomize, and lists what they print in the place of what they read.

mod checkout;
mod helm;
mod kustomize;
mod offline;

use std::io;
use std::process::{Command, Stdio};
use std::sync::Arc;

use crdvet_project::kustomizations::Location;
use crdvet_project::parallel::InParallel;
use crdvet_project::{Check, Listed, Listing, Origin, RenderedAs, Store, locked};
use crdvet_rules::render::{RenderFailure, failure};
use crdvet_rules::{self as rules, FileId};

use super::Workspace;
use crate::error::{Error, Result};
use checkout::Checkouts;

/// What came of one chart or kustomization.
#[derive(Default)]
struct Rendering {
    /// Texts, each with where it comes from.
    outputs: Vec<(Origin, Vec<u8>)>,
    sources: Vec<(Location, RenderedAs)>,
    failure: Option<(FileId, rules::Finding)>,
    /// The `Chart.yaml` of a chart that Helm has rendered.
    chart: Option<FileId>,
}

enum Job {
    Chart(FileId),
    /// Its position among the listing's kustomizations.
    Kustomization(usize),
}

impl Workspace {
    /// Completes the overlays among the inputs: by kustomize with `--render`, and else by listing their bases.
    pub fn build(&self, listing: Listing) -> Result<Listing> {
        if self.settings.renders { self.render(listing) } else { Ok(listing.with_bases()) }
    }

    /// Does nothing unless the run asks for it.
    pub fn render(&self, mut listing: Listing) -> Result<Listing> {
        if !self.settings.renders {
            return Ok(listing);
        }
        let mut jobs = Vec::new();
        let repository = listing.repository.clone();
        let kustomizations = &repository.kustomizations;
        let inputs: foldhash::HashSet<_> = listing.files.iter().map(|listed| listed.file).collect();
        let roots = kustomize::roots(kustomizations, |file| inputs.contains(&file));
        for &listed in &listing.files {
            let file = self.file(listed.file);
            let is_chart = || file.is_outermost_chart() || self.is_packaged_chart(listed.file);
            let job = match roots.get(&listed.file) {
                Some(&index) if kustomizations.all[index].awaits_csv => {
                    listing.notices.push(format!(
                        "did not build {}, whose ClusterServiceVersion `make bundle` has yet to write",
                        file.name
                    ));
                    continue;
                }
                Some(&index) => Job::Kustomization(index),
                None if is_chart() => Job::Chart(listed.file),
                None => continue,
            };
            // A test's harness often completes its kustomization first.
            if !listing.is_selective || repository.admits(listed.file, Check::Rendering) {
                jobs.push((listed, job));
            }
        }
        if !jobs.is_empty() {
            listing.notices.extend(offline::notice());
        }
        let checkouts = Checkouts::default();
        let run = |(_, job): &(Listed, Job)| match *job {
            Job::Chart(file) => helm::render(self, file, &checkouts),
            Job::Kustomization(index) => kustomize::build(self, kustomizations, index, &checkouts),
        };
        let renderings: Vec<_> = jobs.iter().map_in_parallel(run).collect::<Result<_>>()?;
        for ((listed, _), rendering) in jobs.iter().zip(renderings) {
            listing.rendered.extend(rendering.sources);
            listing
                .render_failures
                .extend(rendering.failure.map(|(file, failure)| (file, Arc::new(failure))));
            let mut outputs = Vec::new();
            for (origin, text) in rendering.outputs {
                let source = self.file(origin.source().unwrap_or(listed.file));
                let store = Store::Memory(text.into());
                let file = self.push(&store, source.path.clone(), source.name.clone(), origin);
                listing.add_rendered(
                    listed.file,
                    Listed { file, is_named: true, depth: listed.depth },
                );
                outputs.push(file);
            }
            locked(&self.helm_outputs).extend(rendering.chart.map(|chart| (chart, outputs)));
        }
        Ok(listing)
    }
}

/// What a program printed, or its words of complaint. `None` if it is not installed.
fn run(command: &mut Command) -> Result<Option<Result<Vec<u8>, String>>> {
    // Neither program has any business with a cluster here.
    command.env("KUBECONFIG", NOWHERE).stdin(Stdio::null());
    let output = offline::output(command);
    crate::interrupt::check()?;
    match output {
        Ok(output) if output.status.success() => Ok(Some(Ok(output.stdout))),
        Ok(output) => Ok(Some(Err(String::from_utf8_lossy(&output.stderr).into_owned()))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::cannot("run", command.get_program().display(), cause)),
    }
}

/// A path at which there is no file.
const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null/none" };

fn refused(command: &str, words: &str) -> rules::Finding {
    failure(RenderFailure::Refused { command, words, place: None })
}
