//! Pods.
//!
//! Upstream: cli-utils's `kstatus/status/core.go` (`podConditions`).

use std::time::{SystemTime, UNIX_EPOCH};

use crdvet_golang::time::{Time, TimeLayout};
use serde_json::Value;

use super::object::{BasicCondition, Unstructured};
use crate::Status::{Current, Failed, InProgress};
use crate::verdict::path;
use crate::{Failure, Health, HealthVerdict};

const PHASE: &str = "status.phase";
/// How long a pod may be unschedulable before that counts as a failure.
const SCHEDULING_SECONDS: i64 = 15;

pub(super) fn verdict(
    pod: Unstructured<'_>,
    conditions: &[BasicCondition<'_>],
    now: SystemTime,
) -> HealthVerdict {
    let condition = |kind, status| conditions.iter().find(|condition| condition.is(kind, status));
    Ok(match pod.text(PHASE) {
        "" => InProgress.by(PHASE, "Pod phase not available"),
        "Succeeded" => Current.by(PHASE, "Pod has completed successfully"),
        "Failed" => Current.by(PHASE, "Pod has completed, but not successfully"),
        "Running" => match condition("Ready", "True") {
            Some(ready) => Current.by(ready.field("status"), "Pod is Ready"),
            None => crash_loop(pod)
                .unwrap_or_else(|| InProgress.by(PHASE, "Pod is running but is not Ready")),
        },
        "Pending" => match condition("PodScheduled", "False")
            .filter(|found| found.reason == "Unschedulable")
        {
            Some(found) if is_young(pod, now) => {
                InProgress.by(found.field("reason"), "Pod has not been scheduled")
            }
            Some(found) => Failed.by(found.field("reason"), "Pod could not be scheduled"),
            None => InProgress.by(PHASE, "Pod is in the Pending phase"),
        },
        other => return Err(Failure::by(PHASE, format!("unknown phase {other}"))),
    })
}

fn crash_loop(pod: Unstructured<'_>) -> Option<Health> {
    const CONTAINERS: &str = "status.containerStatuses";
    let looping = |(index, container): (usize, &Value)| {
        let is_looping = Unstructured(container).text("state.waiting.reason") == "CrashLoopBackOff";
        Some((index, container["name"].as_str().filter(|_| is_looping)?.to_owned()))
    };
    let containers = pod.get(CONTAINERS)?.as_array()?.iter().enumerate();
    let (indexes, names): (Vec<_>, Vec<_>) = containers.filter_map(looping).unzip();
    let reason =
        path(CONTAINERS).index(*indexes.first()?).field("state").field("waiting").field("reason");
    Some(Failed.by(reason, format!("Containers in CrashLoop state: {}", names.join(","))))
}

fn is_young(pod: Unstructured<'_>, now: SystemTime) -> bool {
    let now = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64;
    let created = Time::parse(TimeLayout::Rfc3339, pod.text("metadata.creationTimestamp"));
    created.is_ok_and(|created| now - created.unix_seconds < SCHEDULING_SECONDS)
}
