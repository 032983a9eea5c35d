//! Plays the cases of a suite on the versions of its CRD, for any release.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use crdvet_apiserver::{Constraint, Resource, ResourceByRelease};
use crdvet_schema::{Release, Releases, Version};
use rayon::prelude::*;
use serde_json::Value;

use crate::case::Script;
use crate::client::{Servers, play};
use crate::expectation::{CaseAnswer, Surprise};
use crate::mutation::{self, CaseOnMutants, Fates, MutationProgress};
use crate::policies::{self, PassingCase, PolicyMeasure};
use crate::{Malformation, Suite, SuiteFault, TestCase, patch};

/// Of a case that passes, the constraints that it made fail on purpose.
pub type CaseOutcome<'t> = Result<Vec<Constraint>, CaseFailure<'t>>;

pub enum CaseFailure<'t> {
    Malformed(SuiteFault<'t>),
    Unexpected(Surprise<'t>),
}

impl<'t> From<SuiteFault<'t>> for CaseFailure<'t> {
    fn from(fault: SuiteFault<'t>) -> Self {
        Self::Malformed(fault)
    }
}

impl<'t> From<Surprise<'t>> for CaseFailure<'t> {
    fn from(surprise: Surprise<'t>) -> Self {
        Self::Unexpected(surprise)
    }
}

/// Whose words a case may expect of an error or a warning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExpectedWording {
    /// Those of the release that is asked.
    SameRelease,
    /// Those of any modelled release, if the release that is asked finds the same faults.
    AnyRelease,
}

/// A suite that is ready to be played on any release.
pub struct Replayer<'s, 't, 'c> {
    suite: &'s Suite<'t>,
    default: Version<'c>,
    /// Of each case, in order.
    scripts: Vec<Result<Script<'t>, SuiteFault<'t>>>,
    /// The versions that the cases are about, by their index.
    served: BTreeMap<usize, (Version<'c>, ResourceByRelease)>,
}

pub struct Replay<'t> {
    /// Of each case, in order.
    pub outcomes: Vec<CaseOutcome<'t>>,
    /// Every release from this one up to the one that was asked gives the same outcomes.
    pub holds_from: Release,
}

