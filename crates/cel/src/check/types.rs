//! The types that the checker knows, and how its messages print them.
//!
//! Upstream: cel-go's `common/types/types.go`, `checker/format.go`.

use std::sync::Arc;

use crate::Environment;
use crate::library::Library;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    List(Arc<Type>),
    Map(Arc<[Type; 2]>),
    Optional(Arc<Type>),
    /// The type of a type's name, such as `int`.
    Meta(Arc<Type>),
    Object(ObjectId),
    Opaque(Opaque),
    /// `JSONPatch`, `Object` or a part of that, such as `Object.spec`.
    Patch(Arc<str>),
    /// Not yet inferred. No checked expression has this type.
    Variable(u32),
    /// Of a part whose fault has been reported. No checked expression has this type.
    Error,
}

/// Names one of the caller's object types. Objects with different ids are never assignable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u32);

/// The caller's object types. The checker asks only for the fields that an expression names.
pub trait ObjectTypes {
    /// The type of the field that an expression spells this way, escapes included.
    fn field(&self, object: ObjectId, name: &str) -> Option<Type>;

    /// What error messages call the type.
    fn name(&self, object: ObjectId) -> String;
}

/// For expressions whose variables hold no objects.
pub struct NoObjects;

impl ObjectTypes for NoObjects {
    fn field(&self, _: ObjectId, _: &str) -> Option<Type> {
        None
    }

    fn name(&self, _: ObjectId) -> String {
        "object".to_owned()
    }
}

/// The types that Kubernetes's libraries add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    Url,
    Quantity,
    Ip,
    Cidr,
    Format,
    Semver,
    Authorizer,
    PathCheck,
    GroupCheck,
    ResourceCheck,
    Decision,
}

impl Opaque {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Url => "kubernetes.URL",
            Self::Quantity => "kubernetes.Quantity",
            Self::Ip => "net.IP",
            Self::Cidr => "net.CIDR",
            Self::Format => "kubernetes.NamedFormat",
            Self::Semver => "kubernetes.Semver",
            Self::Authorizer => "kubernetes.authorization.Authorizer",
            Self::PathCheck => "kubernetes.authorization.PathCheck",
            Self::GroupCheck => "kubernetes.authorization.GroupCheck",
            Self::ResourceCheck => "kubernetes.authorization.ResourceCheck",
            Self::Decision => "kubernetes.authorization.Decision",
        }
    }
}

impl Type {
    pub fn list(items: Self) -> Self {
        Self::List(Arc::new(items))
    }

    pub fn map(keys: Self, values: Self) -> Self {
        Self::Map(Arc::new([keys, values]))
    }

    pub fn optional(value: Self) -> Self {
        Self::Optional(Arc::new(value))
    }

    /// As cel-go's checker prints it.
    pub fn describe(&self, objects: &dyn ObjectTypes) -> String {
        let name = match self {
            Self::Null => "null",
            Self::Duration => "duration",
            Self::Timestamp => "timestamp",
            Self::Object(id) => return objects.name(*id),
            Self::Patch(name) => name,
            Self::Variable(number) => return format!("_var{number}"),
            other => other.runtime_name(),
        };
        let parameters: Vec<_> = self.parameters().iter().map(|p| p.describe(objects)).collect();
        if parameters.is_empty() {
            name.to_owned()
        } else {
            format!("{name}({})", parameters.join(", "))
        }
    }

    /// What `type(x)` is called for a value of this type.
    pub(crate) fn runtime_name(&self) -> &'static str {
        match self {
            Self::Dyn | Self::Variable(_) => "dyn",
            Self::Null => "null_type",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Duration => "google.protobuf.Duration",
            Self::Timestamp => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(_) | Self::Object(_) | Self::Patch(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Meta(_) => "type",
            Self::Opaque(opaque) => opaque.name(),
            Self::Error => "!error!",
        }
    }

    /// The type that a name in an expression stands for.
    pub(crate) fn named(environment: Environment, name: &str) -> Option<Self> {
        Some(match name {
            "null_type" => Self::Null,
            "bool" => Self::Bool,
            "int" => Self::Int,
            "uint" => Self::Uint,
            "double" => Self::Double,
            "string" => Self::String,
            "bytes" => Self::Bytes,
            "google.protobuf.Duration" => Self::Duration,
            "google.protobuf.Timestamp" => Self::Timestamp,
            "list" => Self::list(Self::Dyn),
            "map" => Self::map(Self::Dyn, Self::Dyn),
            "optional_type" => Self::optional(Self::Dyn),
            "type" => Self::Meta(Arc::new(Self::Dyn)),
            "net.IP" if environment.offers(Library::Network) => Self::Opaque(Opaque::Ip),
            "net.CIDR" if environment.offers(Library::Network) => Self::Opaque(Opaque::Cidr),
            _ => return None,
        })
    }

    /// Whether a dotted name that starts with this word can be a type's.
    pub(crate) fn is_namespace(word: &str) -> bool {
        matches!(word.trim_start_matches('.'), "google" | "net")
    }

    pub(crate) fn parameters(&self) -> &[Self] {
        match self {
            Self::List(only) | Self::Optional(only) | Self::Meta(only) => {
                std::slice::from_ref(only)
            }
            Self::Map(both) => &both[..],
            _ => &[],
        }
    }

    pub(crate) fn is_generic(&self) -> bool {
        matches!(self, Self::Variable(_)) || self.parameters().iter().any(Self::is_generic)
    }

    pub(crate) fn map_parameters(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(items) => Self::list(change(items)),
            Self::Optional(value) => Self::optional(change(value)),
            Self::Meta(named) => Self::Meta(Arc::new(change(named))),
            Self::Map(both) => Self::map(change(&both[0]), change(&both[1])),
            other => other.clone(),
        }
    }

    /// Whether the two are the same but for their parameters.
    pub(crate) fn has_kind_of(&self, other: &Self) -> bool {
        let is_plain = self.parameters().is_empty();
        if is_plain {
            self == other
        } else {
            std::mem::discriminant(self) == std::mem::discriminant(other)
        }
    }
}
