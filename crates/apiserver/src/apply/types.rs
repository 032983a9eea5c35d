//! A schema as server-side apply sees it: scalars, lists and maps, and how each is merged.
//!
//! Upstream: kube-openapi's `schemaconv/openapi.go`; apiextensions-apiserver's
//! `controller/openapi/builder/builder.go` (`buildKubeNative`).

use std::fmt;

use crdvet_golang::fmt::display;
use crdvet_golang::strconv::quote;
use crdvet_schema::{ListType, Release, Type};
use serde_json::Value;

use super::ApplyFault;
use crate::Resource;
use crate::compiled::{Additional, Compiled, SchemaPurpose, Spec, SpecId};
use crate::decode::GoType;
use crate::metadata::OBJECT_META;

#[derive(Clone, Copy)]
pub(super) enum MergeType<'s> {
    Declared {
        schema: &'s Compiled,
        id: SpecId,
        /// Unlike in pruning, `x-kubernetes-preserve-unknown-fields` holds for all that is below it.
        preserves: bool,
    },
    /// A part of one of the server's own structs.
    Go(GoType),
    /// Any value. Its maps are merged, and its lists replaced.
    Deduced,
}

/// How one value is handled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Atom {
    Scalar(ScalarType),
    List { is_atomic: bool },
    Map { is_atomic: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScalarType {
    Numeric,
    String,
    Boolean,
    Untyped,
}

/// A step to a member of a map, or to an item of a set or map list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum PathElement {
    Field(String),
    /// As the server prints it, which also tells items apart: `[name="a"]` or `[="a"]`.
    Item(String),
}

impl PathElement {
    pub fn of_value(value: &Value) -> Self {
        Self::Item(format!("[={}]", printed(value)))
    }

    pub fn of_keys<'v>(keys: impl Iterator<Item = (&'v str, &'v Value)>) -> Self {
        let mut keys: Vec<_> = keys.collect();
        keys.sort_by_key(|(name, _)| *name);
        let pairs: Vec<_> =
            keys.iter().map(|(name, value)| format!("{name}={}", printed(value))).collect();
        Self::Item(format!("[{}]", pairs.join(",")))
    }
}

impl fmt::Display for PathElement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => write!(out, ".{name}"),
            Self::Item(text) => out.write_str(text),
        }
    }
}

fn printed(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::String(text) => quote(text),
        other => display(other),
    }
}

/// Why an item has no key.
pub(super) type KeyError = (ApplyFault, String);

impl<'s> MergeType<'s> {
    pub fn of(resource: &'s Resource) -> Self {
        Self::declared(resource.schema(), Compiled::ROOT, !resource.prunes())
    }

    fn declared(schema: &'s Compiled, id: SpecId, inherited: bool) -> Self {
        Self::Declared { schema, id, preserves: inherited || schema[id].preserves_unknown_fields }
    }

