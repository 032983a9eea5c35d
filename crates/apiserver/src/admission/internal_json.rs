//! A part of a CRD as a message shows it: the JSON of the server's internal struct, which has no tags.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/types.go`,
//! `apis/apiextensions/types_jsonschema.go`.

use crdvet_document::{Entry, Kind, Node};
use crdvet_golang::fmt::{json, json_string};

use super::go_types::{SCHEMA, is_pointer};
use crate::decode::GoType::{self, Bool, Custom, Int32, List, Map, NamedMap, Struct, Text};

/// The fields of the server's internal structs, in their order.
fn layout(owner: &str) -> &'static str {
    match owner {
        "CustomResourceDefinitionVersion" => {
            "name served storage deprecated deprecationWarning schema subresources \
             additionalPrinterColumns selectableFields"
        }
        "CustomResourceValidation" => "openAPIV3Schema",
        "CustomResourceSubresources" => "status scale",
        "CustomResourceSubresourceScale" => "specReplicasPath statusReplicasPath labelSelectorPath",
        "CustomResourceColumnDefinition" => "name type format description priority jsonPath",
        "SelectableField" => "jsonPath",
        "ExternalDocumentation" => "description url",
        "ValidationRule" => "rule message messageExpression reason fieldPath optionalOldSelf",
        "JSONSchemaProps" => {
            "id $schema $ref description type nullable format title default maximum \
             exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern maxItems \
             minItems uniqueItems multipleOf enum maxProperties minProperties required items allOf \
             oneOf anyOf not properties additionalProperties patternProperties dependencies \
             additionalItems definitions externalDocs example x-kubernetes-preserve-unknown-fields \
             x-kubernetes-embedded-resource x-kubernetes-int-or-string x-kubernetes-list-map-keys \
             x-kubernetes-list-type x-kubernetes-map-type x-kubernetes-validations"
        }
        _ => "",
    }
}

fn go_name(field: &str) -> String {
    match field {
        "id" | "url" => field.to_uppercase(),
        "jsonPath" => "JSONPath".to_owned(),
        _ => {
            let words =
                field.trim_start_matches('$').split('-').filter(|word| *word != "kubernetes");
            words.map(|word| word[..1].to_uppercase() + &word[1..]).collect()
        }
    }
}

/// The JSON of an internal struct, with the fields in `cleared` left empty.
pub(super) fn internal_json(value: Option<Node<'_>>, go_type: GoType, cleared: &[&str]) -> String {
    let value = value.filter(|value| !value.is_null());
    match (go_type, value) {
        (Struct(owner, field_type), _) => {
            let fields = layout(owner).split_whitespace().filter_map(|field| {
                let inner = field_type(field)?;
                let member = value
                    .and_then(|value| value.get(field))
                    .filter(|member| !member.is_null() && !cleared.contains(&field));
                let text = match member {
                    None if is_pointer(field, inner) => "null".to_owned(),
                    Some(member) if matches!(inner, Custom(_)) => union_json(field, member),
                    member => internal_json(member, inner, &[]),
                };
                Some(format!("\"{}\":{text}", go_name(field)))
            });
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
        (List(item), Some(list)) => {
            let items: Vec<_> =
                list.items().map(|element| internal_json(Some(element), *item, cleared)).collect();
            format!("[{}]", items.join(","))
        }
        (Map(inner) | NamedMap(_, inner), Some(map)) => {
            let mut entries: Vec<_> = map.entries().collect();
            entries.sort_by_key(|entry| entry.name);
            let member = |entry: Entry<'_>| {
                format!(
                    "{}:{}",
                    json_string(entry.name),
                    internal_json(Some(entry.value), *inner, &[])
                )
            };
            format!("{{{}}}", entries.into_iter().map(member).collect::<Vec<_>>().join(","))
        }
        (_, Some(value)) => json(&value.to_value()),
        (Text(_), None) => "\"\"".to_owned(),
        (Bool, None) => "false".to_owned(),
        (Int32, None) => "0".to_owned(),
        (_, None) => "null".to_owned(),
    }
}

/// `items`, `additionalItems` or `additionalProperties`.
pub(super) fn union_json(field: &str, value: Node<'_>) -> String {
    let part = |kind, go_type| {
        if value.kind() == kind {
            internal_json(Some(value), go_type, &[])
        } else {
            "null".to_owned()
        }
    };
    let schema = part(Kind::Map, SCHEMA);
    match field {
        "items" => {
            format!("{{\"Schema\":{schema},\"JSONSchemas\":{}}}", part(Kind::List, List(&SCHEMA)))
        }
        _ => format!("{{\"Allows\":{},\"Schema\":{schema}}}", value.as_bool() != Some(false)),
    }
}
