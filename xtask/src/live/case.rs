//! Requests, and responses in a form in which those of the model and the server can be compared.

use std::collections::BTreeSet;

use crdvet_apiserver::{
    Apply, Cause, Request, Resource, ValidationDirective, admit, admit_update, apply_objections,
};
use crdvet_document::Tree;
use crdvet_schema::{Crd, Release};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::client::Reply;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Question {
    pub verb: RequestVerb,
    /// Objects are of its first version.
    pub crd: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub object: Value,
    /// The stored object, or the installed CRD.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub old: Value,
    /// Whether an object's unknown fields refuse it; otherwise they give warnings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequestVerb {
    #[default]
    CreateCrd,
    ApplyCrd,
    UpdateCrd,
    Create,
    Update,
    UpdateStatus,
    /// A forced server-side apply by [`MANAGER`].
    Apply,
    ApplyByClient,
    /// The object in `old` is read from storage.
    Read,
    /// `object` is an admission policy or a binding.
    CreatePolicy,
    /// `crd` lists all that the cluster holds. The request is any write, or a deletion.
    ThroughPolicies,
}

pub const MANAGER: &str = "gitops";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Response {
    /// Each as `REASON FIELD: MESSAGE`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub causes: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub warnings: BTreeSet<String>,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub stored: Value,
}

