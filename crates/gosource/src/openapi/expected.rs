//! The fields that openapi-gen gives a Go struct: `generateMembers` and `generateProperty` in
//! kube-openapi's `pkg/generators/openapi.go`.

use std::sync::Arc;

use super::GoName;
use super::committed::{Committed, ModelProperty, ModelShape};
use crate::files::name_of;
use crate::package::{GoPackage, Owner, TypeRef};
use crate::program::{Basic, MAX_INDIRECTIONS, Program, ResolvedType};
use crate::syntax::{CommentRole, FieldDecl, GoFile, Site, TypeExpr, TypeName};

const OPT_IN: &str = "+k8s:openapi-gen=true";
const OPT_OUT: &str = "+k8s:openapi-gen=false";

/// Releases of openapi-gen that differ in what they make of a field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OpenApiGenRelease {
    /// From 2026-04-08: it inlines an embedded field whose tag has no name.
    InlinesEmbedded,
    /// From 2024-02-13: `+required` wins over `omitempty`. It inlines by the option `inline`.
    HeedsRequired,
    Older,
}

#[derive(Default)]
pub(super) struct ExpectedMembers {
    /// Each property with its Go field. For one from another module, that is the field which
    /// inlines it.
    pub properties: Vec<(ModelProperty, Site)>,
    /// The source of an inlined struct is not available, so there may be more properties.
    pub is_open: bool,
}

pub(super) struct Expectation<'a> {
    pub program: &'a Program<'a>,
    pub committed: &'a Committed<'a>,
    pub release: OpenApiGenRelease,
}

/// The types of a package that its tags select (`apiTypeFilterFunc`).
pub(super) fn selected_types(package: &Arc<GoPackage>) -> Vec<TypeRef> {
    // gengo takes a package's tags from this file alone.
    let doc = package.files.iter().filter(|file| name_of(&file.path) == "doc.go");
    let takes_all = doc.flat_map(|file| all_tags(file)).any(|tag| tag == OPT_IN);
    let is_selected = |declared: &TypeRef| {
        let has =
            |wanted| tags(declared.file(), declared.declaration().start).any(|tag| tag == wanted);
        if takes_all { !has(OPT_OUT) } else { has(OPT_IN) }
    };
    package.types().filter(is_selected).collect()
}

pub(super) fn may_select_types(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, OPT_IN.as_bytes()).is_some()
}

pub(super) fn all_tags(file: &GoFile) -> impl Iterator<Item = &str> {
    file.comments.iter().flat_map(|group| file.markers_in(group)).map(|span| &file.text[span])
}

/// Unlike controller-gen, gengo reads only the comment that is directly above a declaration.
fn tags(file: &GoFile, start: usize) -> impl Iterator<Item = &str> {
    let doc = file.groups_before(start).iter().filter(|group| group.role == CommentRole::Doc);
    doc.flat_map(|group| file.markers_in(group)).map(|span| &file.text[span])
}

/// The declaration that spells out a type's fields, if it is a struct that is at hand.
pub(super) fn struct_body(program: &Program<'_>, declared: &TypeRef) -> Option<TypeRef> {
    let ResolvedType::Declared(body) = program.underlying(declared) else { return None };
    let is_struct = matches!(body.declaration().definition, TypeExpr::Struct(_));
    // crdvet's outlines of library structs leave out their fields.
    let is_outline = body.package.owner == Owner::BuiltIn && body.declaration().fields().is_empty();
    (is_struct && !is_outline && body.declaration().parameters.is_empty()).then_some(body)
}

/// Whether methods give the type's schema, and not its fields.
pub(super) fn describes_itself(declared: &TypeRef) -> bool {
    let has = |name| declared.method(name).is_some();
    has("OpenAPIDefinition")
        || has("OpenAPIV3Definition")
        || (has("OpenAPISchemaType") && has("OpenAPISchemaFormat"))
}

