//! Plays cases through the model of the server, step by step as `generateOnCreateTable` and
//! `generateOnUpdateTable` in openshift/api's `tests/generator.go` do.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_apiserver::{Apply, Constraint, Refusal, Request, Resource, ValidationDirective};
use crdvet_schema::{Release, Version};
use rayon::prelude::*;
use serde_json::Value;

use crate::case::{ObjectChange, Script};
use crate::expectation::{CaseAnswer, Surprise};
use crate::{Malformation, Suite, SuiteFault, TestCase, patch};

const NO_SUBRESOURCE: &str =
    "the server could not find the requested resource (the CRD has no status subresource)";
/// Not the one that created the object, so an apply removes no field.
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

pub struct Replay<'t, 'c> {
    /// Of each case, in order.
    pub outcomes: Vec<CaseOutcome<'t>>,
    /// The versions that the cases are about.
    pub versions: Vec<(Version<'c>, Resource)>,
}

/// `default` is for the cases whose `apiVersion` does not choose another version of its CRD.
pub fn replay<'t, 'c>(suite: &Suite<'t>, default: Version<'c>, release: Release) -> Replay<'t, 'c> {
    let version_of = |object: &Value| suite.version_for(object, default);
    let scripts: Vec<_> = suite.cases.par_iter().map(|case| case.script(&suite.files)).collect();
    let objects =
        scripts.iter().flatten().flat_map(|script| [&script.initial, script.last_object()]);
    let used: BTreeSet<_> = objects.map(|object| version_of(object).index()).collect();
    let versions = default.crd().versions().filter(|version| used.contains(&version.index()));
    let compile =
        |version: Version<'c>| (version.index(), (version, Resource::from_crd(version, release)));
    let served: BTreeMap<_, _> = versions.map(compile).collect();
    let play = |(case, script): (&TestCase<'t>, Result<Script<'t>, _>)| {
        let script = script?;
        let (version, first) = &served[&version_of(&script.initial).index()];
        let (_, last) = &served[&version_of(script.last_object()).index()];
        let Some(change) = &script.change else {
            let mut client = Client::new(first, &script);
            let outcome = client.send(script.initial.clone(), Request::Create);
            return Ok(client.answer(outcome, &script.expected_errors).check(&script)?);
        };
        // The object is stored under the patched CRD, and then read under the present one.
        let patched = script
            .crd_patches
            .map(|patches| patch::resource(*version, patches, release))
            .transpose()?;
        let stored = set_up(patched.as_ref().unwrap_or(first), &script)?;
        let mut old = first.read(stored);
        if first.gvk() != last.gvk() {
            if version.crd().converts_by_webhook() {
                return Err(Malformation::NeedsWebhook.at(case.node).into());
            }
            old["apiVersion"] = script.last_object()["apiVersion"].clone();
            old = last.read(old);
        }
        Ok(Client::new(last, &script).update(change, &old)?.check(&script)?)
    };
    let outcomes = suite.cases.par_iter().zip(scripts).map(play).collect();
    Replay { outcomes, versions: served.into_values().collect() }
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

/// Stores the object that an update starts from.
fn set_up<'t>(resource: &Resource, script: &Script<'t>) -> Result<Value, Surprise<'t>> {
    let mut client =
        Client { fields: ValidationDirective::Ignore, ..Client::new(resource, script) };
    let created = client.send(script.initial.clone(), Request::Create);
    let with_status = created.and_then(|stored| match script.initial.get("status") {
        Some(status) => client.send_status(&stored, status),
        None => Ok(stored),
    });
    with_status.map_err(|refusal| Surprise::InitialRefused { actual: refusal.message })
}

/// Sends the requests of one case, and gathers the server's warnings.
struct Client<'a, 't> {
    resource: &'a Resource,
    script: &'a Script<'t>,
    fields: ValidationDirective,
    warnings: Vec<String>,
}

impl<'a, 't> Client<'a, 't> {
    fn new(resource: &'a Resource, script: &'a Script<'t>) -> Self {
        Self { resource, script, fields: script.fields, warnings: Vec::new() }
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
            // With no status to write, an error that is wanted of that write never comes.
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
            if !self.warnings.contains(&warning.message) {
                self.warnings.push(warning.message);
            }
        }
        verdict.outcome
    }

    fn answer(self, outcome: Result<Value, Refusal>, wanted: &'a [&'t str]) -> CaseAnswer<'a, 't> {
        let outcome = outcome.map(|stored| self.resource.read(stored));
        CaseAnswer { outcome, wanted, warnings: self.warnings }
    }
}