pub fn with_crd<T>(crd: &Value, job: impl FnOnce(&Crd<'_>) -> T) -> T {
    let tree = Tree::read(crd.to_string().into_bytes());
    job(&Crd::new(tree.documents().next().expect("JSON is one document")))
}

pub fn resource(crd: &Value, release: Release) -> Resource {
    with_crd(crd, |crd| Resource::from_crd(crd.versions().next().expect("a version"), release))
}

impl Question {
    pub fn model(&self, release: Release) -> Response {
        if !matches!(
            self.verb,
            RequestVerb::CreateCrd | RequestVerb::ApplyCrd | RequestVerb::UpdateCrd
        ) {
            return self.judged_by(&resource(&self.crd, release));
        }
        with_crd(&self.crd, |crd| {
            let mut admission = match self.verb {
                RequestVerb::UpdateCrd => {
                    with_crd(&self.old, |old| admit_update(old, crd, release))
                }
                _ => admit(crd, release),
            };
            if self.verb == RequestVerb::ApplyCrd {
                admission.objections.extend(apply_objections(
                    crd,
                    None,
                    Apply::Server { manager: MANAGER },
                    release,
                ));
            }
            Response {
                causes: admission
                    .objections
                    .iter()
                    .map(|objection| cause_line(&objection.cause))
                    .collect(),
                warnings: admission.warnings.into_iter().map(|warning| warning.message).collect(),
                stored: Value::Null,
            }
        })
    }

    pub fn judged_by(&self, resource: &Resource) -> Response {
        let fields =
            if self.strict { ValidationDirective::Strict } else { ValidationDirective::Warn };
        let judge = |request| resource.judge(self.object.clone(), request, fields);
        let apply = |how| resource.apply(self.object.clone(), Some(&self.old), how, fields);
        let verdict = match self.verb {
            RequestVerb::Read => {
                let stored = without_volatile(resource.read(self.old.clone()));
                return Response { stored, ..Response::default() };
            }
            RequestVerb::Apply => apply(Apply::Server { manager: MANAGER }),
            RequestVerb::ApplyByClient => apply(Apply::Client),
            RequestVerb::Update => judge(Request::Update(&self.old)),
            RequestVerb::UpdateStatus => judge(Request::UpdateStatus(&self.old)),
            _ => judge(Request::Create),
        };
        let warnings =
            verdict.warnings.iter().map(|warning| normalized(&warning.message)).collect();
        match verdict.outcome {
            Ok(stored) => {
                Response { warnings, stored: without_volatile(stored), ..Response::default() }
            }
            Err(refusal) => {
                let causes =
                    refusal.violations.iter().map(|violation| cause_line(&violation.cause));
                Response { warnings, causes: causes.collect(), ..Response::default() }
            }
        }
    }
}

impl Response {
    /// As [`Self::about_object`], but what the server stores of a CRD is not compared.
    pub fn about_crd(reply: Reply) -> Option<Self> {
        Some(Self { stored: Value::Null, ..Self::about_object(reply)? })
    }

    /// `None` if the server gave no verdict.
    pub fn about_object(reply: Reply) -> Option<Self> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let mut answer = Self {
            warnings: reply.warnings.iter().map(|text| normalized(text)).collect(),
            ..Self::default()
        };
        match reply.status {
            ..300 => answer.stored = without_volatile(reply.body),
            422 => {
                let causes = reply.body["details"]["causes"].as_array()?.iter();
                let line = |cause: &Value| {
                    format!(
                        "{} {}: {}",
                        text(&cause["reason"]),
                        text(&cause["field"]),
                        text(&cause["message"])
                    )
                };
                answer.causes = causes.map(|cause| normalized(&line(cause))).collect();
            }
            500 if text(&reply.body["message"]).starts_with("failed to create ") => {
                let message = text(&reply.body["message"]);
                answer.causes = match message.split_once(": errors:\n  ") {
                    Some((heading, errors)) => errors
                        .split("\n  ")
                        .map(|error| format!("InternalError : {heading}: {error}"))
                        .collect(),
                    None => [format!("InternalError : {message}")].into(),
                };
            }
            500.. => return None,
            _ => {
                answer.causes = [normalized(&format!(
                    "{} : {}",
                    text(&reply.body["reason"]),
                    text(&reply.body["message"])
                ))]
                .into()
            }
        }
        Some(answer)
    }

    /// Whether both accept or both refuse, and store the same. Their words may differ.
    pub fn has_outcome_of(&self, server: &Self) -> bool {
        self.causes.is_empty() == server.causes.is_empty() && self.stored == server.stored
    }

    /// How this answer of the model's differs from the server's.
    pub fn difference(&self, server: &Self) -> Option<String> {
        let (mut from_model, mut from_server) = (self.causes.clone(), server.causes.clone());
        for cause in &server.causes {
            let Some((before, after)) = around_struct(cause) else { continue };
            let is_same_cause =
                |modelled: &String| modelled.starts_with(before) && modelled.ends_with(after);
            if self.causes.iter().any(is_same_cause) {
                from_model.retain(|modelled| !is_same_cause(modelled));
                from_server.remove(cause);
            }
        }
        // Among expressions of equal cost, the server picks the four that it names at random.
        let is_named = |cause: &String| cause.contains("contributed to estimated rule cost total");
        let names_four =
            |causes: &BTreeSet<String>| causes.iter().filter(|cause| is_named(cause)).count() == 4;
        if names_four(&from_model) && names_four(&from_server) {
            from_model.retain(|cause| !is_named(cause));
            from_server.retain(|cause| !is_named(cause));
        }
        let sets =
            [("cause", &from_model, &from_server), ("warning", &self.warnings, &server.warnings)];
        let mut lines = Vec::new();
        // Past this much text, the server cuts its warnings short or drops them.
        const MAX_WARNING_CHARACTERS: usize = 4096;
        let all_sent = self.warnings.iter().map(|text| text.chars().count()).sum::<usize>()
            <= MAX_WARNING_CHARACTERS;
        for (what, from_model, from_server) in sets.into_iter().take(if all_sent { 2 } else { 1 }) {
            lines.extend(
                from_model.difference(from_server).map(|line| format!("crdvet's {what}: {line}")),
            );
            lines.extend(
                from_server.difference(from_model).map(|line| format!("server's {what}: {line}")),
            );
        }
        if lines.is_empty() && self.stored != server.stored {
            lines.push(format!("crdvet stores {}\nserver stores {}", self.stored, server.stored));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

fn cause_line(cause: &Cause) -> String {
    normalized(&format!("{} {}: {}", cause.reason.as_str(), cause.field, cause.message))
}

/// Leaves out the digits in the name of `self`'s type, which change from one request to the next.
/// Of several syntax errors in a rule it keeps the first, since crdvet does not copy how the
/// server's parser recovers.
fn normalized(text: &str) -> String {
    let text = text
        .split("\nERROR: ")
        .next()
        .filter(|first| first.contains("Syntax error"))
        .unwrap_or(text);
    let mut parts = text.split("selfType");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        text + "selfType" + part.trim_start_matches(|c: char| c.is_ascii_digit())
    })
}

/// Before 1.34 the server prints a Go struct with the memory addresses in it. A cause that shows
/// one is compared by what stands before and after it.
fn around_struct(cause: &str) -> Option<(&str, &str)> {
    let (before, value) = cause.split_once(": Invalid value: ")?;
    let value = value.trim_start_matches("[]");
    let end = value
        .rfind("}: ")
        .filter(|_| value.starts_with("apiextensions.") || value.starts_with("v1."))?;
    Some((before, &value[end + 1..]))
}

/// Also reads numbers as Go does: one past int64 is a float.
fn without_volatile(object: Value) -> Value {
    let tree = Tree::read(object.to_string().into_bytes());
    let mut object = tree.documents().next().map_or(object, |document| document.to_value());
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| {
            !matches!(
                key.as_str(),
                "uid" | "resourceVersion" | "creationTimestamp" | "managedFields"
            )
        });
    }
    object
}
