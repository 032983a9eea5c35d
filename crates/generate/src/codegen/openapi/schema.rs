//! A model, in the one form that both the committed file and the Go types are brought to.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crdvet_gosource::Site;
use crdvet_gosource::openapi::GoName;
use serde_json::Value;

use crate::Gap;

pub(super) const DESCRIPTION: &str = "description";
pub(super) const DEFAULT: &str = "default";
pub(super) const ENUM: &str = "enum";
pub(super) const UNIONS: &str = "x-kubernetes-unions";

/// All that a schema says beside its type and its properties.
pub(super) type Keywords = BTreeMap<String, Value>;

#[derive(Clone)]
pub(super) struct Schema {
    pub form: Form,
    pub keywords: Keywords,
    /// The keywords that depend on source that is not at hand. They are taken as committed.
    pub unknown: Option<Unknown>,
}

#[derive(Clone)]
pub(super) struct Unknown {
    pub keywords: &'static [&'static str],
    pub gap: Gap,
}

#[derive(Clone)]
pub(super) enum Form {
    /// The format may be empty.
    Simple {
        kind: String,
        format: String,
    },
    List(Box<Schema>),
    Map(Box<Schema>),
    Reference(GoName),
    /// That of an interface.
    Untyped,
    Unknown,
}

#[derive(Clone)]
pub(super) struct Property {
    pub name: String,
    pub schema: Schema,
    pub is_required: bool,
}

/// What openapi-gen makes of one struct.
pub(super) struct ExpectedModel {
    pub site: Site,
    /// The methods that the generated code calls to get the schema, in the place of the struct's fields.
    pub schema_methods: BTreeSet<String>,
    /// `None` if a method gives the whole definition.
    pub schema: Option<Schema>,
    /// Each with its Go field. For one from another module, that is the field which inlines it.
    pub properties: Vec<(Property, Site)>,
    /// An inlined struct that is not at hand, so that there may be more properties.
    pub open: Option<Gap>,
}

/// A field's type, without its constraints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelShape {
    /// The format may be empty.
    Simple {
        kind: String,
        format: String,
    },
    List(Box<ModelShape>),
    Map(Box<ModelShape>),
    Reference(GoName),
    Untyped,
    Unknown,
}

impl Form {
    pub fn simple(kind: &str, format: &str) -> Self {
        Self::Simple { kind: kind.to_owned(), format: format.to_owned() }
    }
}

impl Schema {
    pub fn new(form: Form) -> Self {
        Self { form, keywords: Keywords::new(), unknown: None }
    }

    pub fn set(&mut self, keyword: &str, value: impl Into<Value>) {
        self.keywords.insert(keyword.to_owned(), value.into());
    }

    /// That of a list's items or of a map's values.
    pub fn elements(&self) -> Option<&Self> {
        match &self.form {
            Form::List(elements) | Form::Map(elements) => Some(elements),
            _ => None,
        }
    }

    /// This schema, then that of its elements, and so on.
    pub fn levels(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |schema| schema.elements())
    }

    pub fn shape(&self) -> ModelShape {
        match &self.form {
            Form::Simple { kind, format } => {
                ModelShape::Simple { kind: kind.clone(), format: format.clone() }
            }
            Form::List(items) => ModelShape::List(Box::new(items.shape())),
            Form::Map(values) => ModelShape::Map(Box::new(values.shape())),
            Form::Reference(name) => ModelShape::Reference(name.clone()),
            Form::Untyped => ModelShape::Untyped,
            Form::Unknown => ModelShape::Unknown,
        }
    }
}

impl ModelShape {
    /// Whether the two differ at most in a format, which no server enforces.
    pub fn differs_only_in_format(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Simple { kind: a, .. }, Self::Simple { kind: b, .. }) => a == b,
            (Self::List(a), Self::List(b)) | (Self::Map(a), Self::Map(b)) => {
                a.differs_only_in_format(b)
            }
            _ => false,
        }
    }
}

impl fmt::Display for ModelShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simple { kind, format } if format.is_empty() => f.write_str(kind),
            Self::Simple { kind, format } => write!(f, "{kind} ({format})"),
            Self::List(item) => write!(f, "array of {item}"),
            Self::Map(value) => write!(f, "map of {value}"),
            Self::Reference(name) => name.fmt(f),
            Self::Untyped => f.write_str("of any type"),
            Self::Unknown => f.write_str("a type of another module"),
        }
    }
}
