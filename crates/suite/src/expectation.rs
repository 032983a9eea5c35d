//! Compares the server's answer with what a case expects.

use std::time::SystemTime;

use crdvet_apiserver::policy::{Reached, Unknown};
use crdvet_apiserver::{Constraint, Refusal, Warning};
use crdvet_document::FieldPath;
use serde_json::Value;

use crate::case::Script;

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

/// The result of a case's last write.
pub(crate) struct CaseAnswer<'a, 't> {
    pub outcome: Result<Value, Refusal>,
    /// The errors that the case expects of that write.
    pub wanted: &'a [&'t str],
    pub warnings: Vec<Warning>,
    /// The expressions of policies that were evaluated.
    pub reached: Vec<Reached>,
    /// A policy that may overturn the outcome, and what that depends on.
    pub undecided: Option<(String, Unknown)>,
}

impl CaseAnswer<'_, '_> {
    /// What the server found fault with, without its words.
    pub fn faults(&self) -> Vec<(FieldPath, Option<Constraint>)> {
        let violations =
            self.outcome.as_ref().err().into_iter().flat_map(|refusal| &refusal.violations);
        let refused = violations.map(|violation| (violation.path.clone(), violation.constraint));
        refused.chain(self.warnings.iter().map(|warning| (warning.path.clone(), None))).collect()
    }
}

/// How the server's answer differs from what a case expects. Each `actual` is in the server's words.
pub enum Surprise<'t> {
    /// The case does not say all that a policy's answer depends on.
    Undecided {
        policy: String,
        unknown: Unknown,
    },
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
    /// `wanted` is `None` if the case expects no warning.
    OtherWarnings {
        wanted: Option<&'t str>,
        actual: Vec<String>,
    },
    OtherHealth {
        wanted: &'t str,
        status: &'static str,
        message: String,
    },
    /// Both lack the metadata that the server sets. For a subset, they have only the fields that it
    /// names.
    OtherObject {
        expected: Value,
        stored: Value,
    },
}

impl Surprise<'_> {
    /// Whether the server objects as the case expects, but in other words.
    pub(crate) fn is_about_wording(&self) -> bool {
        matches!(self, Self::OtherError { .. } | Self::OtherWarnings { wanted: Some(_), .. })
    }
}

impl<'t> CaseAnswer<'_, 't> {
    /// Returns the constraints that failed as expected.
    pub fn check(self, script: &Script<'t>) -> Result<Vec<Constraint>, Surprise<'t>> {
        if let Some((policy, unknown)) = self.undecided {
            return Err(Surprise::Undecided { policy, unknown });
        }
        let failed = match (self.outcome, self.wanted.first()) {
            (Err(refusal), None) => return Err(Surprise::Refused { actual: refusal.message }),
            (Ok(_), Some(wanted)) => return Err(Surprise::Accepted { wanted }),
            (Err(refusal), Some(_)) => {
                if let Some(wanted) =
                    self.wanted.iter().find(|text| !refusal.message.contains(*text))
                {
                    return Err(Surprise::OtherError { wanted, actual: refusal.message });
                }
                refusal.violations.iter().filter_map(|violation| violation.constraint).collect()
            }
            (Ok(stored), None) => check_stored(script, stored).map(|()| Vec::new())?,
        };
        let Some(expected) = &script.expected_warnings else { return Ok(failed) };
        let is_missing =
            |text: &&str| !self.warnings.iter().any(|warning| warning.message.contains(text));
        let wanted = expected.iter().copied().find(is_missing);
        match wanted.is_some() || (expected.is_empty() && !self.warnings.is_empty()) {
            true => Err(Surprise::OtherWarnings {
                wanted,
                actual: self.warnings.into_iter().map(|warning| warning.message).collect(),
            }),
            false => Ok(failed),
        }
    }
}

fn check_stored<'t>(script: &Script<'t>, stored: Value) -> Result<(), Surprise<'t>> {
    if let Some(wanted) = script.expected_health {
        let (status, message) = health(&stored);
        if status != wanted {
            return Err(Surprise::OtherHealth { wanted, status, message });
        }
    }
    let require_equal = |expected: Value, stored: Value| match stored == expected {
        true => Ok(()),
        false => Err(Surprise::OtherObject { expected, stored }),
    };
    if let Some(subset) = &script.expected_subset {
        require_equal(subset.clone(), narrowed(&stored, subset))?;
    }
    let expected = script.expected.clone();
    expected.map_or(Ok(()), |expected| require_equal(comparable(expected), comparable(stored)))
}

/// The fields of a value that a subset names, with null for absent ones. Lists keep their length.
fn narrowed(stored: &Value, subset: &Value) -> Value {
    match (stored, subset) {
        (Value::Object(_), Value::Object(wanted)) => {
            let part =
                |(name, wanted): (&String, _)| (name.clone(), narrowed(&stored[name], wanted));
            Value::Object(wanted.iter().map(part).collect())
        }
        (Value::Array(items), Value::Array(_)) => {
            items.iter().enumerate().map(|(index, item)| narrowed(item, &subset[index])).collect()
        }
        _ => stored.clone(),
    }
}

fn health(stored: &Value) -> (&'static str, String) {
    match crdvet_health::kstatus(stored, SystemTime::now()) {
        Ok(health) => (health.status.as_str(), health.message),
        Err(failure) => ("Unknown", failure.error),
    }
}

pub(crate) fn comparable(mut object: Value) -> Value {
    let mut metadata = object["metadata"].as_object().cloned().unwrap_or_default();
    metadata.retain(|name, _| !SERVER_SET.contains(&name.as_str()));
    object["metadata"] = metadata.into();
    object
}
