//! The CEL type of a schema, worked out only as far as a rule looks.
//!
//! Upstream: k8s.io/apiserver's `cel/common/schemas.go` (`SchemaDeclType`);
//! apiextensions-apiserver's `apiserver/schema/cel/model/schemas.go` (`WithTypeAndObjectMeta`).

use std::cell::RefCell;

use crdvet_cel::{ObjectId, ObjectTypes, Type as CelType, unescape};
use crdvet_schema::{Keyword, Type};

use super::{SchemaOutline, View};

/// A place in the type of `self`.
#[derive(Clone, Copy)]
pub(crate) enum Declared<S> {
    Schema(S),
    /// A resource whose `apiVersion`, `kind` and `metadata` are the server's, whatever it declares.
    Resource(S),
    /// The metadata of such a resource: `name` and `generateName`.
    Metadata(S),
    /// One of those fields that is a string. It has no length limit.
    Text,
}

/// The kinds of type that a schema can have.
pub(crate) enum TypeForm<S> {
    Scalar(CelType),
    List(Declared<S>),
    Map(Declared<S>),
    Object,
}

impl<'a, S: SchemaOutline<'a>> Declared<S> {
    pub fn new(schema: S, is_root: bool) -> Self {
        let declares = |parent: S, name, wanted| {
            parent.member(name).filter(|member| member.schema_type() == Some(wanted))
        };
        let declares_envelope = || {
            let metadata = declares(schema, "metadata", Type::Object)?;
            declares(metadata, "name", Type::String)?;
            declares(metadata, "generateName", Type::String)?;
            declares(schema, "kind", Type::String)?;
            declares(schema, "apiVersion", Type::String)
        };
        match (is_root || schema.embeds_resource()) && declares_envelope().is_none() {
            true => Self::Resource(schema),
            false => Self::Schema(schema),
        }
    }

    pub fn view(self) -> View {
        match self {
            Self::Schema(_) => View::Schema,
            Self::Resource(_) => View::Resource,
            Self::Metadata(_) => View::Metadata,
            Self::Text => View::Text,
        }
    }

    /// The schema, where the type is made from one.
    pub fn schema(self) -> Option<S> {
        match self {
            Self::Schema(schema) | Self::Resource(schema) => Some(schema),
            Self::Metadata(_) | Self::Text => None,
        }
    }

    pub fn form(self) -> Option<TypeForm<S>> {
        let Some(schema) = self.schema() else {
            return Some(if matches!(self, Self::Text) {
                TypeForm::Scalar(CelType::String)
            } else {
                TypeForm::Object
            });
        };
        if schema.int_or_string() {
            return Some(TypeForm::Scalar(CelType::Dyn));
        }
        Some(match schema.schema_type()? {
            Type::Array => TypeForm::List(Self::new(schema.item_schema()?, false)),
            Type::Object => schema
                .value_schema()
                .map_or(TypeForm::Object, |values| TypeForm::Map(Self::new(values, false))),
            Type::Boolean => TypeForm::Scalar(CelType::Bool),
            Type::Integer => TypeForm::Scalar(CelType::Int),
            Type::Number => TypeForm::Scalar(CelType::Double),
            Type::String => TypeForm::Scalar(match schema.format() {
                "byte" => CelType::Bytes,
                "duration" => CelType::Duration,
                "date" | "date-time" => CelType::Timestamp,
                _ => CelType::String,
            }),
        })
    }

    /// A schema without `type` has no CEL type, and neither has a list or map of such schemas.
    pub fn has_type(self) -> bool {
        match self.form() {
            Some(TypeForm::List(inner) | TypeForm::Map(inner)) => inner.has_type(),
            form => form.is_some(),
        }
    }

    /// The items of a list, or the values of a map.
    pub fn element(self) -> Option<Self> {
        match self.form()? {
            TypeForm::List(inner) | TypeForm::Map(inner) => Some(inner),
            TypeForm::Scalar(_) | TypeForm::Object => None,
        }
    }

    /// A field of an object, by its name in the schema.
    pub fn field(self, name: &str) -> Option<Self> {
        let TypeForm::Object = self.form()? else { return None };
        match (self, name) {
            (Self::Resource(_), "apiVersion" | "kind")
            | (Self::Metadata(_), "name" | "generateName") => Some(Self::Text),
            (Self::Resource(schema), "metadata") => Some(Self::Metadata(schema)),
            _ => Some(Self::new(self.schema()?.member(name)?, false))
                .filter(|field| field.has_type()),
        }
    }

