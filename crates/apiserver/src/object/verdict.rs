//! The server's answer about an object.

use crdvet_document::FieldPath;
use crdvet_schema::Release;
use serde_json::Value;

use crate::ApplyFault;
use crate::cause::{Cause, Reason};
use crate::compiled::Constraint;
use crate::policy::{DeniedBy, PolicyFault, PolicyTrace, Unknown};
use crate::releases::oldest_alike;

#[derive(Clone, Debug)]
pub struct Verdict {
    /// What the server keeps, less the metadata that differs from run to run, or why it refuses.
    pub outcome: Result<Value, Refusal>,
    /// The fields that were pruned, under any field validation.
    pub unknown_fields: Vec<UnknownField>,
    pub warnings: Vec<Warning>,
    /// Every release from this one up to the one that was asked gives the same verdict.
    pub holds_from: Release,
    pub policies: PolicyTrace,
}

impl Verdict {
    pub(crate) fn of(outcome: Result<Value, Refusal>, release: Release) -> Self {
        Self {
            outcome,
            unknown_fields: Vec::new(),
            warnings: Vec::new(),
            holds_from: oldest_alike(release, false),
            policies: PolicyTrace::default(),
        }
    }

    /// A policy that may overturn the outcome, and what that depends on.
    pub fn undecided_by(&self) -> Option<&(String, Unknown)> {
        // A mutation is apt to fill in a field, or to satisfy a rule.
        let may_be_cured = |violation: &Violation| {
            violation.cause.reason == Reason::Required
                || matches!(
                    violation.check,
                    ServerStep::Rule | ServerStep::RuleError | ServerStep::RulesSkipped
                )
        };
        let is_open = match &self.outcome {
            Ok(_) => true,
            Err(refusal) => {
                self.policies.may_be_mutated && refusal.violations.iter().all(may_be_cured)
            }
        };
        self.policies.unknown.first().filter(|_| is_open)
    }
}

#[derive(Clone, Debug)]
pub struct Refusal {
    /// The whole message of the server's reply.
    pub message: String,
    pub violations: Vec<Violation>,
}

/// One cause of a refusal.
#[derive(Clone, Debug)]
pub struct Violation {
    pub cause: Cause,
    pub check: ServerStep,
    /// The value at fault. It may be missing from the submitted object, or come from a default.
    pub path: FieldPath,
    pub constraint: Option<Constraint>,
    /// The value is no string, and its place demands one.
    pub wants_string: bool,
    pub denied_by: Option<DeniedBy>,
}

impl Violation {
    pub(crate) fn new(cause: Cause, check: ServerStep, path: FieldPath) -> Self {
        Self { cause, check, path, constraint: None, wants_string: false, denied_by: None }
    }
}

/// The step that found a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ServerStep {
    /// A wrong type in metadata, which ends the request.
    Decoding,
    /// All unknown fields under strict field validation, as one cause at the first of them.
    UnknownFields,
    Metadata,
    /// A keyword of the schema.
    Schema,
    Scale,
    EmbeddedResource,
    /// A repeated item of a set or map list.
    Duplicate,
    /// A CEL rule is false.
    Rule,
    /// A CEL rule does not compile, or ends in an error.
    RuleError,
    /// A CEL rule, or the whole request, ran out of cost.
    RuleCost,
    /// Other causes kept the CEL rules from running.
    RulesSkipped,
    /// An apply fails before the object is validated.
    Apply(ApplyFault),
    /// An admission policy denies the request.
    Policy(PolicyFault),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownField {
    pub path: FieldPath,
    /// As the server prints it.
    pub field: String,
}

/// A warning that the server sends with its reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub kind: WarningKind,
    pub path: FieldPath,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WarningKind {
    Deprecated,
    Finalizer,
    /// A CEL rule is false, and is forgiven because the value has not changed.
    Ratcheted,
    /// Ours, not the server's: an OpenAPI document requires a field that its server may fill in.
    MissingField,
    /// A validation is false under a binding that only warns.
    Policy,
    /// Ours: a policy denies an object for lack of a field that its server may fill in.
    PolicyOnAbsentField,
    UnknownField,
}