impl Expectation<'_> {
    pub fn members(&self, body: &TypeRef) -> ExpectedMembers {
        let (mut members, mut bodies, mut next) =
            (ExpectedMembers::default(), vec![body.clone()], 0);
        while let Some(scope) = bodies.get(next).cloned() {
            next += 1;
            for field in scope.declaration().fields() {
                let tags: Vec<_> = tags(scope.file(), field.span.start).collect();
                let site = scope.field_site(field);
                if tags.contains(&OPT_OUT) {
                    continue;
                }
                if !self.is_inlined(field) {
                    members.properties.extend(
                        self.property(&scope, field, &tags).map(|property| (property, site)),
                    );
                    continue;
                }
                let name = field.definition.pointee_name();
                let resolved = name.map(|name| self.program.resolve_through_aliases(&scope, name));
                if let Some(ResolvedType::Declared(inner)) = &resolved
                    && let Some(inner) = struct_body(self.program, inner)
                {
                    bodies.extend((!bodies.contains(&inner)).then_some(inner));
                    continue;
                }
                // Without the struct's source, use its model in the generated file.
                match resolved
                    .as_ref()
                    .and_then(go_name)
                    .and_then(|name| self.committed.properties(&name))
                {
                    Some(properties) => members.properties.extend(
                        properties.into_iter().map(|(property, _)| (property, site.clone())),
                    ),
                    None => members.is_open = true,
                }
            }
        }
        members
    }

    fn is_inlined(&self, field: &FieldDecl) -> bool {
        field.json.as_ref().is_some_and(|tag| match self.release {
            OpenApiGenRelease::InlinesEmbedded => field.name.is_none() && tag.name.is_empty(),
            _ => tag.first_option() == Some("inline"),
        })
    }

    /// A field with no tag gets its Go name, even an embedded or unexported one.
    fn property(&self, scope: &TypeRef, field: &FieldDecl, tags: &[&str]) -> Option<ModelProperty> {
        let tag = field.json.as_ref().filter(|tag| !tag.text.is_empty());
        let name = tag.map_or(field.go_name(), |tag| &tag.name);
        if matches!(name, "" | "-") {
            return None;
        }
        let has = |key| tags.iter().any(|tag| tag.split('=').next() == Some(key));
        let is_required = (has("+required") && self.release != OpenApiGenRelease::Older)
            || !(has("+optional") || tag.is_some_and(|tag| tag.omits_empty));
        let shape = match tag.and_then(|tag| tag.first_option()) {
            Some("string") => ModelShape::simple("string", ""),
            _ => self.shape(scope, &field.definition, 0),
        };
        Some(ModelProperty { name: name.to_owned(), shape, is_required })
    }

    fn shape(&self, scope: &TypeRef, written: &TypeExpr, depth: usize) -> ModelShape {
        let inner = |inner: &TypeExpr| self.shape(scope, inner, depth + 1);
        match written {
            _ if depth > MAX_INDIRECTIONS => ModelShape::Unknown,
            TypeExpr::Pointer(pointee) => inner(pointee),
            TypeExpr::Slice(item) if item.to_string() == "byte" => {
                ModelShape::simple("string", "byte")
            }
            TypeExpr::Slice(item) | TypeExpr::Array(item) => {
                ModelShape::List(Box::new(inner(item)))
            }
            TypeExpr::Map(_, value) => ModelShape::Map(Box::new(inner(value))),
            TypeExpr::Named(name) if name.arguments.is_empty() => {
                self.named_shape(scope, name, depth)
            }
            // Releases differ on these, or cannot write them.
            TypeExpr::Named(_) | TypeExpr::Struct(_) | TypeExpr::Interface | TypeExpr::Other => {
                ModelShape::Unknown
            }
        }
    }

    fn named_shape(&self, scope: &TypeRef, name: &TypeName, depth: usize) -> ModelShape {
        let resolved = self.program.resolve_through_aliases(scope, name);
        match (&resolved, go_name(&resolved)) {
            (ResolvedType::Basic(basic), _) => basic_shape(*basic),
            (_, None) => ModelShape::Unknown,
            (_, Some(name)) if name.import_path == "time" && name.name == "Time" => {
                ModelShape::simple("string", "date-time")
            }
            // Only a struct has a model.
            (ResolvedType::Unknown(_), Some(name)) if self.committed.has_model(&name) => {
                ModelShape::Reference(name)
            }
            (ResolvedType::Declared(declared), Some(name)) => {
                let definition = &declared.declaration().definition;
                match (definition, self.shape(declared, definition, depth + 1)) {
                    (TypeExpr::Struct(_), _) => ModelShape::Reference(name),
                    (TypeExpr::Named(_), ModelShape::Reference(_)) => ModelShape::Reference(name),
                    (TypeExpr::Named(_), shape)
                        if shape == ModelShape::simple("string", "date-time") =>
                    {
                        ModelShape::Reference(name)
                    }
                    (_, shape) => shape,
                }
            }
            _ => ModelShape::Unknown,
        }
    }
}

fn go_name(resolved: &ResolvedType) -> Option<GoName> {
    match resolved {
        ResolvedType::Declared(declared) => Some(GoName::of(declared)),
        ResolvedType::Unknown(unknown) => Some(GoName::new(&unknown.import_path, &unknown.name)),
        ResolvedType::Basic(_) | ResolvedType::Interface => None,
    }
}

/// `schemaTypeFormatMap` in `pkg/common`.
fn basic_shape(basic: Basic) -> ModelShape {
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
    ModelShape::simple(kind, format)
}
