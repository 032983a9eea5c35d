//! Sends the requests of one case to the model of the server, step by step as `generateOnCreateTable`
//! and `generateOnUpdateTable` in openshift/api's `tests/generator.go` do.

use std::cell::Cell;

use crdvet_apiserver::{Apply, Refusal, Request, Resource, ValidationDirective, Warning};
use crdvet_schema::Release;
use serde_json::Value;

use crate::case::{ObjectChange, Script};
use crate::expectation::{CaseAnswer, Surprise};
use crate::{CaseFailure, Malformation, SuiteFault, patch};

const NO_SUBRESOURCE: &str =
    "the server could not find the requested resource (the CRD has no status subresource)";
/// Differs from the manager that created the object, so an apply removes no field.
const FIELD_MANAGER: &str = "test";

/// The resources that a case's requests go to.
#[derive(Clone, Copy)]
pub(crate) struct Servers<'r> {
    /// What `initialCRDPatches` makes of `first`.
    pub patched: Option<&'r Resource>,
    /// The version of the initial object.
    pub first: &'r Resource,
    /// The version of the write under test.
    pub last: &'r Resource,
}

impl<'r> Servers<'r> {
    pub fn only(resource: &'r Resource) -> Self {
        Self { patched: None, first: resource, last: resource }
    }
}

/// Raises `holds_from` to what each verdict says.
pub(crate) fn play<'a, 't>(
    script: &'a Script<'t>,
    Servers { patched, first, last }: Servers<'_>,
    holds_from: &Cell<Release>,
) -> Result<CaseAnswer<'a, 't>, CaseFailure<'t>> {
    let Some(change) = &script.change else {
        let mut client = Client::new(first, script, holds_from);
        let outcome = client.send(script.initial.clone(), Request::Create);
        return Ok(client.answer(outcome, &script.expected_errors));
    };
    // The object is stored under the patched CRD, and then read under the present one.
    let stored = Client::new(patched.unwrap_or(first), script, holds_from).set_up()?;
    let mut old = first.read(stored);
    if first.gvk() != last.gvk() {
        old["apiVersion"] = script.last_object()["apiVersion"].clone();
        old = last.read(old);
    }
    Ok(Client::new(last, script, holds_from).update(change, &old)?)
}

impl Script<'_> {
    /// The object whose `apiVersion` the write under test has.
    pub(crate) fn last_object(&self) -> &Value {
        match &self.change {
            Some(ObjectChange::Replace(object) | ObjectChange::Apply(object)) => object,
            Some(ObjectChange::Patch(..)) | None => &self.initial,
        }
    }
}

/// Sends the requests of one case, and gathers the server's warnings.
struct Client<'r, 'a, 't> {
    resource: &'r Resource,
    script: &'a Script<'t>,
    fields: ValidationDirective,
    warnings: Vec<Warning>,
    holds_from: &'r Cell<Release>,
}

impl<'r, 'a, 't> Client<'r, 'a, 't> {
    fn new(resource: &'r Resource, script: &'a Script<'t>, holds_from: &'r Cell<Release>) -> Self {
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
