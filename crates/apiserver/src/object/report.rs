//! Collects what the passes over one object find.

use crdvet_document::{FieldPath, Step};
use serde_json::Value;

use super::{Refusal, ServerStep, Verdict, Violation, Warning, WarningKind};
use crate::cause::{Complaint, Reason};
use crate::compiled::{Compiled, Constraint};
use crate::metadata;
use crate::releases::oldest_alike;
use crate::trail::Trail;

pub(crate) struct ViolationLog<'a> {
    pub schema: &'a Compiled,
    /// The prefix of each path. It is empty except for a default in a CRD.
    pub base: &'a str,
    pub violations: Vec<Violation>,
    pub warnings: Vec<Warning>,
    /// Whether a check was reached in which releases differ. See [`crate::releases`].
    pub is_release_specific: bool,
}

impl<'a> ViolationLog<'a> {
    pub fn new(schema: &'a Compiled, base: &'a str) -> Self {
        Self {
            schema,
            base,
            violations: Vec::new(),
            warnings: Vec::new(),
            is_release_specific: false,
        }
    }

    pub fn add(
        &mut self,
        check: ServerStep,
        at: &Trail<'_>,
        complaint: Complaint,
        constraint: Option<Constraint>,
    ) {
        let cause = complaint.at(at.below(self.base), self.schema.release);
        self.violations.push(Violation { constraint, ..Violation::new(cause, check, at.path()) });
    }

    /// Adds the faults in the metadata of the resource at `resource`.
    pub fn add_metadata(
        &mut self,
        check: ServerStep,
        resource: &Trail<'_>,
        faults: Vec<metadata::MetadataFault>,
    ) {
        let at = resource.field("metadata");
        for metadata::MetadataFault { field, path, complaint } in faults {
            let cause = complaint.at(at.field(&field).below(self.base), self.schema.release);
            self.violations.push(Violation::new(cause, check, joined(&at.path(), &path)));
        }
    }

    /// Makes a warning of each required field that is missing, since the server may fill it in.
    pub fn doubt_missing_fields(&mut self) {
        let is_missing = |violation: &mut Violation| {
            violation.check == ServerStep::Schema && violation.cause.reason == Reason::Required
        };
        for Violation { path, cause, .. } in self.violations.extract_if(.., is_missing) {
            self.warnings.push(Warning {
                kind: WarningKind::MissingField,
                path,
                message: cause.to_string(),
            });
        }
    }

    pub fn into_verdict(self, outcome: Result<Value, Refusal>) -> Verdict {
        // 1.37 rewords the faults of owner references.
        let is_about_metadata = |violation: &Violation| {
            matches!(violation.check, ServerStep::Metadata | ServerStep::EmbeddedResource)
        };
        let is_release_specific = self.is_release_specific
            || outcome
                .as_ref()
                .is_err_and(|refusal| refusal.violations.iter().any(is_about_metadata));
        let holds_from = oldest_alike(self.schema.release, is_release_specific);
        Verdict { warnings: self.warnings, holds_from, ..Verdict::of(outcome, self.schema.release) }
    }

    pub fn warn(&mut self, kind: WarningKind, path: FieldPath, message: String) {
        self.warnings.push(Warning { kind, path, message });
    }
}

pub(crate) fn joined(start: &FieldPath, rest: &FieldPath) -> FieldPath {
    start.steps().iter().chain(rest.steps()).map(Step::clone).collect()
}
