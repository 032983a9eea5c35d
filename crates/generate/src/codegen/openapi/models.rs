//! The model that openapi-gen makes of a struct (`openAPITypeWriter` in `openapi.go`).

use std::collections::BTreeSet;

use crdvet_gosource::openapi::GoName;
use crdvet_gosource::syntax::FieldDecl;
use crdvet_gosource::{Basic, Owner, Site, TypeRef};

use super::comments::CommentLines;
use super::committed::CommittedModel;
use super::defaults::DefaultedField;
use super::enums::Enum;
use super::extensions::add_extensions;
use super::release::Release;
use super::schema::{
    DEFAULT, DESCRIPTION, ENUM, ExpectedModel, Form, Property, Schema, UNIONS, Unknown,
};
use super::universe::{GoType, Universe, unknown_gap};
use super::validations::validations;
use crate::Gap;

#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    pub universe: &'a Universe<'a>,
    pub release: Release,
    /// See [`Universe::comments`].
    pub reads_all: bool,
}

impl Writer<'_> {
    /// `generate`. `body` spells out the type's fields, if that is at hand.
    pub fn model(&self, declared: &TypeRef, body: Option<&TypeRef>) -> ExpectedModel {
        let schema_methods = schema_methods(declared);
        let is_written = schema_methods.is_empty() || schema_methods.contains("OpenAPISchemaType");
        let comments = self.comments(declared);
        let mut schema = self.documented(Form::Unknown, &comments, &[]);
        let (site, properties) = (declared.site(), Vec::new());
        let mut model =
            ExpectedModel { site, schema_methods, schema: None, properties, open: None };
        match body {
            _ if !model.schema_methods.is_empty() => {}
            Some(body) => self.add_members(&mut model, declared, body),
            None => model.open = Some(unknown_gap(&GoName::of(declared))),
        }
        let unions = body.map(|body| self.unions(declared, body)).unwrap_or_default();
        if !unions.is_empty() {
            schema.set(UNIONS, unions);
        }
        schema.unknown = model.open.clone().map(|gap| Unknown { keywords: &[UNIONS], gap });
        ExpectedModel { schema: is_written.then_some(schema), ..model }
    }

    pub(super) fn comments<'t>(&'t self, declared: &'t TypeRef) -> CommentLines<'t> {
        self.universe.comments(declared, self.reads_all)
    }

    /// `generateMembers`.
    fn add_members(&self, model: &mut ExpectedModel, declared: &TypeRef, body: &TypeRef) {
        let (mut structs, mut next) = (vec![(declared.clone(), body.clone())], 0);
        while let Some((parent, body)) = structs.get(next).cloned() {
            next += 1;
            for field in body.declaration().fields() {
                let comments = CommentLines::above(body.file(), field.span.start);
                if comments.opts_out() {
                    continue;
                }
                let (go_type, site) =
                    (self.universe.type_of(&body, &field.definition), body.field_site(field));
                if self.is_inlined(field) {
                    let inner = self.inline(model, go_type.resolved(), &site);
                    structs.extend(inner.filter(|inner| !structs.contains(inner)));
                } else if let Some(mut property) =
                    self.property(&parent, field, &comments, &go_type)
                {
                    // crdvet's outlines of library structs have no comments.
                    if body.package.owner == Owner::BuiltIn {
                        let gap = unknown_gap(&GoName::of(&body));
                        property.schema = Schema {
                            unknown: Some(Unknown { keywords: &[DESCRIPTION], gap }),
                            ..property.schema
                        };
                    }
                    model.properties.push((property, site));
                }
            }
        }
        // With two fields of one name, the generated file does not compile. The outer one stands here.
        let mut seen = BTreeSet::new();
        model.properties.retain(|(property, _)| seen.insert(property.name.clone()));
    }

    /// Gives the struct and its body if their fields are still to be added.
    fn inline(
        &self,
        model: &mut ExpectedModel,
        inner: &GoType,
        site: &Site,
    ) -> Option<(TypeRef, TypeRef)> {
        match (self.model_in_place_of(inner), inner) {
            (Some(known), _) => {
                let properties =
                    known.properties.iter().map(|(property, _)| (property.clone(), site.clone()));
                model.properties.extend(properties);
            }
            (_, GoType::Struct { declared, body: Some(body) }) => {
                return Some((declared.clone(), body.clone()));
            }
            (_, GoType::Struct { declared, .. }) => {
                model.open = Some(unknown_gap(&GoName::of(declared)))
            }
            (_, GoType::Foreign(name)) => model.open = Some(unknown_gap(name)),
            (_, GoType::Unknown(gap)) => model.open = Some(gap.clone()),
            // It has no members.
            _ => {}
        }
        None
    }

    /// Without a struct's source, its own model in the committed file tells its fields.
    pub(super) fn model_in_place_of(&self, go_type: &GoType) -> Option<&CommittedModel> {
        let model = match go_type {
            GoType::Foreign(name) => self.universe.committed.model(name),
            GoType::Struct { declared, .. } if declared.package.owner == Owner::BuiltIn => {
                self.universe.committed.model(&GoName::of(declared))
            }
            _ => None,
        };
        model.filter(|model| model.schema_methods.is_empty())
    }

    /// `shouldInlineMembers`.
    pub(super) fn is_inlined(&self, field: &FieldDecl) -> bool {
        field.json.as_ref().is_some_and(|tag| match self.release >= Release::InlinesEmbedded {
            true => field.name.is_none() && tag.name.is_empty(),
            false => tag.first_option() == Some("inline"),
        })
    }

    /// `generateProperty`.
    fn property(
        &self,
        parent: &TypeRef,
        field: &FieldDecl,
        comments: &CommentLines<'_>,
        go_type: &GoType,
    ) -> Option<Property> {
        let name = property_name(field)?.to_owned();
        let omits_empty = field.json.as_ref().is_some_and(|tag| {
            match self.release >= Release::NoElementDefaults {
                true => tag.omits_empty,
                false => tag.text.contains("omitempty"),
            }
        });
        let is_required = (comments.has("required") && self.release >= Release::Required)
            || !(comments.has("optional") || omits_empty);
        let values = self.enum_of(go_type);
        let more = values.iter().flatten().flat_map(Enum::description_lines).collect::<Vec<_>>();
        let mut schema = self.documented(Form::simple("string", ""), comments, &more);
        if field.json.as_ref().and_then(|tag| tag.first_option()) == Some("string") {
            schema
                .keywords
                .retain(|keyword, _| keyword == DESCRIPTION || keyword.starts_with("x-"));
        } else {
            self.add_type(&mut schema, go_type, values);
            self.add_default(
                &mut schema,
                go_type,
                Some(DefaultedField { comments, parent, omits_empty }),
            );
        }
        Some(Property { name, schema, is_required })
    }

    /// A schema with all that a comment says by itself.
    fn documented(&self, form: Form, comments: &CommentLines<'_>, more: &[String]) -> Schema {
        let mut schema = Schema::new(form);
        let description = comments.description(more);
        if !description.is_empty() {
            schema.set(DESCRIPTION, description);
        }
        add_extensions(&mut schema, comments);
        if self.release >= Release::Validations {
            schema.keywords.append(&mut validations(comments));
        }
        schema
    }

    fn add_type(&self, schema: &mut Schema, go_type: &GoType, values: Result<Option<Enum>, Gap>) {
        schema.form = match go_type.resolved() {
            GoType::Basic(basic) => basic_form(*basic),
            GoType::Bytes => Form::simple("string", "byte"),
            GoType::Time => Form::simple("string", "date-time"),
            GoType::EmptyInterface => Form::simple("object", ""),
            GoType::List(item) => Form::List(Box::new(self.element(item))),
            GoType::Map(value) => Form::Map(Box::new(self.element(value))),
            GoType::Struct { declared, .. } => Form::Reference(GoName::of(declared)),
            GoType::Interface(_) if self.release >= Release::ModelNames => Form::Untyped,
            GoType::Foreign(name) | GoType::Interface(name) => Form::Reference(name.clone()),
            GoType::Unknown(gap) => {
                schema.unknown = Some(Unknown { keywords: &[DEFAULT, ENUM], gap: gap.clone() });
                Form::Unknown
            }
            GoType::Pointer(_) | GoType::Defined { .. } => Form::Unknown,
        };
        match values {
            Ok(Some(values)) => schema.set(ENUM, values.values()),
            Ok(None) => {}
            Err(gap) => schema.unknown = Some(Unknown { keywords: &[ENUM], gap }),
        }
    }

    /// `generateSliceProperty` and `generateMapProperty`.
    fn element(&self, go_type: &GoType) -> Schema {
        let mut schema = Schema::new(Form::Unknown);
        let values =
            if self.release >= Release::Required { self.enum_of(go_type) } else { Ok(None) };
        self.add_type(&mut schema, go_type, values);
        if self.release < Release::NoElementDefaults {
            self.add_default(&mut schema, go_type, None);
        }
        schema
    }

    /// `enumContext.EnumType`.
    fn enum_of(&self, go_type: &GoType) -> Result<Option<Enum>, Gap> {
        let pointee = match go_type {
            GoType::Pointer(pointee) if self.release >= Release::PointerEnums => pointee,
            other => other,
        };
        match pointee {
            GoType::Defined { declared, underlying }
                if self.release >= Release::Enums
                    && matches!(**underlying, GoType::Basic(Basic::String))
                    && self.comments(declared).has("enum") =>
            {
                let values = Enum::of(self.universe, declared, self.release);
                values.map(Some).ok_or_else(|| unknown_gap(&GoName::of(declared)))
            }
            _ => Ok(None),
        }
    }
}

