//! The fields that the scale subresource reads, which every write must leave usable.
//!
//! Upstream: apiextensions-apiserver's `registry/customresource/validator.go` (`ValidateScaleSpec`,
//! `ValidateScaleStatus`).

use crdvet_document::{Node, Step};
use serde_json::Value;

use super::accessors::{names, nested};
use super::{ServerStep, Violation, ViolationLog};
use crate::cause::Complaint;

/// The paths of the scale subresource.
#[derive(Clone)]
pub(super) struct Scale {
    spec_replicas: String,
    status_replicas: String,
    selector: String,
}

impl Scale {
    pub fn new(node: Node<'_>) -> Self {
        let path = |key| node.get(key).and_then(Node::as_str).unwrap_or_default().to_owned();
        Self {
            spec_replicas: path("specReplicasPath"),
            status_replicas: path("statusReplicasPath"),
            selector: path("labelSelectorPath"),
        }
    }

    pub fn check(&self, object: &Value, status_only: bool, report: &mut ViolationLog<'_>) {
        let mut complain = |path: &str, complaint: Complaint| {
            let cause = complaint.at(path, report.schema.release);
            let path = names(path).map(|name| Step::Field(name.to_owned())).collect();
            report.violations.push(Violation::new(cause, ServerStep::Scale, path));
        };
        let in_spec = (!status_only).then_some(&self.spec_replicas);
        for path in in_spec.into_iter().chain([&self.status_replicas]) {
            match nested(object, path, "int64").map(|found| found.and_then(Value::as_i64)) {
                Err(detail) => complain(path, Complaint::invalid(0, detail)),
                Ok(Some(count @ ..0)) => {
                    complain(path, Complaint::invalid(count, "should be a non-negative integer"))
                }
                Ok(Some(count)) if count > i32::MAX.into() => {
                    let detail = format!("should be less than or equal to {}", i32::MAX);
                    complain(path, Complaint::invalid(count, detail));
                }
                Ok(_) => {}
            }
        }
        if let Err(detail) = nested(object, &self.selector, "string") {
            complain(&self.selector, Complaint::invalid("", detail));
        }
    }
}
