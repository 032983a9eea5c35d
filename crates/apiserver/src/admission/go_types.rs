//! A CRD as the server's Go structs hold it: how it decodes, and when two parts are equal.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/v1/types.go`,
//! `apis/apiextensions/v1/types_jsonschema.go`, `apis/apiextensions/v1/marshal.go`.

use crdvet_document::{Entry, FieldPath, Kind, Node, Step};
use crdvet_schema::{Crd, Keyword, Release, Schema};

use crate::decode::GoType::{
    self, Any, Base64, Bool, Custom, Float, Int32, Int64, List, Map, NamedMap, Struct, Text, Time,
};
use crate::decode::{Decoding, STRING};
use crate::metadata::OBJECT_META;

/// Declares a struct by its fields' JSON names.
macro_rules! go_struct {
    ($name:literal { $($($field:literal)|+ => $inner:expr,)* }) => {
        Struct($name, |name| match name {
            $($($field)|+ => Some(const { $inner }),)*
            _ => None,
        })
    };
}

const STRINGS: GoType = List(&STRING);

/// The argument is the type of each version's schema.
macro_rules! definition {
    ($schema:expr) => {
        go_struct!("CustomResourceDefinition" {
            "apiVersion" | "kind" => STRING,
            "metadata" => OBJECT_META,
            "status" => STATUS,
            "spec" => go_struct!("CustomResourceDefinitionSpec" {
                "group" => STRING,
                "names" => NAMES,
                "scope" => Text("v1.ResourceScope"),
                "versions" => List(&version!($schema)),
                "conversion" => CONVERSION,
                "preserveUnknownFields" => Bool,
            }),
        })
    };
}

macro_rules! version {
    ($schema:expr) => {
        go_struct!("CustomResourceDefinitionVersion" {
            "name" | "deprecationWarning" => STRING,
            "served" | "storage" | "deprecated" => Bool,
            "schema" => go_struct!("CustomResourceValidation" { "openAPIV3Schema" => $schema, }),
            "subresources" => SUBRESOURCES,
            "additionalPrinterColumns" => List(&COLUMN),
            "selectableFields" => List(&SELECTABLE_FIELD),
        })
    };
}

pub(super) const VERSION: GoType = version!(SCHEMA);

const NAMES: GoType = go_struct!("CustomResourceDefinitionNames" {
    "plural" | "singular" | "kind" | "listKind" => STRING,
    "shortNames" | "categories" => STRINGS,
});

const SUBRESOURCES: GoType = go_struct!("CustomResourceSubresources" {
    "status" => Struct("CustomResourceSubresourceStatus", |_| None),
    "scale" => go_struct!("CustomResourceSubresourceScale" {
        "specReplicasPath" | "statusReplicasPath" | "labelSelectorPath" => STRING,
    }),
});

const COLUMN: GoType = go_struct!("CustomResourceColumnDefinition" {
    "name" | "type" | "format" | "description" | "jsonPath" => STRING,
    "priority" => Int32,
});

const SELECTABLE_FIELD: GoType = go_struct!("SelectableField" { "jsonPath" => STRING, });

const CONVERSION: GoType = go_struct!("CustomResourceConversion" {
    "strategy" => Text("v1.ConversionStrategyType"),
    "webhook" => go_struct!("WebhookConversion" {
        "conversionReviewVersions" => STRINGS,
        "clientConfig" => go_struct!("WebhookClientConfig" {
            "url" => STRING,
            "caBundle" => Base64,
            "service" => go_struct!("ServiceReference" {
                "namespace" | "name" | "path" => STRING,
                "port" => Int32,
            }),
        }),
    }),
});

const STATUS: GoType = go_struct!("CustomResourceDefinitionStatus" {
    "acceptedNames" => NAMES,
    "storedVersions" => STRINGS,
    "observedGeneration" => Int64,
    "conditions" => List(&CONDITION),
});

const CONDITION: GoType = go_struct!("CustomResourceDefinitionCondition" {
    "type" => Text("v1.CustomResourceDefinitionConditionType"),
    "status" => Text("v1.ConditionStatus"),
    "lastTransitionTime" => Time,
    "reason" | "message" => STRING,
    "observedGeneration" => Int64,
});

pub(super) const RULE: GoType = go_struct!("ValidationRule" {
    "rule" | "message" | "messageExpression" | "fieldPath" => STRING,
    "reason" => Text("v1.FieldValueErrorReason"),
    "optionalOldSelf" => Bool,
});

pub(super) const SCHEMA: GoType =
    Struct("JSONSchemaProps", |name| Keyword::parse(name).map(keyword_type));

fn keyword_type(keyword: Keyword) -> GoType {
    use Keyword as K;
    match keyword {
        K::Description
        | K::Format
        | K::Id
        | K::ListType
        | K::MapType
        | K::Pattern
        | K::Ref
        | K::Title
        | K::Type => STRING,
        K::Schema => Text("v1.JSONSchemaURL"),
        K::EmbeddedResource
        | K::ExclusiveMaximum
        | K::ExclusiveMinimum
        | K::IntOrString
        | K::Nullable
        | K::PreserveUnknownFields
        | K::UniqueItems => Bool,
        K::MaxItems
        | K::MaxLength
        | K::MaxProperties
        | K::MinItems
        | K::MinLength
        | K::MinProperties => Int64,
        K::Maximum | K::Minimum | K::MultipleOf => Float,
        K::Default | K::Example => Any,
        K::Enum => List(&Any),
        K::ListMapKeys | K::Required => STRINGS,
        K::AllOf | K::AnyOf | K::OneOf => List(&SCHEMA),
        K::Not => SCHEMA,
        K::Definitions => NamedMap("v1.JSONSchemaDefinitions", &SCHEMA),
        K::PatternProperties | K::Properties => Map(&SCHEMA),
        K::Validations => List(&RULE),
        K::ExternalDocs => go_struct!("ExternalDocumentation" { "description" | "url" => STRING, }),
        K::Items => {
            Custom(|kind| Ok(if kind == Kind::List { List(&SCHEMA) } else { schema_or_any(kind) }))
        }
        K::Dependencies => NamedMap("v1.JSONSchemaDependencies", &DEPENDENCY),
        K::AdditionalItems | K::AdditionalProperties => Custom(|kind| match kind {
            Kind::Map | Kind::Bool => Ok(schema_or_any(kind)),
            _ => Err("boolean or JSON schema expected"),
        }),
    }
}

