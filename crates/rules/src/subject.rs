//! What a finding is about. Its text goes into fingerprints and baselines, so that must not change.

use std::fmt;
use std::sync::Arc;

use crdvet_schema::Manifest;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// The finding's whole file.
    File,
    Crd(CrdName),
    /// An API group as a whole.
    Group(String),
    /// A definition of an OpenAPI document, or the target of a `$ref`.
    Model(String),
    /// A key of an OpenAPI document's `paths`.
    ApiPath(String),
    /// An OpenAPI document by its title, or a JSON Schema by its path.
    Document(String),
    Object(ObjectRef),
    /// By its import path.
    GoPackage(String),
    /// A Go type, or a field or constant of one.
    GoType(String),
    Suite(String),
    Commit(String),
}

/// A CRD's `metadata.name`, which is `PLURAL.GROUP`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CrdName(Box<str>);

/// An object by its kind and name. It prints as `Kind/name`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectRef {
    text: Arc<str>,
    kind_length: usize,
}

impl Subject {
    pub fn crd(name: impl Into<Box<str>>) -> Self {
        Self::Crd(CrdName(name.into()))
    }

    pub fn model(name: impl Into<String>) -> Self {
        Self::Model(name.into())
    }

    pub fn object(kind: &str, name: &str) -> Self {
        Self::Object(ObjectRef::new(kind, name))
    }

    pub fn of_manifest(object: Manifest<'_>) -> Self {
        Self::Object(ObjectRef::of(object))
    }

    /// As it is printed. `None` for a file, and for anything that lacks its name.
    pub fn name(&self) -> Option<&str> {
        let name = match self {
            Self::File => return None,
            Self::Crd(crd) => crd.as_str(),
            Self::Object(object) => object.as_str(),
            Self::Group(name)
            | Self::Model(name)
            | Self::ApiPath(name)
            | Self::Document(name)
            | Self::GoPackage(name)
            | Self::GoType(name)
            | Self::Suite(name)
            | Self::Commit(name) => name,
        };
        Some(name).filter(|name| !name.is_empty())
    }

    pub fn as_crd(&self) -> Option<&CrdName> {
        if let Self::Crd(crd) = self { Some(crd) } else { None }
    }

    pub fn is_crd(&self, name: &str) -> bool {
        self.as_crd().is_some_and(|crd| crd.as_str() == name)
    }

    /// Whether the same name in another file means a copy. Two objects or suites of one name are unrelated.
    pub fn is_definition(&self) -> bool {
        matches!(self, Self::Crd(_) | Self::Group(_) | Self::Model(_) | Self::GoType(_))
            && self.name().is_some()
    }
}

impl CrdName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn group(&self) -> &str {
        self.0.split_once('.').map_or("", |(_, group)| group)
    }
}

impl ObjectRef {
    pub fn new(kind: &str, name: &str) -> Self {
        Self { text: format!("{kind}/{name}").into(), kind_length: kind.len() }
    }

    /// An object with no name goes by its `generateName`.
    pub fn of(object: Manifest<'_>) -> Self {
        Self { text: object.subject().into(), kind_length: object.kind().len() }
    }

    pub fn kind(&self) -> &str {
        &self.text[..self.kind_length]
    }

    pub fn name(&self) -> &str {
        &self.text[self.kind_length + 1..]
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
