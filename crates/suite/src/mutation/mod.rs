//! Mutation testing: changes a CRD in one small way at a time, and asks whether a case then fails.

mod expression;
mod listing;
mod mutant;
mod reach;

use std::sync::LazyLock;

use crdvet_apiserver::construct::Constructor;
use crdvet_apiserver::{CompiledRule, Resource, ResourceByRelease};
use crdvet_schema::{Releases, Version};
use rayon::prelude::*;
use serde_json::Value;

pub use expression::ExpressionEdit;
pub(crate) use expression::expression_edits;
pub(crate) use listing::mutants;
pub(crate) use mutant::MutantResources;
pub use mutant::{Mutant, Mutation};
pub(crate) use reach::{CaseOnMutants, PlayedCase, QuotedRules, Reach};

use crate::new_case::Recorder;
use crate::witness::{Witness, WitnessFinder};

/// What one suite makes of one mutant. Among several suites, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Unnoticed,
    Noticed,
    /// The changed rule does not compile, so the mutant is not counted.
    Invalid,
}

/// What some suites make of the mutants of one version.
#[derive(Default)]
pub struct Fates {
    /// In the order of [`mutants`].
    of_mutants: Vec<Fate>,
    /// Those that the passing cases send. The search for a witness can start from them.
    objects: Vec<Value>,
}

impl Fates {
    pub fn add(&mut self, other: Self) {
        self.of_mutants.resize(other.of_mutants.len(), Fate::Unnoticed);
        for (known, fate) in self.of_mutants.iter_mut().zip(other.of_mutants) {
            *known = fate.max(*known);
        }
        self.objects.extend(other.objects);
    }

    pub fn noticed(&self) -> usize {
        self.of_mutants.iter().filter(|fate| **fate == Fate::Noticed).count()
    }
}

/// Is told how much work there is, and how much is done, counted in mutants.
pub trait MutationProgress: Sync {
    fn expect(&self, more: usize);
    fn advance(&self);
}

/// A mutant that no case notices.
pub struct Survivor {
    pub mutant: Mutant,
    pub witness: Witness,
}

pub(crate) fn fates(
    version: Version<'_>,
    original: &Resource,
    cases: Vec<CaseOnMutants<'_, '_>>,
    progress: &dyn MutationProgress,
) -> Fates {
    let mutants = mutants(version, &Constructor::new(original));
    progress.expect(mutants.len());
    let played: Vec<_> =
        cases.into_par_iter().filter_map(|case| case.played_on(original)).collect();
    let (reach, resources) =
        (Reach::new(original.schema(), &played), MutantResources::new(original));
    let fate = |mutant: &Mutant| {
        progress.advance();
        let rule = mutant.changed_rule(original);
        if !is_valid(original, mutant, rule.as_ref()) {
            Fate::Invalid
        } else if reach.notices(&resources, (mutant, rule.as_ref()), QuotedRules::Count) {
            Fate::Noticed
        } else {
            Fate::Unnoticed
        }
    };
    let of_mutants = mutants.par_iter().map(fate).collect();
    Fates { of_mutants, objects: played.into_iter().flat_map(PlayedCase::into_objects).collect() }
}

pub(crate) fn is_valid(original: &Resource, mutant: &Mutant, rule: Option<&CompiledRule>) -> bool {
    rule.is_none_or(|rule| original.compiles(mutant.site.id, rule))
}

/// Looks for a witness of each unnoticed mutant, as a case that passes on all the releases. `fates` are
/// those of this version on the oldest of them.
pub fn survivors(
    version: Version<'_>,
    releases: Releases,
    fates: &Fates,
    progress: &dyn MutationProgress,
) -> Vec<Survivor> {
    if !fates.of_mutants.contains(&Fate::Unnoticed) {
        return Vec::new();
    }
    let by_release = ResourceByRelease::new(Resource::from_crd(version, releases.oldest()));
    let recorder = Recorder::new(&by_release, releases.iter().collect());
    let finder = WitnessFinder::new(&recorder);
    let all = mutants(version, &finder.constructor).into_iter().zip(&fates.of_mutants);
    let unnoticed: Vec<_> =
        all.filter(|(_, fate)| **fate == Fate::Unnoticed).map(|(mutant, _)| mutant).collect();
    progress.expect(unnoticed.len());
    let from_suite = LazyLock::new(|| WitnessFinder::starting_from(&recorder, &fates.objects));
    let of_one_search = |mutants: &[Mutant]| {
        // Constructed objects are tried first, since they make the shortest cases.
        let pairs = mutants.iter().cloned().zip(finder.witnesses(mutants));
        let mut survivors =
            Vec::from_iter(pairs.map(|(mutant, witness)| Survivor { mutant, witness }));
        let is_open = |survivor: &&mut Survivor| matches!(survivor.witness, Witness::NotFound);
        let open = Vec::from_iter(survivors.iter_mut().filter(is_open));
        if !open.is_empty() {
            let mutants = Vec::from_iter(open.iter().map(|survivor| survivor.mutant.clone()));
            for (survivor, witness) in open.into_iter().zip(from_suite.witnesses(&mutants)) {
                survivor.witness = match witness {
                    Witness::NotFound => {
                        let case = finder.refusal_witness(&survivor.mutant);
                        let case = case.or_else(|| from_suite.refusal_witness(&survivor.mutant));
                        Witness::of(case, || false)
                    }
                    settled => settled,
                };
            }
        }
        mutants.iter().for_each(|_| progress.advance());
        survivors
    };
    unnoticed.par_chunk_by(WitnessFinder::share_a_search).flat_map_iter(of_one_search).collect()
}
