//! Plays cases through the model of the server, step by step as `generateOnCreateTable` and
//! `generateOnUpdateTable` in openshift/api's `tests/generator.go` do.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use crdvet_apiserver::{
    Apply, Constraint, Refusal, Request, Resource, ResourceByRelease, ValidationDirective, Warning,
};
use crdvet_schema::{Release, Releases, Version};
use rayon::prelude::*;
use serde_json::Value;

use crate::case::{ObjectChange, Script};
use crate::expectation::{CaseAnswer, Surprise};
use crate::{Malformation, Suite, SuiteFault, TestCase, patch};

const NO_SUBRESOURCE: &str =
    "the server could not find the requested resource (the CRD has no status subresource)";
/// Differs from the manager that created the object, so an apply removes no field.
const FIELD_MANAGER: &str = "test";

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
        let scripts: Vec<_> =
            suite.cases.par_iter().map(|case| case.script(&suite.files)).collect();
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
        let served = |object| {
            let (version, resource) =
                &self.served[&self.suite.version_for(object, self.default).index()];
            (*version, resource.on(release))
        };
        let ((version, first), (_, last)) = (served(&script.initial), served(script.last_object()));
        let Some(change) = &script.change else {
            let mut client = Client::new(first, script, holds_from);
            let outcome = client.send(script.initial.clone(), Request::Create);
            return Ok(client.answer(outcome, &script.expected_errors));
        };
        // The object is stored under the patched CRD, and then read under the present one.
        let patched = script
            .crd_patches
            .map(|patches| patch::resource(version, patches, release))
            .transpose()?;
        let stored = Client::new(patched.as_ref().unwrap_or(first), script, holds_from).set_up()?;
        let mut old = first.read(stored);
        if first.gvk() != last.gvk() {
            if version.crd().converts_by_webhook() {
                return Err(Malformation::NeedsWebhook.at(case.node).into());
            }
            old["apiVersion"] = script.last_object()["apiVersion"].clone();
            old = last.read(old);
        }
        Ok(Client::new(last, script, holds_from).update(change, &old)?)
    }
}

impl Script<'_> {
    /// The object whose `apiVersion` the write under test has.
    fn last_object(&self) -> &Value {
        match &self.change {
            Some(ObjectChange::Replace(object) | ObjectChange::Apply(object)) => object,
            Some(ObjectChange::Patch(..)) | None => &self.initial,
        }
    }
}

/// Sends the requests of one case, and gathers the server's warnings.
struct Client<'a, 't> {
    resource: &'a Resource,
    script: &'a Script<'t>,
    fields: ValidationDirective,
    warnings: Vec<Warning>,
    holds_from: &'a Cell<Release>,
}

impl<'a, 't> Client<'a, 't> {
    fn new(resource: &'a Resource, script: &'a Script<'t>, holds_from: &'a Cell<Release>) -> Self {
        Self { resource, script, fields: script.fields, warnings: Vec::new(), holds_from }
    }

    /// Stores the object that an update starts from.
    fn set_up(mut self) -> Result<Value, Surprise<'t>> {
        self.fields = ValidationDirective::Ignore;
        let initial = &self.script.initial;
        let created = self.send(initial.clone(), Request::Create);
        let with_status = created.and_then(|stored| match initial.get("status") {
            Some(status) => self.send_status(&stored, status),
            None => Ok(stored),
        });
        with_status.map_err(|refusal| Surprise::InitialRefused { actual: refusal.message })
    }

    fn update(
        mut self,
        change: &ObjectChange<'t>,
        old: &Value,
    ) -> Result<CaseAnswer<'a, 't>, SuiteFault<'t>> {
        let script = self.script;
        let named = |object: &Value| {
            let mut object = object.clone();
            object["metadata"]["name"] = old["metadata"]["name"].clone();
            object
        };
        let (outcome, status) = match change {
            ObjectChange::Replace(object) => {
                (self.send(named(object), Request::Update(old)), object.get("status").cloned())
            }
            ObjectChange::Apply(object) => {
                let how = Apply::Server { manager: FIELD_MANAGER };
                let verdict = self.resource.apply(named(object), Some(old), how, self.fields);
                (self.receive(verdict), self.status_to_write(object.get("status")))
            }
            ObjectChange::Patch(patch, node) => {
                let patched =
                    patch::object(old, patch).ok_or(Malformation::ObjectPatchFails.at(*node))?;
                let changed = Some(&patched["status"]).filter(|status| **status != old["status"]);
                let status = self.status_to_write(changed);
                (self.send(patched, Request::Update(old)), status)
            }
        };
        let (outcome, wanted) = match (outcome, status) {
            (Ok(stored), Some(status)) if script.expected_errors.is_empty() => {
                (self.send_status(&stored, &status), &script.expected_status_errors)
            }
            // There is no status to write, so an expected status error must fail the case.
            (Ok(stored), None)
                if script.expected_errors.is_empty() && script.expected.is_none() =>
            {
                (Ok(stored), &script.expected_status_errors)
            }
            (outcome, _) => (outcome, &script.expected_errors),
        };
        Ok(self.answer(outcome, wanted))
    }

    /// Without the subresource, a patch or an apply has already changed the status.
    fn status_to_write(&self, status: Option<&Value>) -> Option<Value> {
        status.filter(|_| self.resource.has_status_subresource()).cloned()
    }

    fn send(&mut self, object: Value, request: Request<'_>) -> Result<Value, Refusal> {
        self.receive(self.resource.judge(object, request, self.fields))
    }

    fn send_status(&mut self, stored: &Value, status: &Value) -> Result<Value, Refusal> {
        if !self.resource.has_status_subresource() {
            return Err(Refusal { message: NO_SUBRESOURCE.to_owned(), violations: Vec::new() });
        }
        let mut object = stored.clone();
        object["status"] = status.clone();
        self.send(object, Request::UpdateStatus(stored))
    }

    fn receive(&mut self, verdict: crdvet_apiserver::Verdict) -> Result<Value, Refusal> {
        for warning in verdict.warnings {
            if self.warnings.iter().all(|known| known.message != warning.message) {
                self.warnings.push(warning);
            }
        }
        self.holds_from.set(self.holds_from.get().max(verdict.holds_from));
        verdict.outcome
    }

    fn answer(self, outcome: Result<Value, Refusal>, wanted: &'a [&'t str]) -> CaseAnswer<'a, 't> {
        let outcome = outcome.map(|stored| self.resource.read(stored));
        CaseAnswer { outcome, wanted, warnings: self.warnings }
    }
}
