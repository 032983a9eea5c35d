//! Plays cases through the model of the server, step by step as `generateOnCreateTable` and
//! `generateOnUpdateTable` in openshift/api's `tests/generator.go` do.

use std::time::SystemTime;

use crdvet_apiserver::{Constraint, FieldValidation, Refusal, Request, Resource};
use crdvet_schema::{Release, Version};
use rayon::prelude::*;
use serde_json::Value;

use crate::case::Script;
use crate::{SuiteFault, TestCase, patch};

/// Metadata that the server or the harness sets, and that a case does not state.
const SERVER_SET: &[&str] = &[
    "uid",
    "generation",
    "creationTimestamp",
    "resourceVersion",
    "managedFields",
    "name",
    "namespace",
    "generateName",
];
const NO_SUBRESOURCE: &str =
    "the server could not find the requested resource (the CRD has no status subresource)";

/// Of a case that passes, the constraints that it made fail on purpose.
pub type CaseOutcome<'t> = Result<Vec<Constraint>, CaseFailure<'t>>;

pub enum CaseFailure<'t> {
    Malformed(SuiteFault<'t>),
    Unexpected(Surprise<'t>),
}

/// How the server's answer differs from what a case expects. Each `actual` is in the server's words.
pub enum Surprise<'t> {
    InitialRefused {
        actual: String,
    },
    Refused {
        actual: String,
    },
    OtherError {
        wanted: &'t str,
        actual: String,
    },
    Accepted {
        wanted: &'t str,
    },
    OtherHealth {
        wanted: &'t str,
        status: &'static str,
        message: String,
    },
    /// Both are without the metadata that the server sets.
    OtherObject {
        expected: Value,
        stored: Value,
    },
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

/// The outcome of each case, in order. `resource` is `version`, compiled for `release`.
pub fn replay<'t>(
    cases: &[TestCase<'t>],
    resource: &Resource,
    version: Version<'_>,
    release: Release,
) -> Vec<CaseOutcome<'t>> {
    cases.par_iter().map(|case| replay_case(case, resource, version, release)).collect()
}

fn replay_case<'t>(
    case: &TestCase<'t>,
    resource: &Resource,
    version: Version<'_>,
    release: Release,
) -> CaseOutcome<'t> {
    let script = case.script()?;
    let (outcome, wanted) = match &script.updated {
        None => (send(resource, script.initial.clone(), Request::Create), script.expected_error),
        Some(updated) => {
            let patched = script.patches.map(|patches| patch::resource(version, patches, release));
            let patched = patched.transpose()?;
            let old = resource.read(set_up(patched.as_ref().unwrap_or(resource), &script.initial)?);
            update(resource, &script, updated.clone(), &old)
        }
    };
    match (outcome, wanted) {
        (Err(refusal), Some(wanted)) if refusal.message.contains(wanted) => {
            Ok(refusal.violations.iter().filter_map(|violation| violation.constraint).collect())
        }
        (Err(refusal), Some(wanted)) => {
            Err(Surprise::OtherError { wanted, actual: refusal.message }.into())
        }
        (Err(refusal), None) => Err(Surprise::Refused { actual: refusal.message }.into()),
        (Ok(_), Some(wanted)) => Err(Surprise::Accepted { wanted }.into()),
        (Ok(stored), None) => {
            compare(&script, resource.read(stored))?;
            Ok(Vec::new())
        }
    }
}

fn send(resource: &Resource, object: Value, request: Request<'_>) -> Result<Value, Refusal> {
    resource.judge(object, request, FieldValidation::Ignore).outcome
}

fn send_status(resource: &Resource, stored: &Value, status: &Value) -> Result<Value, Refusal> {
    if !resource.has_status_subresource() {
        return Err(Refusal { message: NO_SUBRESOURCE.to_owned(), violations: Vec::new() });
    }
    let mut object = stored.clone();
    object["status"] = status.clone();
    send(resource, object, Request::UpdateStatus(stored))
}

/// Stores the object that an update starts from.
fn set_up<'t>(resource: &Resource, initial: &Value) -> Result<Value, Surprise<'t>> {
    let with_status = |stored| {
        initial
            .get("status")
            .map_or(Ok(Value::clone(&stored)), |status| send_status(resource, &stored, status))
    };
    send(resource, initial.clone(), Request::Create)
        .and_then(with_status)
        .map_err(|refusal| Surprise::InitialRefused { actual: refusal.message })
}

/// Gives the outcome of the last write, and the error that is wanted of it.
fn update<'t>(
    resource: &Resource,
    script: &Script<'t>,
    mut updated: Value,
    old: &Value,
) -> (Result<Value, Refusal>, Option<&'t str>) {
    updated["metadata"]["name"] = old["metadata"]["name"].clone();
    let status = updated.get("status").cloned();
    match (send(resource, updated, Request::Update(old)), script.expected_error, status) {
        (Ok(stored), None, Some(status)) => {
            (send_status(resource, &stored, &status), script.expected_status_error)
        }
        // With no status to write, an error that is wanted of that write never comes.
        (Ok(stored), None, None) if script.expected.is_none() => {
            (Ok(stored), script.expected_status_error)
        }
        (outcome, wanted, _) => (outcome, wanted),
    }
}

fn compare<'t>(script: &Script<'t>, stored: Value) -> Result<(), Surprise<'t>> {
    if let Some(wanted) = script.expected_health {
        let (status, message) = health(&stored);
        if status != wanted {
            return Err(Surprise::OtherHealth { wanted, status, message });
        }
    }
    let Some(expected) = script.expected.clone().map(comparable) else { return Ok(()) };
    let stored = comparable(stored);
    if stored == expected { Ok(()) } else { Err(Surprise::OtherObject { expected, stored }) }
}

fn health(stored: &Value) -> (&'static str, String) {
    match crdvet_health::kstatus(stored, SystemTime::now()) {
        Ok(health) => (health.status.as_str(), health.message),
        Err(failure) => ("Unknown", failure.error),
    }
}

fn comparable(mut object: Value) -> Value {
    let mut metadata = object["metadata"].as_object().cloned().unwrap_or_default();
    metadata.retain(|name, _| !SERVER_SET.contains(&name.as_str()));
    object["metadata"] = metadata.into();
    object
}
