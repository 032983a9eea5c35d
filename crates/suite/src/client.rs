//! Sends the requests of one case to the model of the server, step by step as `generateOnCreateTable`
//! and `generateOnUpdateTable` in openshift/api's `tests/generator.go` do.

use std::cell::Cell;

use crdvet_apiserver::policy::{AdmissionChain, Reached, Unknown};
use crdvet_apiserver::{Apply, Refusal, Request, Resource, ValidationDirective, Warning};
use crdvet_schema::Release;
use serde_json::Value;

use crate::case::{ObjectChange, Script};
use crate::expectation::{CaseAnswer, Surprise};
use crate::object::HARNESS_NAMESPACE;
use crate::policies::Admission;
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
        let outcome = client.send(script.addressed(&script.initial), Request::Create);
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
            Some(ObjectChange::Patch(..) | ObjectChange::Delete) | None => &self.initial,
        }
    }

    /// An object of the case, in the namespace to which it is sent.
    fn addressed(&self, object: &Value) -> Value {
        let mut object = object.clone();
        object["metadata"]["namespace"] = match self.admission {
            Some(_) => self.initial["metadata"]["namespace"].clone(),
            None => HARNESS_NAMESPACE.into(),
        };
        object
    }
}

/// Sends the requests of one case, and gathers the server's warnings.
struct Client<'r, 'a, 't> {
    resource: &'r Resource,
    script: &'a Script<'t>,
    fields: ValidationDirective,
    chain: Option<AdmissionChain<'a>>,
    warnings: Vec<Warning>,
    reached: Vec<Reached>,
    undecided: Option<(String, Unknown)>,
    holds_from: &'r Cell<Release>,
}

impl<'r, 'a, 't> Client<'r, 'a, 't> {
    fn new(resource: &'r Resource, script: &'a Script<'t>, holds_from: &'r Cell<Release>) -> Self {
        Self {
            resource,
            script,
            fields: script.fields,
            chain: script.admission.as_ref().map(Admission::chain),
            warnings: Vec::new(),
            reached: Vec::new(),
            undecided: None,
            holds_from,
        }
    }

    /// Stores the object that an update starts from, as if that was before the policies came.
    fn set_up(mut self) -> Result<Value, Surprise<'t>> {
        (self.fields, self.chain) = (ValidationDirective::Ignore, None);
        let initial = &self.script.initial;
        let created = self.send(self.script.addressed(initial), Request::Create);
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
            let mut object = script.addressed(object);
            object["metadata"]["name"] = old["metadata"]["name"].clone();
            object
        };
        let (outcome, status) = match change {
            ObjectChange::Replace(object) => {
                (self.send(named(object), Request::Update(old)), object.get("status").cloned())
            }
            ObjectChange::Apply(object) => {
                let how = Apply::Server { manager: FIELD_MANAGER };
                let verdict = self.resource.apply_through(
                    self.chain,
                    named(object),
                    Some(old),
                    how,
                    self.fields,
                );
                (self.receive(verdict), self.status_to_write(object.get("status")))
            }
            ObjectChange::Delete => {
                let verdict = self.chain.map(|chain| chain.delete(self.resource, old));
                (verdict.map_or(Ok(Value::Null), |verdict| self.receive(verdict)), None)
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
        self.receive(self.resource.judge_through(self.chain, object, request, self.fields))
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
        self.undecided = self.undecided.take().or_else(|| verdict.undecided_by().cloned());
        self.reached.extend(verdict.policies.reached);
        for warning in verdict.warnings {
            if self.warnings.iter().all(|known| known.message != warning.message) {
                self.warnings.push(warning);
            }
        }
        self.holds_from.set(self.holds_from.get().max(verdict.holds_from));
        // The server reports any one of the denials, so a case may expect any.
        verdict.outcome.map_err(|mut refusal| {
            for other in refusal.violations.iter().skip(1).filter(|other| other.denied_by.is_some())
            {
                refusal.message += &format!("\n    or: {}", other.cause);
            }
            refusal
        })
    }

    fn answer(self, outcome: Result<Value, Refusal>, wanted: &'a [&'t str]) -> CaseAnswer<'a, 't> {
        let outcome = outcome.map(|stored| self.resource.read(stored));
        CaseAnswer {
            outcome,
            wanted,
            warnings: self.warnings,
            reached: self.reached,
            undecided: self.undecided,
        }
    }
}
