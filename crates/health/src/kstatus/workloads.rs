//! The kinds that kstatus judges by counting pods.
//!
//! Upstream: cli-utils's `kstatus/status/core.go` (`stsConditions`, `deploymentConditions`,
//! `daemonsetConditions`, `replicasetConditions`).

use super::object::{BasicCondition, CONDITIONS, Unstructured};
use super::{GENERATION, OBSERVED_GENERATION};
use crate::Health;
use crate::Status::{Current, Failed, InProgress};

const REPLICAS: &str = "status.replicas";
const READY: &str = "status.readyReplicas";
const UPDATED: &str = "status.updatedReplicas";
const AVAILABLE: &str = "status.availableReplicas";

/// An object's counters, and the number that they should reach.
#[derive(Clone, Copy)]
struct Counters<'a> {
    object: Unstructured<'a>,
    wanted: i64,
}

impl<'a> Counters<'a> {
    fn of(object: Unstructured<'a>) -> Self {
        Self { object, wanted: object.integer("spec.replicas").unwrap_or(1) }
    }

    fn count(self, field: &str) -> i64 {
        self.object.integer(field).unwrap_or(0)
    }

    fn wanting(self, wanted: i64) -> Self {
        Self { wanted, ..self }
    }

    /// The first of these labelled counters that is too low.
    fn lack(self, counters: &[(&str, &str)]) -> Option<Health> {
        let &(label, field) = counters.iter().find(|(_, field)| self.count(field) < self.wanted)?;
        Some(InProgress.by(field, format!("{label}: {}/{}", self.count(field), self.wanted)))
    }

    fn surplus(self) -> Option<Health> {
        let count = self.count(REPLICAS);
        let message = || format!("Pending termination: {}", count.wrapping_sub(self.wanted));
        (count > self.wanted).then(|| InProgress.by(REPLICAS, message()))
    }

    fn reached(self, field: &str, words: &str) -> Health {
        Current.by(field, format!("{words}: {}", self.count(field)))
    }
}

pub(super) fn deployment(object: Unstructured<'_>, conditions: &[BasicCondition<'_>]) -> Health {
    let progress = |reason| {
        conditions
            .iter()
            .filter(move |condition| condition.kind == "Progressing" && condition.reason == reason)
    };
    if let Some(late) = progress("ProgressDeadlineExceeded").next() {
        return Failed.by(late.field("reason"), "Progress deadline exceeded");
    }
    let has_deadline = object
        .integer("spec.progressDeadlineSeconds")
        .is_some_and(|limit| limit != i64::from(i32::MAX));
    let is_rolling = has_deadline
        && !progress("NewReplicaSetAvailable").any(|condition| condition.status == "True");
    let is_available = conditions.iter().any(|condition| condition.is("Available", "True"));
    let counters = Counters::of(object);
    (counters.lack(&[("Replicas", REPLICAS), ("Updated", UPDATED)]))
        .or_else(|| counters.surplus())
        .or_else(|| counters.wanting(counters.count(UPDATED)).lack(&[("Available", AVAILABLE)]))
        .or_else(|| counters.lack(&[("Ready", READY)]))
        .or_else(|| is_rolling.then(|| InProgress.by(CONDITIONS, "ReplicaSet not Available")))
        .or_else(|| (!is_available).then(|| InProgress.by(CONDITIONS, "Deployment not Available")))
        .unwrap_or_else(|| counters.reached(REPLICAS, "Deployment is available. Replicas"))
}

pub(super) fn replica_set(object: Unstructured<'_>, conditions: &[BasicCondition<'_>]) -> Health {
    if let Some(failure) =
        conditions.iter().find(|condition| condition.is("ReplicaFailure", "True"))
    {
        return InProgress.by(failure.field("status"), "Replica Failure condition. Check Pods");
    }
    let counters = Counters::of(object);
    (counters.lack(&[
        ("Labelled", "status.fullyLabeledReplicas"),
        ("Available", AVAILABLE),
        ("Ready", READY),
    ]))
    .or_else(|| counters.surplus())
    .unwrap_or_else(|| counters.reached(REPLICAS, "ReplicaSet is available. Replicas"))
}

pub(super) fn stateful_set(object: Unstructured<'_>) -> Health {
    const STRATEGY: &str = "spec.updateStrategy.type";
    const REVISION: &str = "status.currentRevision";
    if object.text(STRATEGY) == "OnDelete" {
        return Current.by(STRATEGY, "StatefulSet is using the ondelete update strategy");
    }
    let counters = Counters::of(object);
    let partition =
        object.integer("spec.updateStrategy.rollingUpdate.partition").filter(|&first| first != -1);
    let partitioned = |first: i64| {
        let lack =
            counters.wanting(counters.wanted.wrapping_sub(first)).lack(&[("updated", UPDATED)]);
        lack.unwrap_or_else(|| counters.reached(UPDATED, "Partition rollout complete. updated"))
    };
    let is_behind = object.text(REVISION) != object.text("status.updateRevision");
    (counters.lack(&[("Replicas", REPLICAS), ("Ready", READY)]))
        .or_else(|| counters.surplus())
        .or_else(|| partition.map(partitioned))
        .or_else(|| counters.lack(&[("current", "status.currentReplicas")]))
        .or_else(|| {
            is_behind
                .then(|| InProgress.by(REVISION, "Waiting for updated revision to match current"))
        })
        .unwrap_or_else(|| {
            counters.reached(REPLICAS, "All replicas scheduled as expected. Replicas")
        })
}

pub(super) fn daemon_set(object: Unstructured<'_>) -> Health {
    const DESIRED: &str = "status.desiredNumberScheduled";
    if let Some(field) =
        [GENERATION, OBSERVED_GENERATION].into_iter().find(|field| object.get(field).is_none())
    {
        return InProgress.by(field, format!("DaemonSet {field} not found"));
    }
    let Some(wanted) = object.integer(DESIRED).filter(|&wanted| wanted != -1) else {
        return InProgress.by(DESIRED, format!("Missing .{DESIRED}"));
    };
    let counters = Counters { object, wanted };
    let lack = counters.lack(&[
        ("Current", "status.currentNumberScheduled"),
        ("Updated", "status.updatedNumberScheduled"),
        ("Available", "status.numberAvailable"),
        ("Ready", "status.numberReady"),
    ]);
    lack.unwrap_or_else(|| {
        counters.reached(DESIRED, "All replicas scheduled as expected. Replicas")
    })
}