    /// A field of an object, by its name in CEL.
    pub fn escaped_field(self, escaped: &str) -> Option<Self> {
        let name = unescape(escaped)?;
        crdvet_cel::escape(&name)
            .filter(|respelled| respelled == escaped)
            .and_then(|_| self.field(&name))
    }

    fn identity(self) -> Option<(u32, bool)> {
        match self {
            Self::Metadata(resource) => Some((resource.number(), true)),
            other => Some((other.schema()?.number(), false)),
        }
    }

    /// For a name in a resource's metadata: its schema, if it has one, and its greatest length.
    pub fn name_limit(self, escaped: &str) -> Option<(Option<S>, u64)> {
        let Self::Metadata(resource) = self else { return None };
        let limit = match escaped {
            "name" => 253,
            "generateName" => 252,
            _ => return None,
        };
        Some((resource.member("metadata").and_then(|metadata| metadata.member(escaped)), limit))
    }

    /// The keyword that bounds its size, and the schema that would hold it.
    pub fn bounded_by(self) -> Option<(S, Keyword)> {
        let keyword = match self.form()? {
            TypeForm::List(_) => Keyword::MaxItems,
            TypeForm::Map(_) => Keyword::MaxProperties,
            TypeForm::Scalar(CelType::String | CelType::Bytes | CelType::Dyn) => Keyword::MaxLength,
            TypeForm::Scalar(_) | TypeForm::Object => return None,
        };
        Some((self.schema()?, keyword))
    }
}

/// The keyword that bounds how often the schemas directly below this one can occur.
pub(crate) fn size_keyword<'a>(schema: impl SchemaOutline<'a>) -> Option<Keyword> {
    match schema.schema_type()? {
        Type::Array => Some(Keyword::MaxItems),
        Type::Object if schema.is_open() => Some(Keyword::MaxProperties),
        _ => None,
    }
}

/// The types that the rules of one schema can reach.
pub(crate) struct RuleScope<S> {
    pub root: Declared<S>,
    /// Each object type that has been met, with its name.
    objects: RefCell<Vec<(Declared<S>, String)>>,
}

/// The server ends this name in digits that change with each request.
const SELF_TYPE: &str = "selfType0";

impl<'a, S: SchemaOutline<'a>> RuleScope<S> {
    pub fn new(root: Declared<S>) -> Self {
        Self { root, objects: RefCell::default() }
    }

    pub(super) fn self_type(&self) -> CelType {
        self.type_of(self.root, &|| SELF_TYPE.to_owned()).unwrap_or(CelType::Dyn)
    }

    fn type_of(&self, declared: Declared<S>, name: &dyn Fn() -> String) -> Option<CelType> {
        Some(match declared.form()? {
            TypeForm::Scalar(scalar) => scalar,
            TypeForm::List(items) => CelType::list(self.type_of(items, &|| name() + ".@idx")?),
            TypeForm::Map(values) => {
                CelType::map(CelType::String, self.type_of(values, &|| name() + ".@elem")?)
            }
            TypeForm::Object => {
                let known = self
                    .objects
                    .borrow()
                    .iter()
                    .position(|(met, _)| met.identity() == declared.identity());
                let position = known.unwrap_or_else(|| {
                    let name = name();
                    let mut objects = self.objects.borrow_mut();
                    objects.push((declared, name));
                    objects.len() - 1
                });
                CelType::Object(ObjectId(position as u32))
            }
        })
    }
}

impl<'a, S: SchemaOutline<'a>> ObjectTypes for RuleScope<S> {
    fn field(&self, object: ObjectId, escaped_name: &str) -> Option<CelType> {
        let owner = self.objects.borrow().get(object.0 as usize)?.0;
        self.type_of(owner.escaped_field(escaped_name)?, &|| {
            format!("{}.{escaped_name}", self.name(object))
        })
    }

    fn name(&self, object: ObjectId) -> String {
        self.objects
            .borrow()
            .get(object.0 as usize)
            .map(|(_, name)| name.clone())
            .unwrap_or_default()
    }
}
