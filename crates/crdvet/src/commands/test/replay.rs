//! Plays one case through the model of the server, step by step as the harness of openshift/api does.

use std::time::SystemTime;

use crdvet_apiserver::{Constraint, FieldValidation, Refusal, Request, Resource};
use crdvet_document::to_yaml;
use crdvet_rules::{Excerpt, Findings, suite as rule};
use crdvet_schema::{Release, Version};
use serde_json::Value;

use super::patch;
use super::suite::{Case, Malformed, Script};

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

pub(super) enum Failure<'t> {
    Malformed(Malformed<'t>),
    Unexpected { headline: &'static str, detail: String },
}

impl Failure<'_> {
    pub fn report(self, case: &Case<'_>, findings: &mut Findings<'_>) {
        match self {
            Self::Malformed(malformed) => malformed.report(findings),
            Self::Unexpected { headline, detail } => {
                let first_line = case.node.entries().next().map_or(case.node, |entry| entry.key);
                let span =
                    first_line.span().start..first_line.value().unwrap_or(first_line).span().end;
                findings
                    .by(&rule::FAILED)
                    .add_at(
                        Excerpt::at(case.node.tree(), span),
                        format!("{}: {headline}", case.name),
                    )
                    .field(case.name)
                    .help("mend the CRD, or the case if the server is right")
                    .detail(detail);
            }
        }
    }
}

/// Gives the constraints that the case made fail on purpose.
pub(super) fn run<'t>(
    case: &Case<'t>,
    resource: &Resource,
    version: Version<'_>,
    release: Release,
) -> Result<Vec<Constraint>, Failure<'t>> {
    let script = case.script().map_err(Failure::Malformed)?;
    let (outcome, wanted) = match &script.updated {
        None => (send(resource, script.initial.clone(), Request::Create), script.expected_error),
        Some(updated) => {
            let patched = script.patches.map(|patches| patch::resource(version, patches, release));
            let patched = patched.transpose().map_err(Failure::Malformed)?;
            let old = resource.read(set_up(patched.as_ref().unwrap_or(resource), &script.initial)?);
            update(resource, &script, updated.clone(), &old)
        }
    };
    match (outcome, wanted) {
        (Err(refusal), Some(wanted)) if refusal.message.contains(wanted) => {
            Ok(refusal.violations.iter().filter_map(|violation| violation.constraint).collect())
        }
        (Err(refusal), Some(wanted)) => Err(unexpected(
            "refused with another error",
            format!("wanted: {wanted}\nactual: {}", refusal.message),
        )),
        (Err(refusal), None) => Err(unexpected(
            "refused, but no error was expected",
            format!("actual: {}", refusal.message),
        )),
        (Ok(_), Some(wanted)) => {
            Err(unexpected("accepted, but an error was expected", format!("wanted: {wanted}")))
        }
        (Ok(stored), None) => compare(&script, resource.read(stored)).map(|()| Vec::new()),
    }
}

fn unexpected<'t>(headline: &'static str, detail: String) -> Failure<'t> {
    Failure::Unexpected { headline, detail }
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
fn set_up<'t>(resource: &Resource, initial: &Value) -> Result<Value, Failure<'t>> {
    let with_status = |stored| {
        initial
            .get("status")
            .map_or(Ok(Value::clone(&stored)), |status| send_status(resource, &stored, status))
    };
    send(resource, initial.clone(), Request::Create).and_then(with_status).map_err(|refusal| {
        unexpected("`initial` is refused", format!("actual: {}", refusal.message))
    })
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

fn compare<'t>(script: &Script<'_>, stored: Value) -> Result<(), Failure<'t>> {
    if let Some(wanted) = script.expected_health {
        let (status, message) = health(&stored);
        if status != wanted {
            return Err(unexpected(
                "kstatus gives another status",
                format!("wanted: {wanted}\nactual: {status}: {message}"),
            ));
        }
    }
    let Some(expected) = script.expected.clone().map(comparable) else { return Ok(()) };
    match comparable(stored) {
        stored if stored == expected => Ok(()),
        stored => {
            let diff = crate::text_diff::unified(
                &to_yaml(&expected),
                &to_yaml(&stored),
                ["expected", "stored"],
            );
            Err(unexpected("the stored object differs", diff))
        }
    }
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