/// `getReferableName`. A field with no tag gets its Go name, even an embedded or unexported one.
pub(super) fn property_name(field: &FieldDecl) -> Option<&str> {
    let tag = field.json.as_ref().filter(|tag| !tag.text.is_empty());
    Some(tag.map_or(field.go_name(), |tag| &tag.name)).filter(|name| !matches!(*name, "" | "-"))
}

/// The methods that `generateCall` and `generate` make the generated code call.
fn schema_methods(declared: &TypeRef) -> BTreeSet<String> {
    let has = |name: &&str| declared.method(name).is_some();
    let simple = ["OpenAPISchemaType", "OpenAPISchemaFormat"];
    let methods: Vec<_> = match simple.iter().all(has) {
        true => simple
            .into_iter()
            .chain(["OpenAPIV3Definition", "OpenAPIV3OneOfTypes"].into_iter().find(has))
            .collect(),
        false => ["OpenAPIDefinition", "OpenAPIV3Definition"].into_iter().filter(has).collect(),
    };
    methods.into_iter().map(str::to_owned).collect()
}

/// `schemaTypeFormatMap` in `pkg/common`.
fn basic_form(basic: Basic) -> Form {
    let (kind, format) = match basic {
        Basic::Bool => ("boolean", ""),
        Basic::String => ("string", ""),
        Basic::Float { bits: 32 } => ("number", "float"),
        Basic::Float { .. } => ("number", "double"),
        Basic::Integer { bits: Some(8), .. } => ("integer", "byte"),
        Basic::Integer { bits: Some(64), .. }
        | Basic::Integer { is_signed: false, bits: Some(32) } => ("integer", "int64"),
        Basic::Integer { .. } => ("integer", "int32"),
    };
    Form::simple(kind, format)
}
