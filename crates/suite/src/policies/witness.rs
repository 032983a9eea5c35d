//! A case that passes with a policy as it is, and fails with one of its mutants.

use crdvet_apiserver::policy::PolicyFault;
use crdvet_apiserver::{ServerStep, WarningKind};
use crdvet_document::to_yaml;
use serde_json::{Value, json};

use crate::case::{ObjectChange, Script};
use crate::expectation::{CaseAnswer, comparable};

/// What a witness can expect of the server's answer.
pub(super) struct Answer {
    /// The stored object, or the first cause of the refusal.
    outcome: Result<Value, (String, ServerStep)>,
    /// Those of policies.
    warnings: Vec<String>,
    has_other_warnings: bool,
}

impl Answer {
    /// `None` if it is unknown, or has no cause that a case could quote.
    pub fn of(answer: CaseAnswer<'_, '_>) -> Option<Self> {
        let outcome = match answer.outcome {
            _ if answer.undecided.is_some() => return None,
            Ok(stored) => Ok(stored),
            Err(refusal) => Err(refusal
                .violations
                .first()
                .map(|first| (first.cause.detail().to_owned(), first.check))?),
        };
        let (of_policies, others): (Vec<_>, Vec<_>) =
            answer.warnings.into_iter().partition(|warning| warning.kind == WarningKind::Policy);
        let warnings = of_policies.into_iter().map(|warning| warning.message).collect();
        Some(Self { outcome, warnings, has_other_warnings: !others.is_empty() })
    }

    /// Whether it is a refusal for any other reason than a validation that is false.
    pub fn is_accident(&self) -> bool {
        matches!(&self.outcome, Err((_, step)) if *step != ServerStep::Policy(PolicyFault::Validation))
    }
}

#[derive(Clone)]
pub struct PolicyWitness {
    /// The key of `tests` under which it belongs.
    pub table: &'static str,
    pub is_refused: bool,
    /// The keys of the case, but for its name, in the order in which to write them.
    entries: Vec<(&'static str, Value)>,
}

impl PolicyWitness {
    /// `None` if the answers differ in nothing but their words.
    pub(super) fn telling_apart(
        script: &Script<'_>,
        original: &Answer,
        changed: &Answer,
    ) -> Option<Self> {
        let is_deletion = matches!(script.change, Some(ObjectChange::Delete));
        let expectation = match (&original.outcome, &changed.outcome) {
            (Err((cause, _)), Ok(_)) if !cause.is_empty() => ("expectedError", json!(cause)),
            (Ok(_), Err(_)) => ("accepted", json!(true)),
            (Ok(stored), Ok(other))
                if !is_deletion && comparable(stored.clone()) != comparable(other.clone()) =>
            {
                ("expected", as_written(comparable(stored.clone())))
            }
            (Ok(_), Ok(_)) if original.warnings.len() > changed.warnings.len() => {
                ("expectedWarnings", json!(original.warnings))
            }
            (Ok(_), Ok(_))
                if original.warnings.is_empty()
                    && !original.has_other_warnings
                    && !changed.warnings.is_empty() =>
            {
                ("expectedWarnings", json!([]))
            }
            _ => return None,
        };
        let mut entries = Vec::new();
        if let Some(admission) = &script.admission {
            entries.extend(admission.requester.user.clone().map(|user| ("user", user)));
            entries.extend(
                (!admission.authorizer.is_null())
                    .then(|| ("authorizer", admission.authorizer.clone())),
            );
        }
        entries.push(("initial", as_written(script.initial.clone())));
        let table = match &script.change {
            None => "onCreate",
            Some(ObjectChange::Delete) => "onDelete",
            Some(_) => {
                entries.push(("updated", as_written(script.last_object().clone())));
                "onUpdate"
            }
        };
        entries.push(expectation);
        Some(Self { table, is_refused: original.outcome.is_err(), entries })
    }

    /// As an item of a list of cases.
    pub fn to_yaml(&self, name: &str) -> String {
        let name = ("name", json!(name));
        let entries = [&name].into_iter().chain(&self.entries);
        let text: String = entries.map(|(key, value)| to_yaml(&json!({*key: value}))).collect();
        let lines = text.lines().enumerate();
        lines
            .map(|(index, line)| format!("{} {line}\n", if index == 0 { '-' } else { ' ' }))
            .collect()
    }
}

/// Less the metadata that the harness adds.
fn as_written(mut object: Value) -> Value {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|field, value| {
            field != "generateName" && (field != "namespace" || value != "default")
        });
    }
    if let Some(members) = object.as_object_mut() {
        members.retain(|field, value| field != "metadata" || *value != json!({}));
    }
    object
}
