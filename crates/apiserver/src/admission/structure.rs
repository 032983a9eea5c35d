//! Whether a schema is structural: every field has a type, and junctors only constrain.
//!
//! Upstream: apiextensions-apiserver's `apiserver/schema/validation.go` (`ValidateStructural`),
//! `apiserver/schema/complete.go`.

use crdvet_document::Kind;
use crdvet_golang::regexp::Pattern;
use crdvet_schema::{Edge, Keyword, Keywords, Release, Schema, Type};

use super::go_types::{SCHEMA, is_set};
use super::internal_json::internal_json;
use super::{CrdFault, CrdField, CrdValidator, required_or_invalid, type_name};
use crate::cause::Complaint;

use Keyword as K;

/// What a junctor may not hold, and what it must be instead.
const NOT_IN_JUNCTORS: [(Keyword, &str); 12] = [
    (K::Type, "empty"),
    (K::Default, "undefined"),
    (K::Title, "empty"),
    (K::Description, "empty"),
    (K::Nullable, "false"),
    (K::PreserveUnknownFields, "false"),
    (K::EmbeddedResource, "false"),
    (K::IntOrString, "false"),
    (K::ListMapKeys, "empty"),
    (K::ListType, "undefined"),
    (K::MapType, "undefined"),
    (K::Validations, "empty"),
];

/// What the root may hold when the status subresource is on.
const WITH_STATUS: Keywords = Keywords::of(&[
    K::Description,
    K::Type,
    K::Format,
    K::Title,
    K::Maximum,
    K::ExclusiveMaximum,
    K::Minimum,
    K::ExclusiveMinimum,
    K::MaxLength,
    K::MinLength,
    K::Pattern,
    K::MaxItems,
    K::MinItems,
    K::UniqueItems,
    K::MultipleOf,
    K::Required,
    K::Items,
    K::Properties,
    K::ExternalDocs,
    K::Example,
    K::PreserveUnknownFields,
    K::Validations,
]);

const IF_STATUS: &str = "at the root of the schema if the status subresource is enabled";

