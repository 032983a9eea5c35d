//! Checks each `default` against its own schema, as if it were an object's value.
//!
//! Upstream: apiextensions-apiserver's `apiserver/schema/defaulting/validation.go`
//! (`ValidateDefaults`).

use crdvet_document::{FieldPath, Node};
use crdvet_schema::{Edge, Keyword, Schema};
use serde_json::{Value, json};

use super::keywords::envelope_field;
use super::{CrdFault, CrdValidator};
use crate::cause::{Cause, Complaint, Reason, aggregate};
use crate::compiled::{Compiled, SchemaPurpose};
use crate::object::{
    Normalizer, REQUEST_BUDGET, Undecodable, Violation, ViolationLog, check_resources, check_rules,
    check_values,
};
use crate::trail::Trail;

/// Placeholder for the default's path, which is built only when a cause needs it.
const BASE: &str = "default";

impl<'a> CrdValidator<'a, '_> {
    pub(super) fn defaults(&mut self, root: Schema<'a>) {
        let mut budget = REQUEST_BUDGET;
        for schema in root.descendants() {
            let Some(node) = schema.keyword(Keyword::Default) else { continue };
            if schema.ancestors().any(|ancestor| ancestor.edge() == Edge::AdditionalProperties) {
                continue;
            }
            let (faults, left) = self.default_faults(schema, node, budget);
            for (fault, mut cause, path) in faults {
                cause.field = format!("{}.{}", self.place_of(schema).field, cause.field);
                self.push(fault, node.nearest(&path), cause).schema = Some(schema);
            }
            let Some(left) = left else { return };
            budget = left;
        }
    }

    /// The faults of a default with their places in it, and what is left of the budget for rules.
    fn default_faults(
        &mut self,
        schema: Schema<'a>,
        node: Node<'a>,
        budget: u64,
    ) -> (Vec<(CrdFault, Cause, FieldPath)>, Option<u64>) {
        let mut value = node.to_value();
        let is_resource = schema.parent().is_none() || schema.flag(Keyword::EmbeddedResource);
        // Without CEL rules, only the schemas that the value reaches need compiling.
        let depth = if schema.keywords_below().contains(Keyword::Validations) {
            usize::MAX
        } else {
            depth(&value)
        };
        let compiled =
            Compiled::new(Some(schema), SchemaPurpose::Default, is_resource, depth, self.release);
        let whole = |value: &Value, detail| {
            Complaint::invalid(value.clone(), detail).at(BASE, self.release)
        };
        let mut faults = Vec::new();
        let mut report = ViolationLog::new(&compiled, BASE);
        let is_sound = if let Some(resource) = surrounding_resource(schema, &value) {
            let detail = self
                .metadata_fault(resource)
                .map(|detail| format!("must result in valid metadata: {detail}"));
            faults.extend(detail.map(|detail| {
                (CrdFault::InvalidDefault, whole(&value, detail), FieldPath::default())
            }));
            faults.is_empty()
        } else {
            let unknown = Normalizer::would_prune(&compiled, &value, is_resource);
            if let Some(path) =
                unknown.filter(|_| !self.tolerates(&CrdFault::UnknownFieldInDefault))
            {
                let cause = whole(&value, "must not have unknown fields".to_owned());
                faults.push((CrdFault::UnknownFieldInDefault, cause, path));
            }
            let decoded = Normalizer::for_request(&compiled).decode_embedded(
                Compiled::ROOT,
                &mut value,
                is_resource,
                BASE,
                &Trail::ROOT,
            );
            if let Err(Undecodable::Embedded { path, field, complaint, .. }) = decoded {
                faults.push((CrdFault::InvalidDefault, complaint.at(field, self.release), path));
                false
            } else {
                check_resources(Compiled::ROOT, &value, is_resource, &mut report);
                report.violations.is_empty()
            }
        };
        let mut left = Some(budget);
        if is_sound {
            check_values(Compiled::ROOT, &value, None, None, &mut report);
            // Once as an update that changes nothing, and once as a creation.
            for old in [Some(&value), None] {
                if report.violations.is_empty() {
                    left = left.min(check_rules(&value, old, false, budget, &mut report));
                }
            }
        }
        self.is_release_specific |= report.is_release_specific;
        for Violation { cause, path, .. } in report.violations {
            let is_missing = cause.reason == Reason::Required;
            let fault =
                if is_missing { CrdFault::MissingFieldInDefault } else { CrdFault::InvalidDefault };
            faults.push((fault, cause, path));
        }
        (faults, left)
    }

    fn metadata_fault(&self, mut resource: Value) -> Option<String> {
        let anything = Compiled::new(None, SchemaPurpose::Default, true, 0, self.release);
        let decoded = Normalizer::for_request(&anything).decode_embedded(
            Compiled::ROOT,
            &mut resource,
            true,
            "",
            &Trail::ROOT,
        );
        if let Err(undecodable) = decoded {
            return Some(undecodable.into_mismatch(self.release).message);
        }
        let mut report = ViolationLog::new(&anything, "");
        check_resources(Compiled::ROOT, &resource, true, &mut report);
        (!report.violations.is_empty())
            .then(|| aggregate(report.violations.iter().map(|violation| &violation.cause)))
    }
}

/// For a default inside `apiVersion`, `kind` or `metadata`, builds a resource that has only that value.
fn surrounding_resource(schema: Schema<'_>, default: &Value) -> Option<Value> {
    let inside = || {
        schema.ancestors().take_while(|ancestor| {
            ancestor.parent().is_some() && !ancestor.flag(Keyword::EmbeddedResource)
        })
    };
    let field = envelope_field(inside().last()?)?;
    let wrapped = inside().fold(default.clone(), |inner, ancestor| match ancestor.edge().name() {
        Some(name) => json!({ name: inner }),
        None => json!([inner]),
    });
    let mut resource = json!({ "apiVersion": "validation/v1", "kind": "Validation" });
    resource[field] = wrapped[field].clone();
    Some(resource)
}

fn depth(value: &Value) -> usize {
    let children = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|map| map.values()));
    children.map(|child| 1 + depth(child)).max().unwrap_or(0)
}
