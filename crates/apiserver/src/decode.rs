//! What happens when the server decodes JSON into a Go struct: wrong types, and unknown fields.
//!
//! Upstream: Go's `encoding/json/decode.go`; apimachinery's `runtime/serializer/json/json.go`.

use crdvet_document::{FieldPath, Kind, Node};
use crdvet_golang::fmt::json;
use crdvet_golang::time::{Time, TimeLayout};
use serde_json::Value;

use crate::trail::Trail;

/// A Go type, in as much detail as decoding needs. Every type accepts null.
#[derive(Clone, Copy)]
pub(crate) enum GoType {
    Any,
    Bool,
    Int32,
    Int64,
    Float,
    /// A string type, by its Go name.
    Text(&'static str),
    Base64,
    Time,
    List(&'static GoType),
    Map(&'static GoType),
    NamedMap(&'static str, &'static GoType),
    Struct(&'static str, fn(&str) -> Option<GoType>),
    /// A type that decodes itself, choosing a type by the value's kind or else giving an error.
    /// Unknown fields inside it go unnoticed.
    Custom(fn(Kind) -> Result<GoType, &'static str>),
}

pub(crate) const STRING: GoType = GoType::Text("string");

impl GoType {
    fn name(self) -> String {
        match self {
            Self::Any | Self::Custom(_) => "v1.JSON".to_owned(),
            Self::Bool => "bool".to_owned(),
            Self::Int32 => "int32".to_owned(),
            Self::Int64 => "int64".to_owned(),
            Self::Float => "float64".to_owned(),
            Self::Base64 => "[]uint8".to_owned(),
            Self::Time => "string".to_owned(),
            Self::Text(name) | Self::NamedMap(name, _) => name.to_owned(),
            Self::Struct(name, _) => format!("v1.{name}"),
            Self::List(Self::Struct("ValidationRule", _)) => "v1.ValidationRules".to_owned(),
            Self::List(item) => format!("[]{}", item.name()),
            Self::Map(value) => format!("map[string]{}", value.name()),
        }
    }
}

/// A tree's node or a plain value.
pub(crate) trait Decodable<'a>: Copy {
    fn kind(self) -> Kind;
    fn plain(self) -> Value;
    fn members(self) -> impl Iterator<Item = (&'a str, Self)>;
    fn elements(self) -> impl Iterator<Item = Self>;
}

impl<'a> Decodable<'a> for Node<'a> {
    fn kind(self) -> Kind {
        Node::kind(self)
    }

    fn plain(self) -> Value {
        self.to_value()
    }

    fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.entries().map(|entry| (entry.name, entry.value))
    }

    fn elements(self) -> impl Iterator<Item = Self> {
        self.items()
    }
}

impl<'a> Decodable<'a> for &'a Value {
    fn kind(self) -> Kind {
        match self {
            Value::Null => Kind::Null,
            Value::Bool(_) => Kind::Bool,
            Value::Number(_) => Kind::Float,
            Value::String(_) => Kind::String,
            Value::Array(_) => Kind::List,
            Value::Object(_) => Kind::Map,
        }
    }

    fn plain(self) -> Value {
        self.clone()
    }

    fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
    }

    fn elements(self) -> impl Iterator<Item = Self> {
        self.as_array().into_iter().flatten()
    }
}

/// The outcome of decoding. Paths start at the decoded value, in the sorted order that kubectl sends.
#[derive(Default)]
pub(crate) struct Decoding {
    pub unknown: Vec<FieldPath>,
    pub mismatch: Option<Mismatch>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mismatch {
    /// Go goes on decoding after an ordinary mismatch. A custom type's error ends it, and is the one
    /// reported.
    deferred: bool,
    pub path: FieldPath,
    pub message: String,
    /// The value is no string, and Go wants one.
    pub wants_string: bool,
}

impl Mismatch {
    pub fn new(path: FieldPath, message: String) -> Self {
        Self { deferred: false, path, message, wants_string: false }
    }
}

/// The struct fields that lead to a value, which is how Go's message names it.
#[derive(Clone, Copy)]
struct ErrorContext<'a> {
    trail: &'a Trail<'a>,
    fields: &'a Trail<'a>,
    owner: &'static str,
    in_custom: bool,
}

impl Decoding {
    pub fn of<'a>(value: impl Decodable<'a>, wanted: GoType) -> Self {
        let mut decoding = Self::default();
        let top =
            ErrorContext { trail: &Trail::ROOT, fields: &Trail::ROOT, owner: "", in_custom: false };
        decoding.visit(value, wanted, top);
        decoding.unknown.sort();
        decoding
    }

    pub fn is_clean(&self) -> bool {
        self.unknown.is_empty() && self.mismatch.is_none()
    }

