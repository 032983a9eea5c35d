//! Mutation testing: changes a CRD in one small way at a time, and asks whether a case then fails.

mod expression;
mod listing;
mod mutant;
mod reach;

use crdvet_apiserver::construct::Constructor;
use crdvet_apiserver::{CompiledRule, Resource, ResourceByRelease};
use crdvet_schema::{Releases, Version};
use rayon::prelude::*;

pub use expression::ExpressionEdit;
pub(crate) use expression::expression_edits;
pub(crate) use listing::mutants;
pub(crate) use mutant::MutantResources;
pub use mutant::{Mutant, Mutation};
pub(crate) use reach::{CaseOnMutants, PlayedCase, QuotedRules, Reach};

use crate::NewCase;
use crate::new_case::Recorder;
use crate::witness::WitnessFinder;

/// What one suite makes of one mutant. Among several suites, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Unnoticed,
    Noticed,
    /// The changed rule does not compile, so the mutant is not counted.
    Invalid,
}

/// Is told how much work there is, and how much is done, counted in mutants.
pub trait MutationProgress: Sync {
    fn expect(&self, more: usize);
    fn advance(&self);
}

/// A mutant that no case notices.
pub struct Survivor {
    pub mutant: Mutant,
    /// A case that would. `None` if no object was found that tells the mutant from the original.
    pub witness: Option<NewCase>,
}

/// In the order of [`mutants`].
pub(crate) fn fates(
    version: Version<'_>,
    original: &Resource,
    cases: Vec<CaseOnMutants<'_, '_>>,
    progress: &dyn MutationProgress,
) -> Vec<Fate> {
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
    mutants.par_iter().map(fate).collect()
}

pub(crate) fn is_valid(original: &Resource, mutant: &Mutant, rule: Option<&CompiledRule>) -> bool {
    rule.is_none_or(|rule| original.compiles(mutant.site.id, rule))
}

/// Looks for a witness of each unnoticed mutant, as a case that passes on all the releases. `fates` are
/// those of this version on the oldest of them.
pub fn survivors(
    version: Version<'_>,
    releases: Releases,
    fates: &[Fate],
    progress: &dyn MutationProgress,
) -> Vec<Survivor> {
    if !fates.contains(&Fate::Unnoticed) {
        return Vec::new();
    }
    let by_release = ResourceByRelease::new(Resource::from_crd(version, releases.oldest()));
    let recorder = Recorder::new(&by_release, releases.iter().collect());
    let finder = WitnessFinder::new(&recorder);
    let all = mutants(version, &finder.constructor).into_iter().zip(fates);
    let unnoticed: Vec<_> =
        all.filter(|(_, fate)| **fate == Fate::Unnoticed).map(|(mutant, _)| mutant).collect();
    progress.expect(unnoticed.len());
    let of_one_search = |mutants: &[Mutant]| {
        let witnesses = finder.witnesses(mutants);
        mutants.iter().for_each(|_| progress.advance());
        let pairs = mutants.iter().cloned().zip(witnesses);
        pairs.map(|(mutant, witness)| Survivor { mutant, witness }).collect::<Vec<_>>()
    };
    unnoticed.par_chunk_by(WitnessFinder::share_a_search).flat_map_iter(of_one_search).collect()
}
