//! kstatus's `Compute`, by which Flux and Helm 4 decide that an object is ready.
//!
//! Upstream: cli-utils's `kstatus/status/status.go` (`Compute`), `kstatus/status/generic.go`.

mod builtin;
mod job;
mod object;
mod pod;
mod workloads;

use std::time::SystemTime;

use serde_json::Value;

use crate::Status::{Current, Failed, InProgress, Terminating};
use crate::{Basis, Failure, Health, HealthVerdict};
pub(crate) use job::flux_job;
pub(crate) use object::Unstructured;

/// `now` matters only for a pod that cannot be scheduled.
pub fn kstatus(object: &Value, now: SystemTime) -> HealthVerdict {
    const DELETION: &str = "metadata.deletionTimestamp";
    let object = Unstructured(object);
    if object.strict(DELETION, "string", Value::as_str)?.is_some_and(|time| !time.is_empty()) {
        return Ok(Terminating.by(DELETION, "Resource scheduled for deletion"));
    }
    if let Some(stale) = stale(object)? {
        return Ok(stale);
    }
    let conditions = object.conditions()?;
    let standard =
        conditions.iter().find_map(|condition| match (condition.kind, condition.status) {
            ("Reconciling", "True") => Some(condition.gives(InProgress)),
            ("Stalled", "True") => Some(condition.gives(Failed)),
            _ => None,
        });
    if let Some(verdict) = standard.map(Ok).or_else(|| builtin::verdict(object, &conditions, now)) {
        return verdict;
    }
    let ready = conditions.iter().find_map(|condition| match (condition.kind, condition.status) {
        ("Ready", "True") => Some(Current.by(condition.field("status"), "Resource is Ready")),
        ("Ready", "False" | "Unknown") => Some(condition.gives(InProgress)),
        _ => None,
    });
    Ok(ready.unwrap_or_else(|| Current.by(Basis::Nothing, "Resource is current")))
}

pub(crate) const GENERATION: &str = "metadata.generation";
pub(crate) const OBSERVED_GENERATION: &str = "status.observedGeneration";

fn stale(object: Unstructured<'_>) -> Result<Option<Health>, Failure> {
    let Some(generation) = object.strict(GENERATION, "int64", Value::as_i64)? else {
        return Ok(None);
    };
    let observed = object.strict(OBSERVED_GENERATION, "int64", Value::as_i64)?;
    Ok(observed.filter(|&observed| observed != generation).map(|observed| {
        let kind = object.text("kind");
        let message = format!(
            "{kind} generation is {generation}, but latest observed generation is {observed}"
        );
        InProgress.by(OBSERVED_GENERATION, message)
    }))
}
