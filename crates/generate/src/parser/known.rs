//! The schemas that controller-gen has built in (pkg/crd/known_types.go).

use crdvet_gosource::built_in::KnownType;
use crdvet_schema::Keyword;
use serde_json::{Value, json};

use super::Props;

const QUANTITY: &str = r"^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$";

pub(super) fn schema_of(known: KnownType) -> Props {
    let int_or_string = || {
        let either = json!([{"type": "integer"}, {"type": "string"}]);
        Props::default().with(Keyword::IntOrString, true).with(Keyword::AnyOf, either)
    };
    let props = match known {
        KnownType::ObjectMeta | KnownType::Unstructured => Props::of_type("object"),
        KnownType::Time => Props::of_type("string").with(Keyword::Format, "date-time"),
        KnownType::Duration => Props::of_type("string"),
        KnownType::Quantity => int_or_string().with(Keyword::Pattern, QUANTITY),
        KnownType::IntOrString => int_or_string(),
        KnownType::RawExtension => {
            Props::of_type("object").with(Keyword::PreserveUnknownFields, true)
        }
        KnownType::Json => Props::default().with(Keyword::PreserveUnknownFields, true),
    };
    Props { known: Some(known), ..props }
}

/// The properties of an inner `ObjectMeta` under `generateEmbeddedObjectMeta`.
pub(crate) fn embedded_object_meta() -> Value {
    let text = json!({"type": "string"});
    let texts = json!({"type": "object", "additionalProperties": text});
    json!({
        "annotations": texts,
        "finalizers": {"type": "array", "items": text},
        "labels": texts,
        "name": text,
        "namespace": text,
    })
}
