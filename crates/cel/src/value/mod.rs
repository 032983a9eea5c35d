//! Values at run time. Those that come from an object borrow it.

mod equality;
mod error;
mod key;
mod list;
mod map;
mod shape;
mod text;

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use crdvet_golang::strconv::format_float;
use crdvet_golang::time::{Time, format_duration};
use crdvet_golang::url::Url;
pub(crate) use error::fail;
pub use error::{EvalError, EvalResult};
pub(crate) use key::ScalarKey;
pub use list::List;
pub use map::Map;
pub(crate) use map::{Field, Table, field_of};
pub use shape::{ListKind, ListShape, Shape, ShapeKind};
pub(crate) use text::characters;
pub use text::{Text, same_text};

use crate::library::{Authorization, Cidr, NamedFormat, Quantity, Semver};
use crate::{Literal, Opaque, Type};

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Text<'a>),
    Bytes(Arc<[u8]>),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Time),
    List(List<'a>),
    Map(Map<'a>),
    Optional(Option<Arc<Present<'a>>>),
    Type(&'static str),
    Extension(Arc<Extension>),
    /// Kept by `x-kubernetes-preserve-unknown-fields`: it can be compared, and nothing else.
    Preserved(&'a serde_json::Value),
}

/// What an optional holds. Wrongly typed data is an error only once it is taken out.
#[derive(Debug)]
pub struct Present<'a> {
    pub value: EvalResult<'a>,
    footprint: Footprint,
}

/// A value of one of the types that Kubernetes adds.
#[derive(Debug)]
pub enum Extension {
    Url(Url),
    Quantity(Quantity),
    Ip(IpAddr),
    Cidr(Cidr),
    Format(&'static NamedFormat),
    Semver(Semver),
    Authorization(Box<Authorization>),
}

/// How large a value that an expression has built is, counting a shared part once for each use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub depth: u16,
    pub bytes: u32,
}

impl Footprint {
    pub const SCALAR: Self = Self { depth: 0, bytes: 32 };

    fn with(self, part: &Value<'_>) -> Self {
        let part = part.footprint();
        Self {
            depth: self.depth.max(part.depth.saturating_add(1)),
            bytes: self.bytes.saturating_add(part.bytes),
        }
    }

    fn of_length(bytes: usize) -> Self {
        Self {
            depth: 0,
            bytes: u32::try_from(bytes + Self::SCALAR.bytes as usize).unwrap_or(u32::MAX),
        }
    }
}

impl<'a> Value<'a> {
    pub fn optional(value: Option<Self>) -> Self {
        Self::optional_data(value.map(Ok))
    }

    /// An optional around a part of an object, which may be wrongly typed.
    pub fn optional_data(value: Option<EvalResult<'a>>) -> Self {
        Self::Optional(value.map(|value| {
            let footprint = value.iter().fold(Footprint::SCALAR, Footprint::with);
            Arc::new(Present { value, footprint })
        }))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// What `type(x)` is called.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => Type::Duration.runtime_name(),
            Self::Timestamp(_) => Type::Timestamp.runtime_name(),
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Extension(extension) => extension.kind().name(),
            Self::Preserved(_) => "unknown",
        }
    }

    pub(crate) fn from_literal(literal: &Literal) -> Self {
        match literal {
            Literal::Null => Self::Null,
            Literal::Bool(value) => Self::Bool(*value),
            Literal::Int(value) => Self::Int(*value),
            Literal::Uint(value) => Self::Uint(*value),
            Literal::Double(value) => Self::Double(*value),
            Literal::String(text) => Self::String(Text::Shared(Arc::from(&**text))),
            Literal::Bytes(bytes) => Self::Bytes(Arc::from(&**bytes)),
        }
    }

    /// Whether an overload's parameter takes this. As in cel-go, a list is judged by its first item.
    pub(crate) fn is_a(&self, of: &Type) -> bool {
        match (self, of) {
            (_, Type::Dyn | Type::Variable(_)) => true,
            (Self::List(list), Type::List(items)) => match **items {
                Type::Dyn | Type::Variable(_) => true,
                _ => list
                    .iter()
                    .next()
                    .is_none_or(|first| first.is_ok_and(|first| first.is_a(items))),
            },
            _ => self.type_name() == of.runtime_name(),
        }
    }

    /// What `size` gives.
    pub(crate) fn size(&self) -> Option<usize> {
        match self {
            Self::String(text) => Some(characters(text)),
            Self::Bytes(bytes) => Some(bytes.len()),
            Self::List(list) => Some(list.len()),
            Self::Map(map) => Some(map.len()),
            Self::Extension(extension) => match &**extension {
                Extension::Cidr(cidr) => Some(usize::from(cidr.length).div_ceil(8)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(crate) fn footprint(&self) -> Footprint {
        match self {
            Self::String(Text::Shared(text)) => Footprint::of_length(text.len()),
            Self::Bytes(bytes) => Footprint::of_length(bytes.len()),
            Self::List(list) => list.footprint(),
            Self::Map(map) => map.footprint(),
            Self::Optional(Some(present)) => present.footprint,
            _ => Footprint::SCALAR,
        }
    }

    pub(crate) fn int(&self) -> Result<i64, EvalError> {
        if let Self::Int(value) = self { Ok(*value) } else { Err(EvalError::no_overload()) }
    }

    pub(crate) fn text(&self) -> Result<&Text<'a>, EvalError> {
        if let Self::String(text) = self { Ok(text) } else { Err(EvalError::no_overload()) }
    }

    pub(crate) fn bytes(&self) -> Result<&[u8], EvalError> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(EvalError::no_overload()) }
    }

    pub(crate) fn list(&self) -> Result<&List<'a>, EvalError> {
        if let Self::List(list) = self { Ok(list) } else { Err(EvalError::no_overload()) }
    }

    pub(crate) fn present(&self) -> Result<Option<&EvalResult<'a>>, EvalError> {
        let Self::Optional(present) = self else { return Err(EvalError::no_overload()) };
        Ok(present.as_ref().map(|present| &present.value))
    }

    pub(crate) fn extension(&self) -> Result<&Extension, EvalError> {
        if let Self::Extension(value) = self { Ok(value) } else { Err(EvalError::no_overload()) }
    }
}

impl Extension {
    fn kind(&self) -> Opaque {
        match self {
            Self::Url(_) => Opaque::Url,
            Self::Quantity(_) => Opaque::Quantity,
            Self::Ip(_) => Opaque::Ip,
            Self::Cidr(_) => Opaque::Cidr,
            Self::Format(_) => Opaque::Format,
            Self::Semver(_) => Opaque::Semver,
            Self::Authorization(authorization) => authorization.stage,
        }
    }
}

macro_rules! value_from {
    ($($from:ty => |$value:ident| $made:expr,)*) => {$(
        impl<'a> From<$from> for Value<'a> {
            fn from($value: $from) -> Self {
                $made
            }
        }
    )*};
}

value_from! {
    bool => |value| Self::Bool(value),
    i64 => |value| Self::Int(value),
    usize => |value| Self::Int(value as i64),
    String => |text| Self::String(Text::Shared(text.into())),
    Text<'a> => |text| Self::String(text),
    Vec<u8> => |bytes| Self::Bytes(bytes.into()),
    Vec<Value<'a>> => |items| Self::List(List::of(items)),
    Extension => |extension| Self::Extension(Arc::new(extension)),
}

/// A scalar as Go's `%v` prints it in an error; anything larger by its type.
impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("NULL_VALUE"),
            Self::Bool(value) => value.fmt(out),
            Self::Int(value) => value.fmt(out),
            Self::Uint(value) => value.fmt(out),
            Self::Double(value) => out.write_str(&format_float(*value)),
            Self::String(text) => out.write_str(text),
            Self::Duration(nanos) => out.write_str(&format_duration(*nanos)),
            Self::Type(name) => out.write_str(name),
            other => out.write_str(other.type_name()),
        }
    }
}