const DEPENDENCY: GoType =
    Custom(|kind| Ok(if kind == Kind::List { STRINGS } else { schema_or_any(kind) }));

fn schema_or_any(kind: Kind) -> GoType {
    if kind == Kind::Map { SCHEMA } else { Any }
}

pub(super) fn decode(crd: &Crd<'_>, release: Release) -> Decoding {
    // Schemas are most of a CRD. Their model tells cheaply whether they decode, so skip them if they
    // do.
    let mut schemas =
        crd.versions().filter_map(|version| version.schema()).flat_map(Schema::descendants);
    let wanted = if schemas.all(decodes_cleanly) { definition!(Any) } else { definition!(SCHEMA) };
    let mut decoding = Decoding::of(crd.node(), wanted);
    if let Some(status) = crd.node().get("status").filter(|_| release < Release::V1_35) {
        let conditions = status.get("conditions").into_iter().flat_map(Node::items);
        let too_new =
            conditions.chain([status]).filter_map(|owner| owner.get("observedGeneration"));
        let from_status = |node: Node<'_>| {
            let path = node.path();
            let steps = path.steps().iter().skip(crd.node().path().steps().len());
            steps.map(Step::clone).collect::<FieldPath>()
        };
        decoding.unknown.extend(too_new.map(from_status));
    }
    decoding
}

/// Whether a schema decodes, leaving aside the children that the model has for it.
fn decodes_cleanly(schema: Schema<'_>) -> bool {
    let fits = |keyword| {
        let value = schema.keyword_or_self(keyword);
        match (keyword, value.kind()) {
            (Keyword::Description | Keyword::Type, Kind::String)
            | (
                Keyword::Properties | Keyword::Items | Keyword::AdditionalProperties | Keyword::Not,
                Kind::Map,
            )
            | (Keyword::AllOf | Keyword::AnyOf | Keyword::OneOf, Kind::List) => true,
            _ => Decoding::of(value, keyword_type(keyword)).is_clean(),
        }
    };
    schema.node().kind() == Kind::Map
        && !schema.has_unknown_keys()
        && schema.keywords().iter().all(fits)
}

/// The fields that Go holds by pointer, so that an empty one differs from none.
pub(super) fn is_pointer(field: &str, go_type: GoType) -> bool {
    matches!(go_type, Any | Int64 | Float | Struct(..) | Custom(_))
        || matches!(
            field,
            "$ref"
                | "x-kubernetes-list-type"
                | "x-kubernetes-map-type"
                | "x-kubernetes-preserve-unknown-fields"
                | "reason"
                | "optionalOldSelf"
                | "labelSelectorPath"
                | "deprecationWarning"
        )
}

fn is_zero(value: Node<'_>) -> bool {
    match value.kind() {
        Kind::Null => true,
        Kind::Bool => value.as_bool() == Some(false),
        Kind::Int | Kind::Float => value.as_i64() == Some(0),
        // Check the length first, to avoid decoding a long string.
        Kind::String => value.spelling().trim_end().len() <= 4 && value.as_str() == Some(""),
        Kind::List | Kind::Map => value.is_empty(),
    }
}

/// Whether a keyword differs from its zero value in Go: `nullable: false` and `allOf: []` do not.
pub(super) fn is_set(schema: Schema<'_>, keyword: Keyword) -> bool {
    schema
        .keyword(keyword)
        .is_some_and(|value| is_pointer(keyword.as_str(), keyword_type(keyword)) || !is_zero(value))
}

/// Whether two structs of one type have equal values in a field.
pub(super) fn same_field(left: Node<'_>, right: Node<'_>, owner: GoType, field: &str) -> bool {
    let Struct(_, field_type) = owner else { return false };
    let Some(inner) = field_type(field) else { return true };
    let matters =
        |value: &Node<'_>| !value.is_null() && (is_pointer(field, inner) || !is_zero(*value));
    match (left.get(field).filter(matters), right.get(field).filter(matters)) {
        (Some(left), Some(right)) => same(left, right, inner),
        (left, right) => left.is_none() && right.is_none(),
    }
}

fn same(left: Node<'_>, right: Node<'_>, go_type: GoType) -> bool {
    let same_size = left.len() == right.len();
    left.written_alike(right)
        || match go_type {
            Struct(..) => {
                let only_right = right.entries().filter(|entry| left.get(entry.name).is_none());
                left.entries()
                    .chain(only_right)
                    .all(|entry| same_field(left, right, go_type, entry.name))
            }
            List(item) => {
                same_size && left.items().zip(right.items()).all(|(a, b)| same(a, b, *item))
            }
            Map(inner) | NamedMap(_, inner) => {
                let is_in_right = |entry: Entry<'_>| {
                    right.get(entry.name).is_some_and(|value| same(entry.value, value, *inner))
                };
                same_size && left.entries().all(is_in_right)
            }
            Custom(choose) => {
                left.kind() == right.kind()
                    && choose(left.kind()).is_ok_and(|chosen| same(left, right, chosen))
            }
            _ => left.same_value(right),
        }
}
