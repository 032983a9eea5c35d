//! Checks the keywords of each schema. These checks run whatever other faults the CRD has.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/validation/validation.go`
//! (`ValidateCustomResourceDefinitionOpenAPISchema`, `specStandardValidatorV3`),
//! `apiserver/schema/convert.go` (`validateUnsupportedFields`).

use crdvet_document::{Kind, Node};
use crdvet_schema::{Edge, JsonSchema, Keyword, Keywords, Schema};
use foldhash::HashSet;

use super::go_types::is_set;
use super::{CrdFault, CrdField, CrdValidator, Objection, type_name};
use crate::cause::Complaint;

use Keyword as K;

const UNSUPPORTED: Keywords = Keywords::of(&[
    K::Id,
    K::Schema,
    K::Ref,
    K::PatternProperties,
    K::Dependencies,
    K::AdditionalItems,
    K::Definitions,
]);
const TOPOLOGY: Keywords = Keywords::of(&[K::ListType, K::ListMapKeys, K::MapType]);
const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];

/// The first keyword that stops the server from converting the schema to its structural form.
pub(super) fn unsupported(root: Schema<'_>) -> Option<(Schema<'_>, Keyword)> {
    root.descendants().find_map(|schema| Some((schema, unsupported_keyword(schema)?)))
}

fn unsupported_keyword(schema: Schema<'_>) -> Option<Keyword> {
    let is_empty_ref = |keyword| keyword == K::Ref && schema.text(K::Ref) == Some("");
    let is_used = |&keyword: &Keyword| is_set(schema, keyword) && !is_empty_ref(keyword);
    if schema.keywords().intersects(UNSUPPORTED)
        && let Some(keyword) = UNSUPPORTED.iter().find(is_used)
    {
        return Some(keyword);
    }
    if has_tuple(schema) {
        return Some(K::Items);
    }
    refuses_to_preserve(schema).then_some(K::PreserveUnknownFields)
}

fn has_tuple(schema: Schema<'_>) -> bool {
    schema.keyword(K::Items).is_some_and(|items| items.kind() == Kind::List && !items.is_empty())
}

fn refuses_to_preserve(schema: Schema<'_>) -> bool {
    schema.has(K::PreserveUnknownFields) && !schema.preserves_unknown_fields()
}

/// The schema's name, if it is the `apiVersion`, `kind` or `metadata` of a resource.
pub(super) fn envelope_field(schema: Schema<'_>) -> Option<&str> {
    let name =
        schema.edge().name().filter(|name| matches!(*name, "apiVersion" | "kind" | "metadata"))?;
    schema
        .parent()
        .filter(|owner| owner.parent().is_none() || owner.flag(K::EmbeddedResource))
        .map(|_| name)
}

impl<'a> CrdValidator<'a, '_> {
    /// Returns the indexes of the schemas that have a fault at or below them.
    pub(super) fn keywords(&mut self, root: Schema<'a>) -> HashSet<u32> {
        let mut faulty = HashSet::default();
        for schema in root.descendants() {
            let before = self.objections.len();
            self.vocabulary(schema);
            if schema.keywords().intersects(UNSUPPORTED) || has_tuple(schema) {
                self.unmodelled_children(schema);
            }
            if schema.has(K::Default) || schema.has(K::EmbeddedResource) {
                self.placement(schema);
            }
            if schema.keywords().intersects(TOPOLOGY) {
                self.topology(schema);
            }
            if schema.has(K::Validations) {
                self.rule_definitions(schema);
            }
            if self.objections.len() > before {
                faulty.extend(schema.ancestors().map(Schema::index));
            }
        }
        faulty
    }

    /// The server also walks the schemas under some of the keywords that it refuses.
    fn unmodelled_children(&mut self, schema: Schema<'a>) {
        let place = self.place_of(schema);
        let named = [K::Definitions, K::Dependencies].into_iter().flat_map(|keyword| {
            let entries = schema.keyword(keyword).into_iter().flat_map(Node::entries);
            let field = place.at(keyword.as_str()).field;
            entries.map(move |entry| {
                CrdField::root(entry.value).named(format!("{field}[{}]", entry.name))
            })
        });
        for child in named.chain(place.at("items").items()) {
            let model = JsonSchema::new(child.node);
            let mut inner = CrdValidator {
                schema_path: child.field,
                ..CrdValidator::new(self.crd, self.release)
            };
            inner.keywords(model.schema());
            for Objection { fault, node, cause, .. } in inner.objections {
                self.push(fault, child.node.tree().node(node.id()), cause).schema = Some(schema);
            }
        }
    }

    fn vocabulary(&mut self, schema: Schema<'a>) {
        let mut refuse = |keyword, complaint| {
            self.object_to(CrdFault::UnsupportedKeyword(keyword), schema, keyword, complaint)
        };
        if schema.declared_type().is_none() && !type_name(schema).is_empty() {
            refuse(K::Type, Complaint::unsupported(type_name(schema), &TYPES));
            if type_name(schema) == "null" {
                let detail = "type cannot be set to null, use nullable as an alternative";
                refuse(K::Type, Complaint::forbidden(detail));
            }
        }
        if schema.keywords().intersects(UNSUPPORTED) {
            for keyword in UNSUPPORTED.iter().filter(|&keyword| keyword != K::Schema) {
                if is_set(schema, keyword) || keyword == K::Dependencies && schema.has(keyword) {
                    refuse(keyword, Complaint::forbidden(format!("{keyword} is not supported")));
                }
            }
        }
        if has_tuple(schema) {
            refuse(
                K::Items,
                Complaint::forbidden("items must be a schema object and not an array"),
            );
        }
        if schema.flag(K::UniqueItems) {
            let detail =
                "uniqueItems cannot be set to true since the runtime complexity becomes quadratic";
            refuse(K::UniqueItems, Complaint::forbidden(detail));
        }
        if refuses_to_preserve(schema) {
            refuse(
                K::PreserveUnknownFields,
                Complaint::invalid(false, "must be true or undefined"),
            );
        }
        if schema.property_count() > 0
            && schema.has(K::AdditionalProperties)
            && !schema.flag(K::AdditionalProperties)
        {
            let complaint =
                Complaint::forbidden("additionalProperties and properties are mutual exclusive");
            self.object_to(
                CrdFault::PropertiesBesideAdditional,
                schema,
                K::AdditionalProperties,
                complaint,
            );
        }
    }

    /// What may not stand in the `apiVersion`, `kind` or `metadata` of a resource.
    fn placement(&mut self, schema: Schema<'a>) {
        let (mut in_envelope, mut crossed_map, mut no_defaults) = (false, false, None);
        for ancestor in schema.ancestors() {
            if let Some(name) = envelope_field(ancestor) {
                in_envelope = true;
                if crossed_map {
                    no_defaults =
                        Some("inside additionalProperties applying to object metadata".to_owned());
                } else if ancestor.parent().is_some_and(|owner| owner.parent().is_none()) {
                    no_defaults = Some(format!("in top-level {name}"));
                }
            }
            crossed_map |= ancestor.edge() == Edge::AdditionalProperties;
        }
        if let Some(place) = no_defaults.filter(|_| schema.has(K::Default)) {
            self.object_to(
                CrdFault::DefaultInMetadata,
                schema,
                K::Default,
                Complaint::forbidden(format!("must not be set {place}")),
            );
        }
        if in_envelope && schema.flag(K::EmbeddedResource) {
            let complaint = Complaint::forbidden("must not be used inside of resource meta");
            self.object_to(CrdFault::MisplacedKeyword, schema, K::EmbeddedResource, complaint);
        }
    }
}