    fn visit<'a>(&mut self, value: impl Decodable<'a>, wanted: GoType, at: ErrorContext<'_>) {
        match (wanted, value.kind()) {
            (GoType::Any, _)
            | (_, Kind::Null)
            | (GoType::Bool, Kind::Bool)
            | (GoType::Float, Kind::Int | Kind::Float)
            | (GoType::Text(_), Kind::String) => {}
            (GoType::Int32 | GoType::Int64, Kind::Int | Kind::Float) => {
                let number = value.plain();
                let fits = |n| matches!(wanted, GoType::Int64) || i32::try_from(n).is_ok();
                if !number.as_i64().is_some_and(fits) {
                    self.wrong_type(&format!("number {}", json(&number)), wanted, at);
                }
            }
            (GoType::Base64, Kind::String) => {
                if let Some(offset) = value.plain().as_str().and_then(base64_fault) {
                    self.note(format!("illegal base64 data at input byte {offset}"), at);
                }
            }
            (GoType::Base64, Kind::List) => {}
            (GoType::Time, Kind::String) => {
                let text = value.plain();
                if let Err(cause) =
                    Time::parse(TimeLayout::Rfc3339, text.as_str().unwrap_or_default())
                {
                    self.note(cause, ErrorContext { in_custom: true, ..at });
                }
            }
            (GoType::List(item), Kind::List) => {
                for (index, element) in value.elements().enumerate() {
                    self.visit(
                        element,
                        *item,
                        ErrorContext { trail: &at.trail.index(index), ..at },
                    );
                }
            }
            (GoType::Map(inner) | GoType::NamedMap(_, inner), Kind::Map) => {
                for (name, member) in value.members() {
                    self.visit(member, *inner, ErrorContext { trail: &at.trail.key(name), ..at });
                }
            }
            (GoType::Struct(owner, field_type), Kind::Map) => {
                for (name, member) in value.members() {
                    let (trail, fields) = (&at.trail.field(name), &at.fields.field(name));
                    match field_type(name) {
                        Some(inner) if at.in_custom => {
                            self.visit(member, inner, ErrorContext { trail, ..at })
                        }
                        Some(inner) => {
                            self.visit(member, inner, ErrorContext { trail, fields, owner, ..at })
                        }
                        None if at.in_custom => {}
                        None => self.unknown.push(trail.path()),
                    }
                }
            }
            (GoType::Custom(choose), kind) => match choose(kind) {
                Ok(chosen) => self.visit(value, chosen, ErrorContext { in_custom: true, ..at }),
                Err(cause) => self.note(cause.to_owned(), ErrorContext { in_custom: true, ..at }),
            },
            (_, kind) => {
                let found = match kind {
                    Kind::Bool => "bool",
                    Kind::String => "string",
                    Kind::List => "array",
                    Kind::Map => "object",
                    _ => "number",
                };
                let in_custom = at.in_custom || matches!(wanted, GoType::Time);
                self.wrong_type(found, wanted, ErrorContext { in_custom, ..at });
            }
        }
    }

    fn wrong_type(&mut self, found: &str, wanted: GoType, at: ErrorContext<'_>) {
        let target = match at.owner {
            "" => "value".to_owned(),
            owner => format!("struct field {owner}.{}", at.fields.path()),
        };
        let message =
            format!("json: cannot unmarshal {found} into Go {target} of type {}", wanted.name());
        let wants_string = matches!(wanted, GoType::Text("string") | GoType::Time);
        self.keep_first(Mismatch { wants_string, ..Mismatch::new(at.trail.path(), message) }, at);
    }

    fn note(&mut self, message: String, at: ErrorContext<'_>) {
        self.keep_first(Mismatch::new(at.trail.path(), message), at);
    }

    fn keep_first(&mut self, mut found: Mismatch, at: ErrorContext<'_>) {
        found.deferred = !at.in_custom;
        self.mismatch = self.mismatch.take().into_iter().chain([found]).min();
    }
}

/// The offset at which Go gives up on standard base64, in which it skips line breaks.
pub(crate) fn base64_fault(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().filter(|(_, byte)| !matches!(byte, b'\r' | b'\n'));
    let mut count = 0;
    while let Some((offset, byte)) = bytes.next() {
        if byte == b'=' && count % 4 >= 2 {
            if count % 4 == 2 {
                match bytes.next() {
                    Some((_, b'=')) => {}
                    Some((next, _)) => return Some(next - 1),
                    None => return Some(text.len()),
                }
            }
            return bytes.next().map(|(extra, _)| extra);
        }
        if !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'/') {
            return Some(offset);
        }
        count += 1;
    }
    (count % 4 != 0).then(|| text.len() - count % 4)
}

/// The detail of a refusal under strict field validation.
pub(crate) fn strict_error<'f>(fields: impl Iterator<Item = &'f str>) -> String {
    let fields: Vec<_> = fields.map(|field| format!("unknown field \"{field}\"")).collect();
    format!("strict decoding error: {}", fields.join(", "))
}