impl<'a> CrdValidator<'a, '_> {
    /// The checks of the root schema, which run whatever other faults the CRD has.
    pub(super) fn root(&mut self, root: Schema<'a>, has_status: bool) {
        // Here the server also counts a list or map that is empty.
        let is_written = |keyword: &Keyword| {
            is_set(root, *keyword)
                || matches!(root.keyword_or_self(*keyword).kind(), Kind::List | Kind::Map)
        };
        let misplaced = || root.keywords().without(WITH_STATUS).iter().filter(is_written);
        let precedes_type =
            misplaced().any(|keyword| matches!(keyword, K::Id | K::Schema | K::Ref));
        if has_status && !precedes_type && !matches!(type_name(root), "" | "object") {
            let detail = format!("only \"object\" is allowed as the type {IF_STATUS}");
            self.object_to(
                CrdFault::RootBesideStatus,
                root,
                K::Type,
                Complaint::invalid(type_name(root), detail),
            );
        } else if let Some(keyword) = misplaced().next().filter(|_| has_status) {
            let detail = format!(
                "only [Description Type Format Title Maximum ExclusiveMaximum Minimum \
                 ExclusiveMinimum MaxLength MinLength Pattern MaxItems MinItems UniqueItems \
                 MultipleOf Required Items Properties ExternalDocs Example XPreserveUnknownFields \
                 XValidations] fields are allowed {IF_STATUS}"
            );
            let place = self.place_of(root).at(keyword.as_str()).named(self.schema_path.clone());
            let complaint =
                Complaint::invalid_struct(internal_json(Some(root.node()), SCHEMA, &[]), detail);
            self.object(CrdFault::RootBesideStatus, &place, complaint).schema = Some(root);
        }
        if root.flag(K::Nullable) {
            self.object_to(
                CrdFault::MisplacedKeyword,
                root,
                K::Nullable,
                Complaint::forbidden("nullable cannot be true at the root"),
            );
        }
    }

    pub(super) fn structure(&mut self, root: Schema<'a>) {
        for schema in root.descendants() {
            if !schema.in_junctor() {
                self.declaration(schema);
            } else if !self.is_exempt(schema) {
                self.constraint(schema);
            } else {
                continue;
            }
            if let Some(text) = schema.text(K::Pattern)
                && let Err(cause) = Pattern::new(text)
            {
                let detail = format!("must be a valid regular expression, but isn't: {cause}");
                self.object_to(
                    CrdFault::Pattern(cause.kind),
                    schema,
                    K::Pattern,
                    Complaint::invalid(text, detail),
                );
            }
        }
        for branch in root.children().filter(|child| child.in_junctor()) {
            self.completeness(branch, root);
        }
        if root.has(K::AdditionalProperties) {
            self.object_to(
                CrdFault::MisplacedKeyword,
                root,
                K::AdditionalProperties,
                Complaint::forbidden("must not be used at the root"),
            );
        }
        if !matches!(type_name(root), "" | "object") {
            self.object_to(
                CrdFault::MisfitType,
                root,
                K::Type,
                Complaint::invalid(type_name(root), "must be object at the root"),
            );
        }
        if let Some(metadata) = root.property("metadata") {
            self.root_metadata(metadata);
        }
    }

    /// Checks a schema outside all junctors.
    fn declaration(&mut self, schema: Schema<'a>) {
        if schema.declared_type() == Some(Type::Array)
            && schema.keyword(K::Items).is_none_or(|items| items.kind() != Kind::Map)
        {
            self.object_to(
                CrdFault::MissingItems,
                schema,
                K::Items,
                Complaint::required("must be specified"),
            );
        }
        let (is_int_or_string, is_embedded) =
            (schema.flag(K::IntOrString), schema.flag(K::EmbeddedResource));
        for keyword in [K::PreserveUnknownFields, K::EmbeddedResource] {
            if is_int_or_string && schema.flag(keyword) {
                let detail = "must be false if x-kubernetes-int-or-string is true";
                self.object_to(
                    CrdFault::MisplacedKeyword,
                    schema,
                    keyword,
                    Complaint::invalid(true, detail),
                );
            }
        }
        if is_embedded {
            self.embedded_resource(schema);
        } else if type_name(schema).is_empty()
            && !is_int_or_string
            && !schema.preserves_unknown_fields()
        {
            let place = match schema.edge() {
                Edge::Root => "at the root",
                Edge::Items => "for specified array items",
                _ => "for specified object fields",
            };
            self.object_to(
                CrdFault::MissingType,
                schema,
                K::Type,
                Complaint::required(format!("must not be empty {place}")),
            );
        }
        if is_embedded || schema.parent().is_none() {
            for (name, wanted) in
                [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")]
            {
                if let Some(field) =
                    schema.property(name).filter(|field| type_name(*field) != wanted)
                {
                    self.object_to(
                        CrdFault::MisfitType,
                        field,
                        K::Type,
                        Complaint::invalid(type_name(field), format!("must be {wanted}")),
                    );
                }
            }
        }
    }

    fn embedded_resource(&mut self, schema: Schema<'a>) {
        if type_name(schema) != "object" {
            let detail = "must be object if x-kubernetes-embedded-resource is true";
            self.object_to(
                CrdFault::MisfitType,
                schema,
                K::Type,
                required_or_invalid(type_name(schema), detail),
            );
        }
        if schema.has(K::AdditionalProperties) {
            let detail = "must not be used if x-kubernetes-embedded-resource is set";
            self.object_to(
                CrdFault::MisplacedKeyword,
                schema,
                K::AdditionalProperties,
                Complaint::forbidden(detail),
            );
        }
        if schema.property_count() == 0 && !schema.preserves_unknown_fields() {
            let detail = "must not be empty if x-kubernetes-embedded-resource is true without \
                          x-kubernetes-preserve-unknown-fields";
            self.object_to(
                CrdFault::EmptyEmbeddedResource,
                schema,
                K::Properties,
                Complaint::required(detail),
            );
        }
    }

    fn root_metadata(&mut self, metadata: Schema<'a>) {
        let stray_field =
            metadata.properties().find(|(name, _)| !matches!(*name, "name" | "generateName"));
        let stray_keyword =
            self.first_beyond(metadata, Keywords::of(&[K::Type, K::Default, K::Properties]));
        let stray = stray_field
            .map(|(_, field)| field.node())
            .or(stray_keyword.and_then(|keyword| metadata.keyword(keyword)));
        if let Some(node) = stray {
            let place = CrdField { node, ..self.place_of(metadata) };
            let detail = "must not specify anything other than name and generateName, but \
                          metadata is implicitly specified";
            self.object(CrdFault::ConstrainedMetadata, &place, Complaint::forbidden(detail))
                .schema = Some(metadata);
        }
    }

    /// The first keyword outside `allowed` that the server's structural form keeps.
    fn first_beyond(&self, schema: Schema<'a>, allowed: Keywords) -> Option<Keyword> {
        schema.keywords().without(allowed).iter().find(|&keyword| match keyword {
            K::Example | K::ExternalDocs => self.release >= Release::V1_36,
            K::Items => schema.items().is_some(),
            K::Required | K::ListMapKeys | K::Validations | K::Properties => true,
            K::AdditionalProperties if schema.in_junctor() => self.opens_junctor(schema),
            K::Dependencies | K::Ref => false,
            other => is_set(schema, other),
        })
    }

    fn opens_junctor(&self, schema: Schema<'a>) -> bool {
        schema
            .keyword(K::AdditionalProperties)
            .is_some_and(|value| value.as_bool() != Some(false) || self.release < Release::V1_31)
    }

    /// The server skips the two `anyOf` branches of an int-or-string, and all below
    /// `additionalProperties` in a junctor.
    fn is_exempt(&self, schema: Schema<'a>) -> bool {
        let spells_int_or_string = |owner: Schema<'a>| {
            let is_plain = |branch| self.first_beyond(branch, Keywords::of(&[K::Type])).is_none();
            let may_spell = !owner.in_junctor()
                || owner.edge() == Edge::AllOf(0)
                    && owner.parent().is_some_and(|up| !up.in_junctor());
            let types = owner
                .branches(K::AnyOf)
                .map(|branch| branch.declared_type().filter(|_| is_plain(branch)));
            may_spell && types.eq([Some(Type::Integer), Some(Type::String)])
        };
        if matches!(schema.edge(), Edge::AnyOf(0 | 1))
            && schema.parent().is_some_and(spells_int_or_string)
        {
            return true;
        }
        schema
            .ancestors()
            .take_while(|ancestor| ancestor.in_junctor())
            .any(|ancestor| ancestor.edge() == Edge::AdditionalProperties)
    }

    /// Checks a schema inside a junctor.
    fn constraint(&mut self, schema: Schema<'a>) {
        let opens = self.opens_junctor(schema).then_some((K::AdditionalProperties, "undefined"));
        for (keyword, state) in
            NOT_IN_JUNCTORS.into_iter().filter(|(keyword, _)| is_set(schema, *keyword)).chain(opens)
        {
            self.object_to(
                CrdFault::DeclaredInJunctor,
                schema,
                keyword,
                Complaint::forbidden(format!("must be {state} to be structural")),
            );
        }
        if let Some(metadata) = schema.property("metadata") {
            let complaint = Complaint::forbidden("must not be specified in a nested context");
            self.object(CrdFault::DeclaredInJunctor, &self.place_of(metadata), complaint).schema =
                Some(metadata);
        }
    }

    /// Whatever the root's junctors constrain must also be declared outside them.
    fn completeness(&mut self, branch: Schema<'a>, declared: Schema<'a>) {
        for inner in branch.children() {
            let (counterpart, step) = match inner.edge() {
                Edge::AdditionalProperties => continue,
                Edge::Property(name) => (declared.property(name), format!(".properties[{name}]")),
                Edge::Items => (declared.items(), ".items".to_owned()),
                _ => (Some(declared), String::new()),
            };
            if let Some(counterpart) = counterpart {
                self.completeness(inner, counterpart);
                continue;
            }
            let place = self.place_of(inner);
            let complaint =
                Complaint::required(format!("because it is defined in {}", place.field));
            let missing = place.named(self.place_of(declared).field + &step);
            self.object(CrdFault::OnlyInJunctor, &missing, complaint).schema = Some(inner);
        }
    }
}
