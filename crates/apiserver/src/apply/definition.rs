//! The faults that stop an apply of a CRD, but not its creation.
//!
//! Upstream: the list types in apiextensions-apiserver's `apis/apiextensions/v1/types.go` and
//! `types_jsonschema.go`.

use crdvet_document::{FieldPath, Node, Step};
use crdvet_schema::{Crd, Edge, Keyword, Release, Schema};
use foldhash::HashSet;
use serde_json::Value;

use super::conversion::{self, ConversionError, Duplicates};
use super::types::{MergeType, PathElement};
use super::{Apply, ApplyFault, client, metadata_violation};
use crate::metadata::{self, OBJECT_META};
use crate::object::joined;
use crate::{Reason, ServerStep, Violation};

/// Paths start at the CRD.
pub(crate) fn definition_violations(
    crd: &Crd<'_>,
    installed: Option<&Crd<'_>>,
    how: Apply<'_>,
    release: Release,
) -> Vec<Violation> {
    let metadata_of =
        |crd: &Crd<'_>| crd.node().get("metadata").map_or(Value::Null, Node::to_value);
    let metadata = metadata_of(crd);
    let live = installed.map(metadata_of);
    let mut violations = Vec::from_iter(metadata_violation(&metadata, live.as_ref(), how, release));
    if how == Apply::Client {
        violations.extend(annotation_too_long(crd, release));
        return violations;
    }
    let mut errors =
        conversion::errors(MergeType::Go(OBJECT_META), &metadata, Duplicates::Refused, release);
    for error in &mut errors {
        error.path = joined(&FieldPath::default().field("metadata"), &error.path);
        error.message.insert_str(0, ".metadata");
    }
    let roots = crd.versions().filter_map(|version| version.schema());
    let roots = roots.filter(|root| root.keywords_below().contains(Keyword::Validations));
    for schema in roots.flat_map(Schema::descendants).filter(|schema| is_typed(*schema)) {
        errors.extend(repeated_keys(crd, schema.keyword(Keyword::Validations), "rule"));
    }
    errors.extend(repeated_keys(crd, crd.node().at(&["status", "conditions"]), "type"));
    let heading = || {
        format!(
            "failed to create typed patch object (/{}; apiextensions.k8s.io/v1, Kind=CustomResourceDefinition)",
            crd.name()
        )
    };
    violations.extend(errors.into_iter().map(|error| error.into_violation(&heading())));
    violations
}

/// Whether a schema has rules that apply looks at. It takes all below `items` and
/// `additionalProperties` for plain JSON.
fn is_typed(schema: Schema<'_>) -> bool {
    schema.has(Keyword::Validations)
        && schema
            .ancestors()
            .all(|ancestor| !matches!(ancestor.edge(), Edge::Items | Edge::AdditionalProperties))
}

fn repeated_keys(crd: &Crd<'_>, list: Option<Node<'_>>, key: &str) -> Vec<ConversionError> {
    let mut seen = HashSet::default();
    let keys = list.into_iter().flat_map(Node::items).filter_map(|item| item.get(key));
    let repeated = keys.filter(|value| !seen.insert(value.as_str()));
    let error = |value: Node<'_>| {
        let whole = value.path();
        let steps = &whole.steps()[crd.node().path().steps().len()..];
        let list: FieldPath = steps[..steps.len() - 2].iter().cloned().collect();
        let element = PathElement::of_keys([(key, &value.to_value())].into_iter());
        ConversionError {
            fault: ApplyFault::RepeatedKey,
            path: steps.iter().map(Step::clone).collect(),
            message: format!(".{list}: duplicate entries for key {element}"),
            wants_string: false,
        }
    };
    repeated.map(error).collect()
}

fn annotation_too_long(crd: &Crd<'_>, release: Release) -> Option<Violation> {
    let manifest = crd.node().to_value();
    let mut annotated = serde_json::json!({ "metadata": manifest["metadata"] });
    client::record(&mut annotated, &manifest);
    let faults = metadata::faults(&annotated["metadata"], &|_, _| Vec::new(), release);
    let mut causes =
        faults.into_iter().map(|fault| fault.complaint.at("metadata.annotations", release));
    let cause = causes.find(|cause| cause.reason == Reason::TooLong)?;
    Some(Violation::new(
        cause,
        ServerStep::Apply(ApplyFault::LastAppliedTooLong),
        FieldPath::default().field("metadata").field("name"),
    ))
}
