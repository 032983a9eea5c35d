//! The kinds for which kstatus has a rule of their own, in whatever version.
//!
//! Upstream: cli-utils's `kstatus/status/core.go` (`legacyTypes`).

use std::time::SystemTime;

use super::object::{BasicCondition, CONDITIONS, Unstructured};
use super::{job, pod, workloads};
use crate::Status::{Current, Failed, InProgress};
use crate::{Basis, Health, HealthVerdict};

pub(super) fn verdict(
    object: Unstructured<'_>,
    conditions: &[BasicCondition<'_>],
    now: SystemTime,
) -> Option<HealthVerdict> {
    Some(Ok(match (object.group(), object.text("kind")) {
        ("", "Pod") => return Some(pod::verdict(object, conditions, now)),
        ("", "Service") => service(object),
        ("", "PersistentVolumeClaim") => claim(object),
        ("", "Secret" | "ConfigMap") | ("batch", "CronJob") => {
            Current.by(Basis::Kind, "Resource is always ready")
        }
        ("policy", "PodDisruptionBudget") => {
            Current.by(Basis::Kind, "AllowedDisruptions has been computed.")
        }
        ("apps" | "extensions", "Deployment") => workloads::deployment(object, conditions),
        ("apps" | "extensions", "ReplicaSet") => workloads::replica_set(object, conditions),
        ("apps" | "extensions", "DaemonSet") => workloads::daemon_set(object),
        ("apps", "StatefulSet") => workloads::stateful_set(object),
        ("batch", "Job") => job::verdict(object, conditions),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => definition(conditions),
        _ => return None,
    }))
}

fn service(object: Unstructured<'_>) -> Health {
    if object.text("spec.type") == "LoadBalancer" && object.text("spec.clusterIP").is_empty() {
        return InProgress.by("spec.clusterIP", "ClusterIP not set. Service type: LoadBalancer");
    }
    Current.by("spec.type", "Service is ready")
}

fn claim(object: Unstructured<'_>) -> Health {
    const PHASE: &str = "status.phase";
    match object.get(PHASE).and_then(|phase| phase.as_str()).unwrap_or("unknown") {
        "Bound" => Current.by(PHASE, "PVC is Bound"),
        other => InProgress.by(PHASE, format!("PVC is not Bound. phase: {other}")),
    }
}

fn definition(conditions: &[BasicCondition<'_>]) -> Health {
    let decided =
        conditions.iter().find_map(|condition| match (condition.kind, condition.status) {
            ("NamesAccepted", "False") => Some(condition.gives(Failed)),
            ("Established", "False") if condition.reason != "Installing" => {
                Some(condition.gives(Failed))
            }
            ("Established", "True") => {
                Some(Current.by(condition.field("status"), "CRD is established"))
            }
            _ => None,
        });
    decided.unwrap_or_else(|| InProgress.by(CONDITIONS, "Install in progress"))
}
