//! Jobs, which kstatus calls Current once they start, and Flux once they are complete.
//!
//! Upstream: cli-utils's `kstatus/status/core.go` (`jobConditions`); fluxcd/pkg's
//! `runtime/statusreaders/job.go`.

use serde_json::Value;

use super::object::{BasicCondition, Unstructured};
use crate::Status::{Current, Failed, InProgress};
use crate::{Health, HealthVerdict, Status};

pub(super) fn verdict(job: Unstructured<'_>, conditions: &[BasicCondition<'_>]) -> Health {
    progress(job, conditions, "Job not started".to_owned(), Current)
}

/// It replaces all of kstatus, so that a deletion or a stale generation goes unseen.
pub(crate) fn flux_job(job: &Value) -> HealthVerdict {
    const SUSPEND: &str = "spec.suspend";
    let job = Unstructured(job);
    if job.get(SUSPEND).and_then(Value::as_bool) == Some(true) {
        return Ok(Current.by(SUSPEND, "Job is suspended"));
    }
    let unstarted = format!("Job not started. active: 0/{}", parallelism(job));
    Ok(progress(job, &job.conditions()?, unstarted, InProgress))
}

fn parallelism(job: Unstructured<'_>) -> i64 {
    job.integer("spec.parallelism").unwrap_or(1)
}

fn progress(
    job: Unstructured<'_>,
    conditions: &[BasicCondition<'_>],
    unstarted: String,
    running: Status,
) -> Health {
    const START: &str = "status.startTime";
    let wanted = job.integer("spec.completions").unwrap_or(parallelism(job));
    let [succeeded, active, failed] = ["status.succeeded", "status.active", "status.failed"]
        .map(|field| job.integer(field).unwrap_or(0));
    match conditions
        .iter()
        .find(|condition| condition.is("Complete", "True") || condition.is("Failed", "True"))
    {
        Some(end) if end.kind == "Complete" => Current
            .by(end.field("status"), format!("Job Completed. succeeded: {succeeded}/{wanted}")),
        Some(end) => {
            Failed.by(end.field("status"), format!("Job Failed. failed: {failed}/{wanted}"))
        }
        None if job.text(START).is_empty() => InProgress.by(START, unstarted),
        None => running.by(
            START,
            format!("Job in progress. success:{succeeded}, active: {active}, failed: {failed}"),
        ),
    }
}