impl<'s, 't, 'c> Replayer<'s, 't, 'c> {
    /// `default` is for the cases whose `apiVersion` does not choose another version of its CRD.
    /// The schemas are compiled for `first_release`, and copied for any other.
    pub fn new(suite: &'s Suite<'t>, default: Version<'c>, first_release: Release) -> Self {
        let scripts: Vec<_> = suite.cases.par_iter().map(|case| case.script(suite)).collect();
        let objects =
            scripts.iter().flatten().flat_map(|script| [&script.initial, script.last_object()]);
        let used: BTreeSet<_> =
            objects.map(|object| suite.version_for(object, default).index()).collect();
        let versions = default.crd().versions().filter(|version| used.contains(&version.index()));
        let compile = |version: Version<'c>| {
            let resource = ResourceByRelease::new(Resource::from_crd(version, first_release));
            (version.index(), (version, resource))
        };
        Self { suite, default, scripts, served: versions.map(compile).collect() }
    }

    /// The versions that the cases are about.
    pub fn versions(&self, release: Release) -> impl Iterator<Item = (Version<'c>, &Resource)> {
        self.served.values().map(move |(version, resource)| (*version, resource.on(release)))
    }

    pub fn replay(&self, release: Release, wording: ExpectedWording) -> Replay<'t> {
        let play = |(case, script): (&TestCase<'t>, &Result<Script<'t>, SuiteFault<'t>>)| {
            let holds_from = Cell::new(Release::OLDEST);
            let outcome = match script {
                Ok(script) => self.outcome(case, script, release, wording, &holds_from),
                Err(fault) => Err(fault.clone().into()),
            };
            (outcome, holds_from.get())
        };
        let (outcomes, holds_from): (_, Vec<_>) =
            self.suite.cases.par_iter().zip(&self.scripts).map(play).unzip();
        Replay { outcomes, holds_from: holds_from.into_iter().fold(Release::OLDEST, Release::max) }
    }

    fn outcome(
        &self,
        case: &TestCase<'t>,
        script: &Script<'t>,
        release: Release,
        wording: ExpectedWording,
        holds_from: &Cell<Release>,
    ) -> CaseOutcome<'t> {
        let answer = self.play(case, script, release, holds_from)?;
        let faults = answer.faults();
        let surprise = match answer.check(script) {
            Err(surprise)
                if wording == ExpectedWording::AnyRelease && surprise.is_about_wording() =>
            {
                surprise
            }
            outcome => return Ok(outcome?),
        };
        let passes_on = |other_release| {
            let unused = holds_from.clone();
            let answer = self.play(case, script, other_release, &unused).ok()?;
            let has_same_faults = answer.faults().iter().all(|fault| faults.contains(fault));
            answer.check(script).ok().filter(|_| has_same_faults)
        };
        // Most suites were written for an older release, so those are tried first.
        let older = Releases::ALL.iter().rev().filter(|older| *older < holds_from.get());
        let newer = Releases::ALL.iter().filter(|newer| *newer > release);
        older.chain(newer).find_map(passes_on).ok_or(surprise.into())
    }

    /// Sends a case's requests, and raises `holds_from` to what each verdict says.
    fn play<'a>(
        &'a self,
        case: &TestCase<'t>,
        script: &'a Script<'t>,
        release: Release,
        holds_from: &'a Cell<Release>,
    ) -> Result<CaseAnswer<'a, 't>, CaseFailure<'t>> {
        let (first, last) =
            (self.version_of(&script.initial), self.version_of(script.last_object()));
        let patches = script.crd_patches.filter(|_| script.change.is_some());
        let patched =
            patches.map(|patches| patch::resource(first, patches, release)).transpose()?;
        if first.index() != last.index() && first.crd().converts_by_webhook() {
            return Err(Malformation::NeedsWebhook.at(case.node).into());
        }
        let (first, last) = (self.resource(first, release), self.resource(last, release));
        play(script, Servers { patched: patched.as_ref(), first, last }, holds_from)
    }

    fn version_of(&self, object: &Value) -> Version<'c> {
        self.suite.version_for(object, self.default)
    }

    fn resource(&self, version: Version<'_>, release: Release) -> &Resource {
        self.served[&version.index()].1.on(release)
    }

    fn passed(&self, has_passed: &[bool]) -> impl Iterator<Item = &Script<'t>> {
        let passed = self.scripts.iter().zip(has_passed).filter(|(_, has_passed)| **has_passed);
        passed.filter_map(|(script, _)| script.as_ref().ok())
    }

    /// The version of a case's first object, if the case patches the CRD.
    fn patched(&self, script: &Script<'t>, release: Release) -> Option<Resource> {
        patch::resource(self.version_of(&script.initial), script.crd_patches?, release).ok()
    }

    /// What the cases that have passed make of the suite's policies. With `progress`, also of their mutants.
    pub fn measure_policies(
        &self,
        release: Release,
        has_passed: &[bool],
        progress: Option<&dyn MutationProgress>,
    ) -> Vec<PolicyMeasure> {
        let Some(cluster) = &self.suite.cluster else { return Vec::new() };
        let cases = self.passed(has_passed).map(|script| {
            let (first, last) =
                (self.version_of(&script.initial), self.version_of(script.last_object()));
            PassingCase {
                script,
                patched: self.patched(script, release),
                first: self.resource(first, release),
                last: self.resource(last, release),
            }
        });
        let crd = self.default.crd();
        policies::measure(cluster, (crd.group(), crd.plural()), &Vec::from_iter(cases), progress)
    }

    /// What comes of each mutant of a version, when the cases that have passed are played on it.
    pub fn mutate(
        &self,
        (version, release): (Version<'c>, Release),
        has_passed: &[bool],
        progress: &dyn MutationProgress,
    ) -> Fates {
        let is_mutated = |object| self.version_of(object).index() == version.index();
        let other =
            |object| (!is_mutated(object)).then(|| self.resource(self.version_of(object), release));
        let cases = self
            .passed(has_passed)
            .filter(|script| is_mutated(&script.initial) || is_mutated(script.last_object()))
            .map(|script| CaseOnMutants {
                script,
                patched: self.patched(script, release),
                first: other(&script.initial),
                last: other(script.last_object()),
            });
        mutation::fates(version, self.resource(version, release), cases.collect(), progress)
    }
}
