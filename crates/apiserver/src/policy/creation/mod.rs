//! The server's verdict on the creation of a policy or a binding.
//!
//! Upstream: kubernetes/kubernetes's `pkg/apis/admissionregistration/validation/validation.go`.

mod bindings;
mod go_types;
mod match_resources;
mod policies;

use crdvet_document::FieldPath;
use crdvet_golang::names::LabelWording;
use crdvet_schema::Release;
use serde_json::Value;

use super::{PolicyKind, items, text};
use crate::cause::Complaint;
use crate::decode::{Decoding, strict_error};
use crate::object::joined;
use crate::{Cause, CompileFault, ValidationDirective, metadata};

/// One cause for which the server refuses a policy or a binding.
#[derive(Clone, Debug)]
pub struct PolicyObjection {
    pub cause: Cause,
    /// The value at fault, which may be missing.
    pub path: FieldPath,
    /// For an expression that does not compile: why, and the byte offset of its first fault.
    pub compilation: Option<(CompileFault, Option<usize>)>,
}

/// Empty if the server creates the object.
pub fn policy_objections(
    kind: PolicyKind,
    object: &Value,
    release: Release,
    fields: ValidationDirective,
) -> Vec<PolicyObjection> {
    let version = text(&object["apiVersion"]).rsplit('/').next().unwrap_or_default();
    let undecodable = |path: &FieldPath, detail: &str| PolicyObjection {
        cause: Cause::undecodable(kind.as_str(), version, detail),
        path: path.clone(),
        compilation: None,
    };
    let Decoding { unknown, mismatch } = Decoding::of(object, go_types::of(kind));
    if let Some(mismatch) = mismatch {
        return vec![undecodable(&mismatch.path, &mismatch.message)];
    }
    if let (Some(first), ValidationDirective::Strict) = (unknown.first(), fields) {
        let names: Vec<_> = unknown.iter().map(FieldPath::to_string).collect();
        return vec![undecodable(first, &strict_error(names.iter().map(String::as_str)))];
    }
    let mut validator = Validator { release, objections: Vec::new() };
    let root = Field { value: object, path: FieldPath::default() };
    validator.metadata(&root.child("metadata"));
    match kind.is_binding() {
        true => validator.binding(kind, &root.child("spec"), version),
        false => validator.policy(kind, &root),
    }
    validator.objections
}

/// A value with its path. A missing one is null.
struct Field<'v> {
    value: &'v Value,
    path: FieldPath,
}

impl<'v> Field<'v> {
    fn child(&self, name: &str) -> Self {
        Self { value: &self.value[name], path: self.path.clone().field(name) }
    }

    fn items(&self) -> Vec<Self> {
        let item = |(index, value)| Self { value, path: self.path.clone().index(index) };
        items(self.value).iter().enumerate().map(item).collect()
    }

    fn text(&self) -> &'v str {
        text(self.value)
    }

    fn texts(&self) -> Vec<&'v str> {
        items(self.value).iter().map(text).collect()
    }

    fn is_set(&self) -> bool {
        !self.value.is_null()
    }
}

struct Validator {
    release: Release,
    objections: Vec<PolicyObjection>,
}

impl Validator {
    fn add(&mut self, field: &Field<'_>, complaint: Complaint) {
        self.add_as(field.path.to_string(), field.path.clone(), complaint);
    }

    /// For a cause in which the server does not spell the whole path of the value.
    fn add_as(&mut self, spelling: String, path: FieldPath, complaint: Complaint) {
        self.objections.push(PolicyObjection {
            cause: complaint.at(spelling, self.release),
            path,
            compilation: None,
        });
    }

    fn add_invalid(&mut self, field: &Field<'_>, value: &str, details: Vec<String>) {
        for detail in details {
            self.add(field, Complaint::invalid(value, detail));
        }
    }

    /// Passes a field that is not set.
    fn one_of(&mut self, field: &Field<'_>, supported: &[&str]) {
        if field.is_set() && !supported.contains(&field.text()) {
            self.add(field, Complaint::unsupported(field.text(), supported));
        }
    }

    fn required_one_of(&mut self, field: &Field<'_>, supported: &[&str]) {
        match field.text() {
            "" => self.add(field, Complaint::required("")),
            _ => self.one_of(field, supported),
        }
    }

    fn label_wording(&self) -> LabelWording {
        metadata::label_wording(self.release)
    }

    fn metadata(&mut self, field: &Field<'_>) {
        let mut decoded = field.value.clone();
        metadata::round_trip(&mut decoded, metadata::OBJECT_META);
        // The server drops the namespace of a cluster-scoped object.
        decoded.as_object_mut().map(|members| members.remove("namespace"));
        let mut faults = metadata::faults(&decoded, &metadata::subdomain_name, self.release);
        faults.extend(
            (decoded["name"].is_null() && decoded["generateName"].is_null())
                .then(metadata::missing_name),
        );
        for fault in faults {
            self.add_as(
                format!("metadata.{}", fault.field),
                joined(&field.path, &fault.path),
                fault.complaint,
            );
        }
    }
}
