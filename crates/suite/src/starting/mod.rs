//! The cases of a starting suite, which pin what a version of a CRD does.
//!
//! First each field is probed with the values at its edges, many fields to a case. Those cases also notice
//! changes that no mutant stands for, such as a new bound. Then each mutant that they leave gets a witness.

mod packing;
mod probes;
mod updates;

use std::sync::Arc;

use crdvet_apiserver::{Constraint, Resource, ResourceByRelease};
use crdvet_schema::{Release, Version};
use foldhash::HashSet;
use rayon::prelude::*;

pub use probes::Theme;

use crate::coverage::counted_constraints;
use crate::mutation::{CaseOnMutants, PlayedCase, QuotedRules, Reach, is_valid, mutants};
use crate::new_case::{Recorder, Requests};
use crate::site::{Site, is_in_status};
use crate::witness::{Witness, WitnessFinder};
use crate::{Mutant, NewCase, Purpose};
use packing::pack;
use probes::{Probe, probes_at};

pub struct StartingCases {
    pub cases: Vec<NewCase>,
    /// How many constraints refuse the object of a case.
    pub covered: usize,
    /// Those for which the search found no object that every release refuses.
    pub missed: Vec<Constraint>,
}

impl StartingCases {
    /// Searches on `release`, for cases that pass on all of `servers`. `None` if no object is found that the
    /// version accepts.
    pub fn find(version: Version<'_>, release: Release, servers: &[Release]) -> Option<Self> {
        let by_release = ResourceByRelease::new(Resource::from_crd(version, release));
        let recorder = Recorder::new(&by_release, servers.to_vec());
        let (finder, resource) = (WitnessFinder::new(&recorder), recorder.resource());
        let minimal = Requests::storing(resource, finder.constructor.minimal()?.clone());
        let mut cases = Vec::from_iter(recorder.record(Purpose::Minimal, minimal, |_| false));
        cases.extend(finder.status_on_create());
        let sites: Vec<_> =
            Site::all(version, &finder.constructor).into_iter().map(|(site, _)| site).collect();
        cases.extend(probing_cases(&sites, &finder));
        let witnesses = with_played(resource, &cases, |played| witnesses(version, &finder, played));
        cases.extend(witnesses);

        let failed: HashSet<_> = with_played(resource, &cases, |played| {
            played.iter().flat_map(PlayedCase::constraints).collect()
        });
        let (covered, mut missed): (Vec<_>, Vec<_>) =
            counted_constraints(resource).partition(|constraint| failed.contains(constraint));
        let mut covered = covered.len();
        for constraint in std::mem::take(&mut missed) {
            match breach_of(&sites, &finder, constraint) {
                Some(case) => {
                    covered += 1;
                    cases.push(case);
                }
                None => missed.push(constraint),
            }
        }
        Some(Self { cases, covered, missed })
    }
}

fn with_played<T>(
    resource: &Resource,
    cases: &[NewCase],
    ask: impl FnOnce(&[PlayedCase<'_, '_>]) -> T,
) -> T {
    let scripts: Vec<_> = cases.iter().map(NewCase::script).collect();
    let play = |script| CaseOnMutants::of_one_version(script).played_on(resource);
    ask(&scripts.par_iter().filter_map(play).collect::<Vec<_>>())
}

fn probing_cases(sites: &[Arc<Site>], finder: &WitnessFinder<'_>) -> Vec<NewCase> {
    let mut probes: Vec<_> =
        sites.par_iter().flat_map_iter(|site| probes_at(finder, site)).collect();
    // A status is written by a request of its own.
    let has_subresource = finder.recorder.resource().has_status_subresource();
    let group = |probe: &Probe| (has_subresource && is_in_status(&probe.path), probe.theme);
    probes.sort_by_key(group);
    let groups = probes.par_chunk_by(|a, b| group(a) == group(b));
    let packs: Vec<_> = groups.flat_map_iter(|probes| pack(finder, probes)).collect();
    let mut cases: Vec<_> = packs.par_iter().flat_map_iter(|pack| pack.cases(finder)).collect();
    cases.extend(updates::replacing(finder, &packs));
    cases.extend(updates::applying(finder, &packs));
    cases
}

/// Cases for the mutants that the played ones do not notice.
fn witnesses(
    version: Version<'_>,
    finder: &WitnessFinder<'_>,
    played: &[PlayedCase<'_, '_>],
) -> Vec<NewCase> {
    let resource = finder.recorder.resource();
    let reach = Reach::new(resource.schema(), played);
    // A branch of a rule is pinned by an object that takes it, and not by the rule's text in an error.
    let is_unnoticed = |reach: &Reach<'_, '_, '_>, mutant: &Mutant| {
        let rule = mutant.changed_rule(resource);
        is_valid(resource, mutant, rule.as_ref())
            && !reach.notices(&finder.resources, (mutant, rule.as_ref()), QuotedRules::DoNotCount)
    };
    let of_one_schema = |mutants: &[Mutant]| {
        let mut cases = Vec::<NewCase>::new();
        for alike in mutants.chunk_by(WitnessFinder::share_a_search) {
            let mut left =
                Vec::from_iter(alike.iter().filter(|mutant| is_unnoticed(&reach, mutant)).cloned());
            if !left.is_empty() && !cases.is_empty() {
                with_played(resource, &cases, |played| {
                    let reach = Reach::new(resource.schema(), played);
                    left.retain(|mutant| is_unnoticed(&reach, mutant));
                });
            }
            for (mutant, witness) in left.iter().zip(finder.witnesses(&left)) {
                let case = match witness {
                    Witness::Found(case) => Some(*case),
                    Witness::NotFound => finder.refusal_witness(mutant),
                    Witness::NoDifference => None,
                };
                let Some(case) = case else { continue };
                if cases.iter().all(|known| known.requests != case.requests) {
                    cases.push(case);
                }
            }
        }
        cases
    };
    let mutants = mutants(version, &finder.constructor);
    mutants.par_chunk_by(|a, b| a.site.id == b.site.id).flat_map_iter(of_one_schema).collect()
}

/// The last resort for a constraint that refuses no case so far.
fn breach_of(
    sites: &[Arc<Site>],
    finder: &WitnessFinder<'_>,
    constraint: Constraint,
) -> Option<NewCase> {
    let breach = finder.constructor.breaking(constraint)?;
    let site = sites.iter().find(|site| site.id == constraint.spec)?;
    let value = crdvet_apiserver::construct::value_at(&breach.object, site.path.steps()).cloned();
    let requests = match breach.old {
        Some(initial) => Requests::Update { initial, updated: breach.object },
        None => Requests::storing(finder.recorder.resource(), breach.object),
    };
    let purpose = Purpose::Value { field: site.field.clone(), value };
    finder
        .recorder
        .record(purpose, requests, |failed| failed == constraint)
        .filter(NewCase::is_refused)
}