    fn spec(self) -> Option<&'s Spec> {
        if let Self::Declared { schema, id, .. } = self { Some(&schema[id]) } else { None }
    }

    /// If the schema has no type, the value's own type decides.
    pub fn atom(self, value: &Value) -> Atom {
        let is_atomic_list = self.list_type() == ListType::Atomic;
        let list = Atom::List { is_atomic: is_atomic_list };
        let map = Atom::Map { is_atomic: self.is_atomic_map() };
        match self.fixed_type() {
            Some(Type::Object) => map,
            Some(Type::Array) => list,
            Some(Type::Boolean) => Atom::Scalar(ScalarType::Boolean),
            Some(Type::Integer | Type::Number) => Atom::Scalar(ScalarType::Numeric),
            Some(Type::String) if self.is_plain_string() => Atom::Scalar(ScalarType::String),
            Some(Type::String) => Atom::Scalar(ScalarType::Untyped),
            None if value.is_array() => list,
            None if value.is_object() || value.is_null() => map,
            None => Atom::Scalar(ScalarType::Untyped),
        }
    }

    fn fixed_type(self) -> Option<Type> {
        match self {
            Self::Declared { schema, id, .. } if schema.purpose == SchemaPurpose::Typed => {
                schema[id].types.only()
            }
            Self::Declared { schema, id, .. } => schema[id].declared_type,
            Self::Go(GoType::Bool) => Some(Type::Boolean),
            Self::Go(GoType::Int32 | GoType::Int64 | GoType::Float) => Some(Type::Number),
            Self::Go(GoType::Text(_) | GoType::Base64 | GoType::Time) => Some(Type::String),
            Self::Go(GoType::List(_)) => Some(Type::Array),
            Self::Go(GoType::Map(_) | GoType::NamedMap(..) | GoType::Struct(..)) => {
                Some(Type::Object)
            }
            Self::Go(GoType::Any | GoType::Custom(_)) | Self::Deduced => None,
        }
    }

    /// With any format other than `byte`, a string field accepts any scalar.
    fn is_plain_string(self) -> bool {
        !matches!(self, Self::Go(GoType::Time))
            && self.spec().is_none_or(|spec| matches!(spec.format.as_deref(), None | Some("byte")))
    }

    pub fn is_atomic_map(self) -> bool {
        matches!(self, Self::Go(GoType::Struct("OwnerReference", _)))
            || self.spec().is_some_and(|spec| spec.merging.is_atomic_map)
    }

    fn list_type(self) -> ListType {
        match self {
            Self::Declared { schema, id, .. } => {
                schema[id].merging.list_type.unwrap_or(ListType::Atomic)
            }
            // `finalizers` is the one list of strings in `ObjectMeta`.
            Self::Go(GoType::List(GoType::Text(_))) => ListType::Set,
            Self::Go(GoType::List(GoType::Struct("OwnerReference", _))) => ListType::Map,
            _ => ListType::Atomic,
        }
    }

    /// The type of a member that the schema names.
    pub fn field(self, name: &str) -> Option<Self> {
        match self {
            Self::Declared { schema, id, preserves } => {
                let is_resource = id == Compiled::ROOT || schema[id].embedded_resource;
                match name {
                    "metadata" if is_resource => Some(Self::Go(OBJECT_META)),
                    "apiVersion" | "kind" if is_resource => Some(Self::Go(crate::decode::STRING)),
                    _ => Some(Self::declared(schema, schema[id].property(name)?, preserves)),
                }
            }
            Self::Go(GoType::Struct(_, field_type)) => field_type(name).map(Self::Go),
            _ => None,
        }
    }

    /// The type of any member of a map; `None` if it may not have this one.
    pub fn member(self, name: &str) -> Option<Self> {
        self.field(name).or_else(|| match self {
            Self::Declared { schema, id, preserves } => {
                let spec = &schema[id];
                let names_none =
                    spec.properties.is_empty() && id != Compiled::ROOT && !spec.embedded_resource;
                match spec.additional {
                    Additional::Schema(values) => Some(Self::declared(schema, values, preserves)),
                    Additional::Allowed => Some(Self::Deduced),
                    Additional::Unspecified => (preserves || names_none).then_some(Self::Deduced),
                    Additional::Forbidden => None,
                }
            }
            Self::Go(GoType::Map(values) | GoType::NamedMap(_, values)) => Some(Self::Go(*values)),
            Self::Go(GoType::Struct(..)) => None,
            _ => Some(Self::Deduced),
        })
    }

    pub fn item(self) -> Self {
        match self {
            Self::Declared { schema, id, preserves } if let Some(items) = schema[id].items => {
                Self::declared(schema, items, preserves)
            }
            Self::Go(GoType::List(item)) => Self::Go(*item),
            _ => Self::Deduced,
        }
    }

    /// The type one step down. It is `Deduced` where the schema does not know the step.
    pub fn child(self, element: &PathElement) -> Self {
        match element {
            PathElement::Field(name) => self.member(name).unwrap_or(Self::Deduced),
            PathElement::Item(_) => self.item(),
        }
    }

    /// What identifies an item of this set or map list, once the object has been converted.
    pub fn key_of(self, item: &Value) -> PathElement {
        self.checked_key(item, Release::NEWEST).unwrap_or_else(|_| PathElement::of_value(item))
    }

    /// Upstream: structured-merge-diff's `typed/helpers.go` (`listItemToPathElement`).
    pub fn checked_key(self, item: &Value, release: Release) -> Result<PathElement, KeyError> {
        let missing = |text: &str| Err((ApplyFault::MissingKey, text.to_owned()));
        let composite = |text: &str| Err((ApplyFault::CompositeSetItem, text.to_owned()));
        match (self.list_type(), item) {
            (ListType::Map, Value::Null) => {
                missing("associative list with keys may not have a null element")
            }
            (ListType::Map, Value::Object(_)) => self.map_key(item, release),
            (ListType::Map, _) => {
                missing("associative list with keys may not have non-map elements")
            }
            (_, Value::Null) => {
                missing("associative list without keys has an element that's an explicit null")
            }
            (_, Value::Object(_)) => {
                composite("associative list without keys has an element that's a map type")
            }
            (_, Value::Array(_)) => {
                composite("not supported: associative list with lists as elements")
            }
            _ => Ok(PathElement::of_value(item)),
        }
    }

    fn map_key(self, item: &Value, release: Release) -> Result<PathElement, KeyError> {
        let Some(list) = self.spec() else {
            // An owner reference, whose key is empty by default.
            let empty = Value::from("");
            return Ok(PathElement::of_keys(
                [("uid", item.get("uid").unwrap_or(&empty))].into_iter(),
            ));
        };
        let names: Vec<&str> = list.merging.keys.iter().map(|name| &**name).collect();
        let default = |name| self.item().field(name)?.spec()?.merging.key_default.as_ref();
        let mut found = Vec::new();
        for &name in &names {
            match item.get(name).or_else(|| default(name)) {
                Some(value) => found.push((name, value)),
                None if release >= Release::V1_34 => {}
                None => {
                    let detail = format!(
                        "associative list with keys has an element that omits key field {} (and doesn't have default value)",
                        quote(name)
                    );
                    return Err((ApplyFault::MissingKey, detail));
                }
            }
        }
        if found.is_empty() {
            let names = names.into_iter().map(quote).collect::<Vec<_>>().join(" ");
            let detail = format!(
                "associative list with keys has an element that omits all key fields [{names}] (and doesn't have default values for any key fields)"
            );
            return Err((ApplyFault::MissingKey, detail));
        }
        Ok(PathElement::of_keys(found.into_iter()))
    }
}
