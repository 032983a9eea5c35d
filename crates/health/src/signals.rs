//! The words with which controllers commonly report their state. These lists are model-written guesses.

use crdvet_document::FieldPath;
use serde_json::Value;

use crate::kstatus::Unstructured;
use crate::verdict::path;

/// The fields of `status` that hold a phase, the likeliest first.
pub(crate) const PHASE_FIELDS: [&str; 5] = ["phase", "state", "status", "stage", "health"];
/// Those that hold a bool.
pub(crate) const READY_FLAGS: [&str; 4] = ["ready", "isReady", "available", "healthy"];

/// Condition types that are true when all is well, the most telling first.
#[rustfmt::skip]
pub(crate) const GOOD_CONDITIONS: [&str; 15] = [
    "Ready", "Available", "Healthy", "Programmed", "Succeeded", "Complete", "Completed", "Established",
    "Deployed", "Synced", "Reconciled", "ReconcileComplete", "Running", "Active", "Accepted",
];
/// Those that are true when the controller has given up.
pub(crate) const FAILED_CONDITIONS: [&str; 3] = ["Failed", "Failure", "Stalled"];

#[rustfmt::skip]
const GOOD_PHASES: &[&str] = &[
    "ready", "healthy", "available", "active", "bound", "established", "deployed", "installed", "provisioned",
    "connected", "synced", "reconciled", "applied", "operational", "online", "green", "ok", "valid",
];
const FINISHED_PHASES: &[&str] =
    &["succeeded", "success", "successful", "complete", "completed", "done", "finished"];

/// The phases in which an object has done what it is for.
pub(crate) fn good_phases<'v>(phases: &[&'v str]) -> Vec<&'v str> {
    let among = |words: &[&str]| {
        let is_among = |phase: &&str| words.iter().any(|word| word.eq_ignore_ascii_case(phase));
        phases.iter().copied().filter(is_among).collect::<Vec<_>>()
    };
    let good = among(&[GOOD_PHASES, FINISHED_PHASES].concat());
    // `Running` counts as success only if there is no better phase, such as `Ready` or `Succeeded`.
    if good.is_empty() { among(&["running"]) } else { good }
}

pub(crate) fn is_failed_phase(phase: &str) -> bool {
    let phase = phase.to_ascii_lowercase();
    let is_word = phase.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_ ".contains(&byte));
    let is_negated = phase.starts_with("no") || phase.contains("without");
    is_word
        && !is_negated
        && ["failed", "failure", "error", "errored", "invalid"]
            .iter()
            .any(|end| phase.ends_with(end))
}

/// A field that tells a reader that the object is not well, and of which kstatus knows nothing.
pub fn sign_of_trouble(object: &Value) -> Option<FieldPath> {
    let status = &object["status"];
    let is_bad = |phase: &str| is_failed_phase(phase) || phase.eq_ignore_ascii_case("degraded");
    let phase = PHASE_FIELDS.into_iter().find(|field| status[field].as_str().is_some_and(is_bad));
    let flag = || READY_FLAGS.into_iter().find(|field| status[field] == false);
    phase.or_else(flag).map(|field| path("status").field(field)).or_else(|| {
        let conditions = Unstructured(object).conditions().ok()?;
        let bad = conditions.iter().find(|condition| match condition.status {
            "True" => condition.kind == "Degraded" || FAILED_CONDITIONS.contains(&condition.kind),
            "False" => {
                ["Available", "Healthy", "Programmed", "Succeeded"].contains(&condition.kind)
            }
            _ => false,
        });
        Some(bad?.field("status"))
    })
}
